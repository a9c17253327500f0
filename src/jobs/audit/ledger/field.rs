//! Keeps paths, rule ids and model text from being read as the store's own syntax, or as live Markdown.

use super::run::Issue;
use crate::domain::text::plain_line_ends;
use crate::report::defuse;

/// Names the fence that we put around a text, to tell it from a text's own.
const VERBATIM: &str = "verbatim";
/// A fence must be longer than any run of backticks in it, and GitHub counts only so far.
const MAX_TICKS: usize = 100;

/// An issue's place, as both files write it.
pub(super) fn place(issue: &Issue) -> String {
    format!("{}{}", encode(&issue.file, |c| c == ':').replace("](", "]%28"), issue.position())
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
    let text = text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', " ");
    let ticks = "`".repeat(MAX_TICKS);
    defuse::printable(text.trim()).replace(&format!("{ticks}`"), &format!("{ticks} `"))
}

/// A text as the review holds it. One that Markdown would act on goes in a fence, where it shows as it is.
pub(super) fn escape_text(text: &str) -> String {
    let lines = text.lines().map(escape_line).collect::<Vec<_>>().join("\n");
    let is_inert = defuse::markdown(text) == text && inside_fence(text).is_none();
    if is_inert { lines } else { defuse::fenced(VERBATIM, &lines) }
}

pub(super) fn unescape_text(stored: &str) -> String {
    inside_fence(stored).unwrap_or(stored).lines().map(unescape_line).collect::<Vec<_>>().join("\n")
}

fn inside_fence(text: &str) -> Option<&str> {
    let (opening, rest) = text.split_once('\n')?;
    let ticks = opening.strip_suffix(VERBATIM).filter(|ticks| ticks.starts_with("```"))?;
    rest.strip_suffix(ticks)?.strip_suffix('\n')
}

/// Puts a backslash before a line that Markdown or a reader of stores would take for a header, a bullet or a comment.
fn escape_line(line: &str) -> String {
    let (indent, rest) = line.split_at(line.len() - line.trim_start().len());
    if looks_like_syntax(rest) { format!("{indent}\\{rest}") } else { line.into() }
}

fn unescape_line(line: &str) -> String {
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
        let is_hidden = c.is_control() || defuse::printable(&c.to_string()) != c.to_string();
        if is_hidden || matches!(c, '%' | '`' | '<' | '>') || is_special(c) {
            c.to_string().bytes().map(percent_encoding::percent_encode_byte).collect()
        } else {
            c.to_string()
        }
    };
    text.chars().map(encoded).collect()
}
