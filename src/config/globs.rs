//! The patterns of `exclude`. One that is misread sends files to a model, so what is doubtful is refused.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::tree::Tree;
use crate::domain::{glob, text};

const SEPARATORS: [char; 4] = [' ', ',', ';', '|'];
const SEVERAL: &str = "looks like several patterns; make each an item of the list, or write `?` for the separator";

/// Patterns as in `.gitignore`: one with no inner slash matches at any depth, and a folder matches all it holds.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<String>", into = "Vec<String>")]
pub struct Globs {
    patterns: Vec<String>,
    matcher: Option<Gitignore>,
}

impl Globs {
    pub fn matches(&self, path: &str) -> bool {
        let Some(matcher) = &self.matcher else { return false };
        // Each part counts as a folder, so that `vendor/` also matches a link or a submodule of that name.
        Path::new(path).ancestors().any(|part| matcher.matched(part, true).is_ignore())
    }

    /// The patterns that match none of the paths.
    pub fn idle(&self, paths: &[String]) -> Vec<&str> {
        if self.patterns.is_empty() {
            return Vec::new();
        }
        let parts: HashSet<&Path> = paths.iter().flat_map(|path| Path::new(path).ancestors()).collect();
        let mut idle: Vec<&str> = self.patterns.iter().map(String::as_str).collect();
        // The matcher names one pattern for each path, so another may show only once that one is gone.
        while let Ok(matcher) = compile(&idle) {
            let hits = parts.iter().filter_map(|part| matcher.matched(part, true).inner().map(|glob| glob.original()));
            let (hits, before): (BTreeSet<&str>, _) = (hits.collect(), idle.len());
            idle.retain(|pattern| !hits.contains(as_line(pattern).as_str()));
            if idle.len() == before {
                break;
            }
        }
        idle
    }

    /// Refuses a pattern such as `private drafts` where no file bears that name, but one bears a part of it.
    pub(super) fn check_against(&self, tree: &dyn Tree) -> Result<(), String> {
        let patterns: Vec<_> = self.patterns.iter().filter(|pattern| !words(pattern).is_empty()).cloned().collect();
        if patterns.is_empty() {
            return Ok(());
        }
        let paths = tree.paths();
        for pattern in Self::try_from(patterns)?.idle(&paths) {
            let parts = Self::try_from(Vec::from_iter(words(pattern).into_iter().map(String::from)));
            if parts.is_ok_and(|parts| paths.iter().any(|path| parts.matches(path))) {
                return Err(format!("`{pattern}` {SEVERAL}"));
            }
        }
        Ok(())
    }
}

impl PartialEq for Globs {
    fn eq(&self, other: &Self) -> bool {
        self.patterns == other.patterns
    }
}

impl TryFrom<Vec<String>> for Globs {
    type Error = String;

    fn try_from(patterns: Vec<String>) -> Result<Self, String> {
        for pattern in &patterns {
            let shown = text::shorten(pattern, 80).replace(char::is_control, "?");
            glob::check_size(pattern).map_err(|cause| format!("`{shown}` is not a glob: {cause}; simplify it"))?;
            if let Some(doubt) = doubt(pattern.trim()) {
                return Err(format!("`{shown}` {doubt}"));
            }
        }
        let matcher = compile(&Vec::from_iter(patterns.iter().map(String::as_str)))?;
        Ok(Self { patterns, matcher: Some(matcher) })
    }
}

impl From<Globs> for Vec<String> {
    fn from(globs: Globs) -> Self {
        globs.patterns
    }
}

fn compile(patterns: &[&str]) -> Result<Gitignore, String> {
    let mut builder = GitignoreBuilder::new(".");
    builder.allow_unclosed_class(false);
    for pattern in patterns {
        let unbalanced = |_| format!("`{pattern}` is not a glob; close each bracket, or put a backslash before it");
        builder.add_line(None, &as_line(pattern)).map_err(unbalanced)?;
    }
    builder.build().map_err(|_| "the patterns are too complex; use fewer wildcards".into())
}

/// In a `.gitignore` file, `./a` would match nothing and `#a` would be a comment.
fn as_line(pattern: &str) -> String {
    let pattern = glob::with_literal_brackets(pattern.trim());
    match pattern.strip_prefix("./") {
        Some(rest) => format!("/{rest}"),
        None if pattern.starts_with('#') => format!("\\{pattern}"),
        None => pattern.into(),
    }
}

