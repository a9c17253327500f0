//! What spelling alone tells about a path or a line of code. Parsing a whole repository would cost far more.

use crate::code::language::Language;

/// The identifiers of a line, each with its offset.
pub(super) fn words(line: &str) -> impl Iterator<Item = (usize, &str)> {
    let bytes = line.as_bytes();
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(|&byte| is_word_byte(byte))?;
        end = bytes[start..].iter().position(|&byte| !is_word_byte(byte)).map_or(bytes.len(), |length| start + length);
        Some((start, &line[start..end]))
    })
}

/// The identifier with which a text ends.
pub(super) fn last_word(text: &str) -> Option<&str> {
    words(text).find(|(start, word)| start + word.len() == text.len()).map(|(_, word)| word)
}

/// Comments and minified code tell nothing about how a name is used.
pub(super) fn is_searchable(language: &Language, line: &str) -> bool {
    const MAX_LINE_BYTES: usize = 400;
    line.len() <= MAX_LINE_BYTES && !language.comments.is_match(line)
}

/// Whether a name joins several words, in snake case or camel case.
pub(super) fn is_compound(name: &str) -> bool {
    name.chars().skip(1).any(|letter| letter == '_' || letter.is_uppercase())
}

/// A spelling that `JoinSet`, `join_set` and `join-set` share.
pub(super) fn loosely(name: &str) -> String {
    name.replace(['_', '-'], "").to_ascii_lowercase()
}

/// A file's name up to its first dot.
pub(super) fn stem(path: &str) -> &str {
    path.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or(path)
}

/// Whether the start of a line leaves a string literal open.
pub(super) fn ends_in_string(start: &str) -> bool {
    start.matches('"').count() % 2 == 1
}

/// The folders above a path, nearest first, each ready to take a file name.
pub(super) fn folders(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(slash, _)| &path[..=slash]).chain([""])
}

pub(super) fn indent(line: &str) -> usize {
    line.len() - line.trim_ascii_start().len()
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}
