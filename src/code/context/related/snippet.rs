//! The lines worth showing around a match, found by indentation. Lines count from 0 here.

use std::ops::Range;

use crate::code::context::lexical::indent;
use crate::code::language::Language;

const MAX_DEFINITION_LINES: usize = 45;
const MAX_COMMENT_LINES: usize = 6;
/// A function of at most this many lines is shown whole around a use.
const WHOLE_USER_LINES: usize = 25;
/// Lines shown on each side of a use in a longer one.
const REACH: usize = 8;
/// How far above a use its function may start.
const MAX_CLIMB: usize = 500;

pub(super) struct Extent {
    pub lines: Range<usize>,
    /// The line that declares the item around them.
    pub header: Option<usize>,
}

/// A declaration with the start of its comment and of its body.
pub(super) fn definition(language: &Language, lines: &[&str], header: usize) -> Extent {
    let is_preamble = |line: &&&str| language.comments.is_match(line) || language.attributes.is_match(line);
    let preamble = lines[..header].iter().rev().take_while(is_preamble).count();
    // The tail of a long comment is mostly examples.
    let start = if preamble <= MAX_COMMENT_LINES { header - preamble } else { header };
    Extent { lines: start..block_end(language, lines, header, header + MAX_DEFINITION_LINES), header: None }
}

/// The function around a line, or a window into it.
pub(super) fn usage(language: &Language, lines: &[&str], line: usize) -> Extent {
    let Some(header) = enclosing(language, lines, line) else {
        return Extent { lines: line.saturating_sub(REACH / 2)..(line + REACH / 2 + 1).min(lines.len()), header: None };
    };
    let end = block_end(language, lines, header, line + WHOLE_USER_LINES).max(line + 1);
    let window = line.saturating_sub(REACH).max(header)..end.min(line + REACH + 1);
    Extent { lines: if end - header < WHOLE_USER_LINES { header..end } else { window }, header: Some(header) }
}

fn enclosing(language: &Language, lines: &[&str], line: usize) -> Option<usize> {
    let mut depth = indent(lines[line]);
    for index in (line.saturating_sub(MAX_CLIMB)..=line).rev() {
        let text = lines[index];
        if text.trim().is_empty() || language.signature_rest.is_match(text) || index < line && indent(text) >= depth {
            continue;
        }
        if language.declared(text).is_some() {
            return Some(index);
        }
        depth = indent(text);
    }
    None
}

/// The line after the block that a header opens, or `limit` if that comes first.
fn block_end(language: &Language, lines: &[&str], header: usize, limit: usize) -> usize {
    let depth = indent(lines[header]);
    let mut end = header + 1;
    for (index, text) in lines.iter().enumerate().take(limit).skip(end).filter(|(_, text)| !text.trim().is_empty()) {
        if indent(text) <= depth && !language.signature_rest.is_match(text) {
            let closes = indent(text) == depth && text.trim_start().starts_with(['}', ']']);
            return if closes { index + 1 } else { end };
        }
        end = index + 1;
    }
    end
}
