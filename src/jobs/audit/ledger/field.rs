//! Keeps paths, rule ids and model text from being read as the store's own syntax.

use super::run::Issue;
use crate::domain::text::plain_line_ends;

/// An issue's place, as both files write it.
pub(super) fn place(issue: &Issue) -> String {
    format!("{}{}", encode(&issue.file, |c| c == ':'), issue.position())
}

/// A rule's id as one word of a header, a bullet or a list.
pub(super) fn rule(id: &str) -> String {
    encode(id, |c| c.is_whitespace() || matches!(c, ',' | '[' | ']'))
}

pub(super) fn decode(field: &str) -> String {
    percent_encoding::percent_decode_str(field).decode_utf8_lossy().into()
}

/// The text as it reads back from a store: trimmed, with one kind of line end and no other control characters.
pub(super) fn normalise(text: &str) -> String {
    let text = plain_line_ends(text).replace(['\u{2028}', '\u{2029}'], "\n");
    text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', " ").trim().into()
}

/// Puts a backslash before a line that Markdown or a reader of stores would take for a header, a bullet or a comment.
pub(super) fn escape_line(line: &str) -> String {
    let (indent, rest) = line.split_at(line.len() - line.trim_start().len());
    if looks_like_syntax(rest) { format!("{indent}\\{rest}") } else { line.into() }
}

pub(super) fn unescape_line(line: &str) -> String {
    let is_escaped = line.trim_start().strip_prefix('\\').is_some_and(looks_like_syntax);
    if is_escaped { line.replacen('\\', "", 1) } else { line.into() }
}

/// A line that already looks escaped counts too, so that unescaping is exact.
fn looks_like_syntax(line: &str) -> bool {
    let word = line.trim_start_matches('\\').split(char::is_whitespace).next().unwrap_or_default();
    word.starts_with("<!--") || (!word.is_empty() && word.chars().all(|c| c == '#' || c == '-'))
}

fn encode(text: &str, is_special: impl Fn(char) -> bool) -> String {
    let encoded = |c: char| {
        if c.is_control() || matches!(c, '%' | '`' | '<' | '>' | '\u{2028}' | '\u{2029}') || is_special(c) {
            c.to_string().bytes().map(percent_encoding::percent_encode_byte).collect()
        } else {
            c.to_string()
        }
    };
    text.chars().map(encoded).collect()
}
