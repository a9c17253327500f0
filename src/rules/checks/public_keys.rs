//! Keys that are public by design, as `rules/checks/public-keys.toml` describes them.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::code::language::Pattern;

/// How far from a key, in bytes, other text is still near it.
const NEAR_BYTES: usize = 400;

static PUBLIC: LazyLock<Public> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../rules/checks/public-keys.toml"))
        .expect("the embedded public-keys.toml is valid")
});

#[derive(Deserialize)]
struct Public {
    keys: Vec<Key>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Key {
    value: Pattern,
    line: Option<Pattern>,
    path: Option<Pattern>,
    near: Option<Pattern>,
}

/// Whether the value at `range` in a file's text is such a key.
pub(super) fn is_public(path: &str, text: &str, range: &std::ops::Range<usize>) -> bool {
    let start = text.floor_char_boundary(range.start.saturating_sub(NEAR_BYTES));
    let near = &text[start..text.ceil_char_boundary(range.end + NEAR_BYTES)];
    let line = text[start..range.start].rsplit('\n').next().unwrap_or_default();
    let fits = |pattern: &Option<Pattern>, text| pattern.as_ref().is_none_or(|pattern| pattern.is_match(text));
    PUBLIC.keys.iter().any(|key| {
        key.value.is_match(&text[range.clone()])
            && fits(&key.path, path)
            && fits(&key.line, line)
            && fits(&key.near, near)
    })
}
