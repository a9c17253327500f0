//! The lines worth showing around a match, found by indentation. Lines count from 0 here.

use std::ops::Range;

use crate::code::language::Language;
use crate::code::syntax::indentation::{MAX_LINE_BYTES, block_end, indent, preamble_start};

const MAX_DEFINITION_LINES: usize = 32;
/// Of a subclass, or of a block of settings.
const MAX_OPENING_LINES: usize = 14;
const MAX_COMMENT_LINES: usize = 6;
/// A function of at most this many lines is shown whole around a use.
const WHOLE_USER_LINES: usize = 16;
/// Lines shown on each side of a use in a longer one.
const REACH: usize = 5;
/// The same outside any function, and in settings and documents.
const SHORT_REACH: usize = 2;
/// How far above a use its function may start.
const MAX_CLIMB: usize = 500;

pub(super) struct Extent {
    pub lines: Range<usize>,
    /// The line that declares the item around them.
    pub header: Option<usize>,
}

/// A declaration with the start of its comment and of its body.
pub(super) fn definition(language: &Language, lines: &[&str], header: usize) -> Extent {
    // The tail of a long comment is mostly examples.
    let start = Some(preamble_start(language, lines, header)).filter(|start| header - start <= MAX_COMMENT_LINES);
    // In C, the name of a type may follow its body.
    let closed = lines[header].starts_with('}').then(|| enclosing_line(lines, header)).flatten();
    let start = closed.map_or(start.unwrap_or(header), |open| open.max(header.saturating_sub(MAX_DEFINITION_LINES)));
    Extent { lines: start..block_end(language, lines, header, header + MAX_DEFINITION_LINES), header: None }
}

/// The start of a block.
pub(super) fn opening(language: &Language, lines: &[&str], header: usize) -> Extent {
    Extent { lines: header..block_end(language, lines, header, header + MAX_OPENING_LINES), header: None }
}

/// A key with its neighbours and the start of what it holds.
pub(super) fn setting(language: &Language, lines: &[&str], line: usize) -> Extent {
    let near = window(lines, line, SHORT_REACH);
    let end = near.end.max(opening(language, lines, line).lines.end);
    Extent { lines: near.start..end, header: enclosing(language, lines, line, false) }
}

/// The function around a line, or a window into it.
pub(super) fn usage(language: &Language, lines: &[&str], line: usize) -> Extent {
    let Some(header) = enclosing(language, lines, line, true) else {
        let reach = if indent(lines[line]) == 0 { SHORT_REACH } else { REACH };
        return Extent { lines: window(lines, line, reach), header: None };
    };
    let end = block_end(language, lines, header, line + WHOLE_USER_LINES).max(line + 1);
    let near = window(lines, line, REACH);
    let shown = if end - header < WHOLE_USER_LINES { header..end } else { near.start.max(header)..near.end.min(end) };
    Extent { lines: shown, header: Some(header) }
}

fn window(lines: &[&str], line: usize, reach: usize) -> Range<usize> {
    line.saturating_sub(reach)..(line + reach + 1).min(lines.len())
}

/// The nearest line above that is not indented.
fn enclosing_line(lines: &[&str], line: usize) -> Option<usize> {
    (line.saturating_sub(MAX_CLIMB)..line).rev().find(|&index| lines[index].starts_with(char::is_alphabetic))
}

/// The declaration that holds a line, which may be the line itself if `or_itself`.
fn enclosing(language: &Language, lines: &[&str], line: usize, or_itself: bool) -> Option<usize> {
    let mut depth = indent(lines[line]);
    for index in (line.saturating_sub(MAX_CLIMB)..line + usize::from(or_itself)).rev() {
        let text = lines[index];
        let is_deeper = index < line && indent(text) >= depth;
        if is_deeper || text.trim().is_empty() || text.len() > MAX_LINE_BYTES || language.signature_rest.is_match(text)
        {
            continue;
        }
        if language.declared(text).is_some() {
            return Some(index);
        }
        depth = indent(text);
    }
    None
}
