//! `reviewer:ignore RULE-ID reason` in a source comment.

use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::{Node, Point};

use super::language::Language;
use super::syntax::{self, Parsed};

pub const MARKER: &str = "reviewer:ignore";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Suppression {
    /// Where the comment is.
    pub line: u32,
    pub rule: String,
    /// Empty if the author gave none.
    pub reason: String,
    /// The line it silences: its own, or the next line of code if the comment stands alone.
    pub covers: u32,
}

/// The suppressions of a file in any language, in order.
pub fn suppressions(path: &str, text: &str) -> Vec<Suppression> {
    if !text.contains(MARKER) {
        return Vec::new();
    }
    let (tree, mut open_quotes) = (syntax::parse(path, text), None);
    let (mut found, mut waiting) = (Vec::new(), Vec::new());
    for (number, line) in (1..).zip(text.lines()) {
        let in_comment = match (&tree, line.find(MARKER)) {
            (Some(tree), Some(column)) => is_in_comment(tree, number, column),
            _ => open_quotes.is_none(),
        };
        open_quotes = quotes_open_after(line, open_quotes);
        let parsed = if in_comment { parse(line, number) } else { None };
        if parsed.as_ref().map_or_else(|| is_code(line), |(_, follows_code)| *follows_code) {
            found.extend(waiting.drain(..).map(|suppression| Suppression { covers: number, ..suppression }));
            found.extend(parsed.map(|(suppression, _)| suppression));
        } else {
            waiting.extend(parsed.map(|(suppression, _)| suppression));
        }
    }
    found.extend(waiting);
    found
}

fn is_in_comment(tree: &Parsed, line: u32, column: usize) -> bool {
    let point = Point { row: line as usize - 1, column };
    let innermost = tree.root().get_inner_node().descendant_for_point_range(point, point);
    std::iter::successors(innermost, Node::parent).any(|node| node.kind().contains("comment"))
}

/// Without a grammar, a string of several lines is known by its quotes. Gives those that are open after the line.
fn quotes_open_after(line: &str, open: Option<String>) -> Option<String> {
    static HERE_DOCUMENT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"<<[-~<]?['"]?([A-Z_]{2,})\b"#).expect("the pattern is valid"));
    let is_odd = |quotes: &&str| line.matches(*quotes).count() % 2 == 1;
    match open {
        Some(closing) => (!line.contains(&closing)).then_some(closing),
        None => ["\"\"\"", "'''", "```"]
            .into_iter()
            .find(is_odd)
            .or_else(|| Some(HERE_DOCUMENT.captures(line)?.get(1)?.as_str()))
            .map(Into::into),
    }
}

/// A line's suppression, and whether code precedes it.
fn parse(line: &str, number: u32) -> Option<(Suppression, bool)> {
    let (before, after) = line.split_once(MARKER)?;
    let before = before.trim();
    let Language { comments, comment_ends, .. } = Language::unknown();
    if !comments.0.iter().any(|opener| before.ends_with(opener.trim_end())) || ends_inside_a_string(before) {
        return None;
    }
    let after = after.strip_prefix(char::is_whitespace)?;
    let comment = after[..comment_ends.iter().filter_map(|end| after.find(end)).min().unwrap_or(after.len())].trim();
    let (rule, reason) = comment.split_once(char::is_whitespace).unwrap_or((comment, ""));
    let rule = rule.trim_end_matches([':', ',']);
    let reason = reason.trim_start_matches(['-', ':', ' ']);
    let follows_code = before.contains(|c| c != '{' && !comments.0.iter().any(|opener| opener.contains(c)));
    let suppression = Suppression { line: number, rule: rule.into(), reason: reason.into(), covers: number };
    (!rule.is_empty()).then_some((suppression, follows_code))
}

/// A single quote counts only right before the comment, since it also marks lifetimes and stands in prose.
fn ends_inside_a_string(code: &str) -> bool {
    let code = code.replace(r"\\", "").replace("\\\"", "").replace("'\"'", "");
    let is_open = |quote| code.matches(quote).count() % 2 == 1;
    is_open('"') || is_open('`') || (is_open('\'') && code.trim_end_matches(['/', '#', '-', '*']).ends_with('\''))
}

fn is_code(line: &str) -> bool {
    let Language { comments, comment_ends, .. } = Language::unknown();
    let Some(first_word) = line.split_whitespace().next() else { return false };
    !comments.is_match(&format!("{first_word} ")) && !comment_ends.iter().any(|end| end == first_word)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(text: &str) -> Vec<String> {
        suppressions("a.txt", text)
            .iter()
            .map(|it| format!("{}>{} {}: {}", it.line, it.covers, it.rule, it.reason))
            .collect()
    }

    #[test]
    fn a_comment_after_code_covers_its_own_line() {
        assert_eq!(found("a(&'a x, '\"'); // reviewer:ignore A-1 checked above\r\nb();"), ["1>1 A-1: checked above"]);
        assert_eq!(found("a(); /* reviewer:ignore A-1: fine */"), ["1>1 A-1: fine"]);
    }

    #[test]
    fn a_comment_alone_covers_the_next_code() {
        let text = "# reviewer:ignore A one\n# reviewer:ignore B\n# More words.\n\nrun()\n-- reviewer:ignore C last";
        assert_eq!(found(text), ["1>5 A: one", "2>5 B: ", "6>6 C: last"]);
    }

    #[test]
    fn a_line_inside_a_long_string_is_no_comment() {
        let table = [
            ("a.py", "x = \"\"\"\n# reviewer:ignore A\n\"\"\"; run()\n# reviewer:ignore B\nrun()"),
            ("a.rs", "const X: &str = \"\n// reviewer:ignore A\n\"; fn a() {}\n// reviewer:ignore B\nfn b() {}"),
            ("a.ts", "x = `\n// reviewer:ignore A\n`; run()\n// reviewer:ignore B\nrun()"),
            ("a.unknown", "x = <<~TEXT\n# reviewer:ignore A\nTEXT\n# reviewer:ignore B\nrun()"),
        ];
        for (path, text) in table {
            assert_eq!(Vec::from_iter(suppressions(path, text).into_iter().map(|found| found.rule)), ["B"], "{path}");
        }
    }

    #[test]
    fn strings_and_prose_suppress_nothing() {
        for text in [
            "let s = \"// reviewer:ignore A why\";",
            "s = '# reviewer:ignore A why'",
            "// Write `// reviewer:ignore A why` here.",
            "reviewer:ignore A why",
            "// reviewer:ignored A",
            "// reviewer:ignore ",
        ] {
            assert!(found(text).is_empty(), "{text}");
        }
    }
}
