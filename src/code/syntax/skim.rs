//! Which parts of a file a parse may skip and still find every item. Bodies and comments are most of a file, and
//! parsing is the dearest thing that a review does.

use tree_sitter::{Point, Range};

use super::indentation::{MAX_LINE_BYTES, indent};
use crate::code::language::Language;

/// A signature with one of these words may open a list of items, although it has parentheses.
const HOLDERS: [&str; 15] = [
    "class",
    "struct",
    "enum",
    "interface",
    "trait",
    "impl",
    "mod",
    "namespace",
    "object",
    "record",
    "extension",
    "protocol",
    "actor",
    "extern",
    "if",
];
const MAX_SIGNATURE_LINES: usize = 40;

/// The ranges that leave out runs of line comments, and the bodies of functions that hold none of `kept`.
///
/// `kept` are ascending line numbers. Bodies are found by indentation, so a tree with errors must not be trusted.
pub(super) fn ranges(language: &Language, text: &str, kept: &[u32]) -> Vec<Range> {
    let lines: Vec<&str> = text.split('\n').collect();
    let mut ends: Vec<usize> = Vec::with_capacity(lines.len());
    for line in &lines {
        ends.push(ends.last().map_or(0, |end| end + 1) + line.len());
    }
    let line_end = |index: usize| (ends[index], Point::new(index, lines[index].len()));
    let (mut ranges, mut start, mut index) = (Vec::new(), (0, Point::new(0, 0)), 0);
    let mut close = |(start_byte, start_point), (end_byte, end_point)| {
        ranges.push(Range { start_byte, end_byte, start_point, end_point });
    };
    while index < lines.len() {
        let holds_kept = |last: usize| {
            kept.get(kept.partition_point(|&line| line as usize <= index))
                .is_some_and(|&line| line as usize <= last + 1)
        };
        // A block's first and last lines are read as one, which makes a run of comments one comment, and a body empty.
        let last = match comments_end(language, &lines, index).or_else(|| body_end(language, &lines, index)) {
            Some(last) if last > index && !holds_kept(last) => {
                close(start, line_end(index));
                start = (ends[last] - lines[last].len(), Point::new(last, 0));
                last
            }
            // The blocks within a body that is kept are kept too.
            Some(last) => last,
            None => index,
        };
        index = last + 1;
    }
    close(start, line_end(lines.len() - 1));
    ranges
}

/// The last of the line comments that start at a line.
fn comments_end(language: &Language, lines: &[&str], first: usize) -> Option<usize> {
    let is_comment = |line: &&&str| {
        line.trim_ascii_start().starts_with("//") && language.comments.is_match(line) && !line.contains("*/")
    };
    (first + lines[first..].iter().take_while(is_comment).count()).checked_sub(1).filter(|last| *last >= first)
}

/// The line that closes the function's body that a line opens.
fn body_end(language: &Language, lines: &[&str], opener: usize) -> Option<usize> {
    let line = lines[opener].trim_ascii_end();
    if !line.ends_with('{') || line.len() > MAX_LINE_BYTES {
        return None;
    }
    let depth = indent(line);
    let is_start =
        |text: &str| !text.trim().is_empty() && indent(text) <= depth && !language.signature_rest.is_match(text);
    let header = (opener.saturating_sub(MAX_SIGNATURE_LINES)..=opener).rev().find(|&index| is_start(lines[index]))?;
    let signature = lines[header].replace("pub(", "");
    let (before_arguments, _) = signature.split_once('(')?;
    let keywords = if language.attributes.is_match(&signature) { &signature } else { before_arguments };
    if keywords.split(|letter: char| !letter.is_alphanumeric()).any(|word| HOLDERS.contains(&word)) {
        return None;
    }
    let is_outside = |text: &str| !text.trim().is_empty() && indent(text) <= depth;
    let closer = (opener + 1..lines.len()).find(|&index| is_outside(lines[index]))?;
    lines[closer].trim_ascii_start().starts_with('}').then_some(closer)
}
