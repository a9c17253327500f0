//! The keys of settings and translations, which nest by indentation or under a `[table]`.

use crate::code::context::lexical;
use crate::code::language::Language;
use crate::code::syntax::indentation::{MAX_LINE_BYTES, indent};

/// How far above a key the one that holds it may be.
const MAX_CLIMB: usize = 1000;

/// The key that holds a line's key. `above` are the lines before it, nearest first.
pub(super) fn parent<'a>(language: &Language, line: &str, above: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let depth = indent(line);
    let holds_it = |other: &&str| !other.trim().is_empty() && indent(other) < depth || other.starts_with('[');
    let mut above = above.take(MAX_CLIMB).filter(|other| other.len() <= MAX_LINE_BYTES);
    let holder = above.find(|other| holds_it(other) && !language.comments.is_match(other))?;
    language.declared(holder)?.rsplit('.').next()
}

/// Whether a line, which declares `key`, is the entry that code names by a path such as `chat:errors.title`.
pub(super) fn is_entry(language: &Language, path: &str, key: &str, file: &str, above: &str, line: &str) -> bool {
    let Some(start) = path.strip_suffix(key) else { return false };
    let Some(start) = start.strip_suffix(['.', ':']) else { return start.is_empty() };
    let holder = start.rsplit(['.', ':']).next().unwrap_or(start);
    // A file may stand for the first part of its keys.
    parent(language, line, above.lines().rev()).is_none_or(|parent| parent == holder)
        && (above.contains(holder) || file.contains(holder))
}

/// Whether a string could be a key, a flag, a route or the name of a variable, and is unlikely to recur by chance.
pub(super) fn is_key_like(text: &str) -> bool {
    let is_plain = text.chars().all(|letter| letter.is_alphanumeric() || "_-.:/@".contains(letter));
    let words = lexical::words(text).filter(|(_, word)| word.len() > 1 && !word.starts_with(char::is_numeric));
    let is_public =
        text.contains("://") || ["text/", "application/", "image/"].iter().any(|kind| text.starts_with(kind));
    is_plain
        && !is_public
        && (6..=100).contains(&text.len())
        && (words.count() > 1 || lexical::is_compound(text) || text.starts_with("--"))
}

/// How code may spell a key: in snake case, and in camel case with a small and a capital first letter.
pub(super) fn spellings(key: &str) -> [String; 3] {
    let parts = lexical::parts(key);
    let capital = |part: &String| {
        let (first, rest) = part.split_at(part.ceil_char_boundary(1));
        first.to_uppercase() + rest
    };
    let camel = parts.iter().take(1).cloned().chain(parts.iter().skip(1).map(capital));
    [parts.join("_"), camel.collect(), parts.iter().map(capital).collect()]
}
