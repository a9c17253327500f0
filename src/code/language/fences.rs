//! The languages that Markdown fences name.

use std::collections::HashMap;
use std::sync::LazyLock;

static FILES: LazyLock<HashMap<String, Vec<String>>> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../rules/languages/fences.toml")).expect("the embedded table is valid")
});

/// Paths that code in a fence such as `python` could have, the usual one first. There is at least one.
pub fn paths_for_fence(word: &str) -> Vec<String> {
    let word = word.to_lowercase();
    FILES.get(&word).cloned().unwrap_or_else(|| vec![format!("src/example.{word}")])
}