/// Why a pattern would not match what its author means, and the remedy.
fn doubt(pattern: &str) -> Option<&'static str> {
    let separates_folders = |after: &str| !after.starts_with(['[', ']', '{', '}', '#', '!', '?', ' ', '(', ')']);
    let is_extended = ["@(", "+(", "?(", "!("].iter().any(|opening| pattern.contains(opening));
    let is_roundabout = pattern.split('/').any(|part| part == "..")
        || pattern.contains("//")
        || pattern.contains("/./")
        || pattern.ends_with("/.");
    let has_scheme = ["glob:", "regex:", "re:", "path:"].iter().any(|scheme| pattern.starts_with(scheme));
    let is_two = |pair: &[&str]| {
        pair[0].ends_with('/') || pair[1].starts_with('/') || (pair[0].contains('*') && pair[1].starts_with('*'))
    };
    if pattern.starts_with('!') {
        Some("is a negation, which is not supported; list only what to leave out")
    } else if pattern.contains(char::is_control) || pattern.split('\\').skip(1).any(separates_folders) {
        Some("holds a backslash or a control character; write `/` between folders, and one pattern to an item")
    } else if pattern.contains(['"', '`', '“', '”', '‘']) || pattern.starts_with('\'') || pattern.ends_with('\'')
    {
        Some("holds a quotation mark; remove it, or write `?` in its place")
    } else if pattern.starts_with(['^', ':'])
        || pattern.ends_with('$')
        || pattern.contains("${")
        || is_extended
        || has_scheme
    {
        Some("is not a pattern as in `.gitignore`; write it like `/private/` or `*.{pem,key}`")
    } else if is_roundabout || pattern.starts_with("~/") || matches!(pattern, "." | "./" | "/") {
        Some("names no place in the repository; write the path from its root, like `/private/`")
    } else if words(pattern).windows(2).any(is_two) {
        Some(SEVERAL)
    } else {
        None
    }
}

/// What stands between a pattern's spaces and other separators. Nothing if it has none.
fn words(pattern: &str) -> Vec<&str> {
    let items = text::split_commas(pattern);
    let is_separator = |c| c != ',' && SEPARATORS.contains(&c);
    let words: Vec<_> = items.flat_map(|item| item.split(is_separator)).filter(|word| !word.is_empty()).collect();
    if words == [pattern.trim()] { Vec::new() } else { words }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::tree::MemoryTree;

    fn globs(patterns: &[&str]) -> Result<Globs, String> {
        Globs::try_from(Vec::from_iter(patterns.iter().copied().map(String::from)))
    }

    #[test]
    fn no_spelling_of_a_pattern_lets_its_files_through() {
        for (pattern, hit, miss) in [
            ("./docs", "docs/a.md", "a/docs/a.md"),
            (" vendor/ ", "a/vendor", "vendored"),
            ("#*#", "a/#draft#", "a/draft"),
            ("*.{pem,key}", "/a/b.key", ".//b.rs"),
            ("a/**", "a/b/c", "b/a/c"),
            ("app/[id]/", "app/[id]/page.tsx", "app/page.tsx"),
            ("[...slug].ts", "a/[...slug].ts", "a/slug.ts"),
            ("docs/Copy of *.md", "docs/Copy of a.md", "docs/a.md"),
        ] {
            let globs = globs(&[pattern]).unwrap();
            assert!(globs.matches(hit) && !globs.matches(miss), "{pattern}");
        }
    }

    #[test]
    fn a_doubtful_pattern_is_refused_by_name() {
        let doubtful = r#"!a ¦ [a ¦ {a ¦ a\b ¦ a\ ¦ a\*.rs ¦ "a" ¦ “a” ¦ ^a/ ¦ @(a|b) ¦ ../a ¦ a/ b/ ¦ a/,b ¦ *.a;*.b"#;
        for pattern in doubtful.split(" ¦ ") {
            assert!(globs(&[pattern]).unwrap_err().contains(pattern), "{pattern}");
        }
        assert!(globs(&[&"{".repeat(100)]).unwrap_err().contains("nest deeper"));
        let tree = MemoryTree::from_iter([("private/a", ""), ("old drafts/a", ""), ("drafts/a", "")]);
        assert!(globs(&["private notes"]).unwrap().check_against(&tree).is_err());
        assert_eq!(globs(&["old drafts", "new notes"]).unwrap().check_against(&tree), Ok(()));
    }

    #[test]
    fn a_pattern_is_idle_only_if_it_matches_nothing() {
        let globs = globs(&["*.rs", "a.rs", "./src/", "Src/", "[id]"]).unwrap();
        assert_eq!(globs.idle(&["src/a.rs".into(), "[id]/b".into()]), ["Src/"]);
    }
}
