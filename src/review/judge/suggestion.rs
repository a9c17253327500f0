//! Lets a fix through as a suggestion block only if one click would leave the file in good order.

use std::ops::RangeInclusive;

use crate::code::source::Code;
use crate::code::syntax;
use crate::domain::candidate::{Candidate, Suggestion};
use crate::domain::diff::Side;
use crate::door::secrets;

const MAX_LINES: usize = 12;

pub fn checked(code: &Code, finding: &Candidate, suggestion: Suggestion) -> Option<Suggestion> {
    let (Side::Right, Some(first)) = (finding.side, finding.line) else { return None };
    let range = first..=suggestion.end_line;
    let added = code.change.file(&finding.file)?.changed(Side::Right);
    let old: Vec<&str> = added.filter(|(number, _)| range.contains(number)).map(|(_, text)| text).collect();
    let new: Vec<&str> = suggestion.text.trim_end().lines().collect();
    let exact_range = !old.is_empty() && old.len() == range.count();
    if !exact_range || old.len().max(new.len()) > MAX_LINES || old == new || !indented_alike(&old, &new) {
        return None;
    }
    // The file is known only with its secrets masked, and a suggestion must not write the mask or a secret into it.
    if old.iter().chain(&new).any(|line| line.contains(secrets::MASK) || secrets::mask(line) != *line) {
        return None;
    }
    let lines = code.lines(&finding.file, Side::Right);
    let next = lines.get(suggestion.end_line as usize).filter(|(number, _)| *number == suggestion.end_line + 1);
    if next.is_some_and(|(_, next)| repeats_the_next_line(&old, &new, next)) {
        return None;
    }
    let text = new.join("\n");
    keeps_syntax(code, &finding.file, first..=suggestion.end_line, &text).then_some(Suggestion { text, ..suggestion })
}

/// A file with no grammar has no syntax to hold a fix to. One whose grammar could not be used gets no suggestion.
fn keeps_syntax(code: &Code, path: &str, lines: RangeInclusive<u32>, replacement: &str) -> bool {
    match code.parsed(path) {
        Some(parsed) => syntax::survives_edit(&parsed, lines, replacement),
        None if path.ends_with(".json") => keeps_json(&code.text(path).unwrap_or_default(), lines, replacement),
        None => !code.has_grammar(path),
    }
}

/// A file that is not strict JSON as it stands, as with comments, is not held to it.
fn keeps_json(text: &str, lines: RangeInclusive<u32>, replacement: &str) -> bool {
    let is_json = |text: &str| serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
    let (above, below) = (text.lines().take(*lines.start() as usize - 1), text.lines().skip(*lines.end() as usize));
    !is_json(text) || is_json(&Vec::from_iter(above.chain([replacement]).chain(below)).join("\n"))
}

/// Models often go on past the lines that they replace, and close a block that they did not open. Some grammars let a
/// spare `end` pass.
fn repeats_the_next_line(old: &[&str], new: &[&str], next: &str) -> bool {
    let depth = |line: &str| line.len() - line.trim_start().len();
    let ends_alike = |lines: &[&str]| lines.last().is_some_and(|last| last.trim() == next.trim());
    ends_alike(new) && !ends_alike(old) && new.iter().all(|line| depth(line) <= depth(new[0]))
}

/// The first line starts where the old one did, and no line mixes in the other kind of indentation.
fn indented_alike(old: &[&str], new: &[&str]) -> bool {
    let indent = |line: &str| line[..line.len() - line.trim_start().len()].to_owned();
    let uses_tabs = old.iter().any(|line| line.starts_with('\t'));
    let uses_spaces = old.iter().any(|line| line.starts_with(' '));
    let foreign = |line: &&str| {
        (line.starts_with(' ') && uses_tabs && !uses_spaces) || (line.starts_with('\t') && uses_spaces && !uses_tabs)
    };
    old.first().map(|line| indent(line)) == new.first().map(|line| indent(line)) && !new.iter().any(foreign)
}
