//! What spelling alone tells about a path or a line of code. Parsing a whole repository would cost far more.

use std::ops::Range;

use crate::code::language::Language;
use crate::code::syntax::indentation::MAX_LINE_BYTES;
use crate::domain::tree::file_name;

static WORD_BYTES: [bool; 256] = {
    let mut table = [true; 256];
    let mut byte = 0u8;
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

/// The identifiers of a line, each with its offset.
pub(super) fn words(line: &str) -> impl Iterator<Item = (usize, &str)> {
    word_spans(line).map(|span| (span.start, &line[span]))
}

/// Where the identifiers of a line lie. Every byte that the search reads passes through here.
#[inline]
pub(super) fn word_spans(line: &str) -> impl Iterator<Item = Range<usize>> {
    let (bytes, mut at) = (line.as_bytes(), 0);
    std::iter::from_fn(move || {
        while !is_word_byte(*bytes.get(at)?) {
            at += 1;
        }
        let start = at;
        while at < bytes.len() && is_word_byte(bytes[at]) {
            at += 1;
        }
        Some(start..at)
    })
}

/// The identifier with which a text ends.
pub(super) fn last_word(text: &str) -> Option<&str> {
    let length = text.bytes().rev().take_while(|&byte| is_word_byte(byte)).count();
    (length > 0).then(|| &text[text.len() - length..])
}

/// The word by which a phrase is best found.
pub(super) fn longest_word(text: &str) -> Option<&str> {
    words(text).map(|(_, word)| word).max_by_key(|word| word.len())
}

/// Whether a line holds a phrase that is not just a part of a longer name.
pub(super) fn holds_phrase(line: &str, phrase: &str) -> bool {
    let joins = |byte: Option<u8>| byte.is_some_and(|byte| is_word_byte(byte) || byte == b'-');
    let is_open_ended = phrase.ends_with('(');
    line.match_indices(phrase).any(|(start, _)| {
        !joins(line[..start].bytes().next_back())
            && (is_open_ended || !joins(line[start + phrase.len()..].bytes().next()))
    })
}

/// Comments and minified code tell nothing about how a name is used.
pub(super) fn is_searchable(language: &Language, line: &str) -> bool {
    line.len() <= MAX_LINE_BYTES && !language.comments.is_match(line)
}

/// Whether a name joins several words. One that does seldom means two things in one repository.
pub(super) fn is_compound(name: &str) -> bool {
    let name = name.trim_matches(['_', '-']);
    name.contains(['_', '-'])
        || name.contains(char::is_lowercase) && name.chars().skip(1).any(|letter| letter.is_uppercase())
}

/// Whether a name is written as constants and the variables of an environment are.
pub(super) fn is_shouted(name: &str) -> bool {
    name.contains(char::is_uppercase) && !name.contains(char::is_lowercase)
}

/// A spelling that `JoinSet`, `join_set` and `join-set` share.
pub(super) fn loosely(name: &str) -> String {
    name.chars().filter(|letter| !matches!(letter, '_' | '-')).map(|letter| letter.to_ascii_lowercase()).collect()
}

/// The words of `JoinSet`, `join_set` or `join-set`, in lower case.
pub(super) fn parts(name: &str) -> Vec<String> {
    let (mut spaced, mut after_small) = (String::new(), false);
    for letter in name.chars() {
        if letter.is_uppercase() && after_small {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphanumeric() { letter.to_ascii_lowercase() } else { ' ' });
        after_small = letter.is_lowercase();
    }
    spaced.split_whitespace().map(Into::into).collect()
}

/// A line's code with spaces in place of its strings and without its comment, and those strings.
///
/// What a string holds in braces stays code, as most languages interpolate it.
pub(super) fn code_and_strings<'a>(language: &Language, line: &'a str) -> (String, Vec<&'a str>) {
    let (mut code, mut strings) = (String::with_capacity(line.len()), Vec::new());
    let (mut open, mut in_braces, mut is_escaped): (Option<(char, usize)>, bool, bool) = (None, false, false);
    for (at, letter) in line.char_indices() {
        let Some((quote, start)) = open else {
            // A star that opens a line goes on with a comment, but after code it multiplies.
            if letter != '*' && code.ends_with(' ') && language.comments.0.iter().any(|it| line[at..].starts_with(it)) {
                break;
            }
            open = language.quotes.contains(letter).then_some((letter, at + 1));
            code.push(letter);
            continue;
        };
        if letter == quote && !is_escaped {
            strings.push(&line[start..at]);
            (open, in_braces) = (None, false);
        } else if matches!(letter, '{' | '}') {
            in_braces = letter == '{';
        }
        code.push(if in_braces || open.is_none() { letter } else { ' ' });
        is_escaped = letter == '\\' && !is_escaped;
    }
    (code, strings)
}

/// A file's name up to its first dot.
pub(super) fn stem(path: &str) -> &str {
    let name = file_name(path).trim_start_matches('.');
    name.split_once('.').map_or(name, |(stem, _)| stem)
}

/// The folder of a path, ready to take a file name.
pub(super) fn folder(path: &str) -> &str {
    &path[..path.len() - file_name(path).len()]
}

/// The folders above a path, nearest first, each ready to take a file name.
pub(super) fn folders(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(slash, _)| &path[..=slash]).chain([""])
}

/// How many folders up from one path lies the first that holds the other too.
pub(super) fn height(from: &str, to: &str) -> usize {
    let shared = from.bytes().zip(to.bytes()).take_while(|(a, b)| a == b).count();
    from.as_bytes()[shared..].iter().filter(|&&byte| byte == b'/').count()
}

#[inline]
fn is_word_byte(byte: u8) -> bool {
    WORD_BYTES[byte as usize]
}
