//! What all globs that people write have in common, in settings and in rules.

use std::borrow::Cow;
use std::sync::LazyLock;

use globset::Glob;
use regex::{Captures, Regex};

pub const MAX_PATTERNS: usize = 2000;
const MAX_BYTES: usize = 2048;
/// The glob parser recurses into braces.
const MAX_BRACE_DEPTH: usize = 16;

/// Why a pattern is too large to compile, if it is.
pub fn check_size(pattern: &str) -> Result<(), String> {
    if pattern.len() > MAX_BYTES {
        return Err(format!("it is longer than {MAX_BYTES} bytes"));
    }
    let mut depth = 0usize;
    for c in pattern.chars() {
        match c {
            '{' if depth == MAX_BRACE_DEPTH => return Err(format!("its braces nest deeper than {MAX_BRACE_DEPTH}")),
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Ok(())
}

/// Lets brackets also stand for themselves, since frameworks name folders `[id]`, `[[...slug]]` or `{{project}}`.
pub fn with_literal_brackets(pattern: &str) -> Cow<'_, str> {
    static GROUPS: LazyLock<Regex> = LazyLock::new(|| {
        let groups = r"(?x)
              (?<escape> \\. | \[\[\] | \[\]\] )
            | (?<doubled> \[\[ [^\[\]/]+ \]\] | \{\{ [-_.\ [:alnum:]]+ \}\} )
            | \[ [^\[\]/]+ \] | \{ [-_.\ [:alnum:]]+ \}";
        Regex::new(groups).expect("the pattern is valid")
    });
    if !pattern.contains(['[', '{']) {
        return pattern.into();
    }
    GROUPS.replace_all(pattern, |found: &Captures| {
        let group = &found[0];
        let escaped = |c: char| if c.is_ascii_punctuation() { format!("\\{c}") } else { c.into() };
        let literal: String = group.chars().map(escaped).collect();
        if found.name("escape").is_some() {
            group.into()
        } else if found.name("doubled").is_some() || Glob::new(group).is_err() {
            literal
        } else {
            format!("{{{group},{literal}}}")
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_match_as_a_class_and_as_themselves() {
        for (pattern, hit, miss) in [
            ("app/[id]/page.tsx", "app/[id]/page.tsx", "app/id/page.tsx"),
            ("app/[user-id]/*.[jt]s", "app/[user-id]/a.ts", "app/[user-id]/a.cs"),
            ("app/[[...slug]]/**", "app/[[...slug]]/a", "app/s/a"),
            ("{app/[id],lib}/a", "app/[id]/a", "app/a"),
            (r"app/\[id\]/a", "app/[id]/a", "app/i/a"),
            ("app/[[]id[]]/a", "app/[id]/a", "app/i/a"),
            ("{{project.name}}/*.{rs}", "{{project.name}}/a.rs", "other/a.rs"),
            ("v[!0-4]", "v5", "v4"),
        ] {
            let matcher = Glob::new(&with_literal_brackets(pattern)).unwrap().compile_matcher();
            assert!(matcher.is_match(hit) && !matcher.is_match(miss), "{pattern}");
        }
    }
}
