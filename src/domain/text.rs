//! Text as the product measures, cuts and identifies it.

use std::borrow::Cow;

use sha2::{Digest, Sha256};

/// A whole file or document as text, without its byte-order mark.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// One line as text. It is always UTF-8, or two bytes at its start could turn the rest into unreadable UTF-16.
pub fn decode_line(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode_with_bom_removal(bytes).0.into_owned()
}

/// The name of a file or a branch as text. A byte-order mark stays, since without it the name is another file's.
pub fn decode_name(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// Git's test, which no attribute or setting can sway.
pub fn is_binary(bytes: &[u8]) -> bool {
    bytes.iter().take(8000).any(|&byte| byte == 0)
}

/// The text with a line feed for every line end.
pub fn plain_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// At most `limit` characters, the last an ellipsis if any were cut.
pub fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    let mut starts = text.char_indices().map(|(index, _)| index).skip(limit.saturating_sub(1));
    match (starts.next(), starts.next()) {
        (Some(end), Some(_)) => format!("{}…", &text[..end]).into(),
        _ => text.into(),
    }
}

/// The text on one line, with single spaces between words.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The items of a list with commas. A comma inside braces separates nothing, since a glob may hold `{a,b}`.
pub fn split_commas(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0usize;
    let separates = move |c| {
        match c {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == ',' && depth == 0
    };
    list.split(separates).map(str::trim).filter(|item| !item.is_empty())
}

/// The name to offer for a word that is known to be wrong: the nearest, if most of it is the same.
pub fn nearest<'a>(word: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let (name, edits) = fewest_edits(word, names)?;
    (edits * 2 < name.len().max(word.len())).then_some(name)
}

/// The name that a word is one typo away from. Stricter than [`nearest`], for words that may be meant as they are.
pub fn mistyped<'a>(word: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let (name, edits) = fewest_edits(word, names)?;
    (edits == 1).then_some(name)
}

fn fewest_edits<'a>(word: &str, names: impl IntoIterator<Item = &'a str>) -> Option<(&'a str, usize)> {
    let word = word.to_lowercase();
    // A very long word is near no name, and would be slow to compare.
    let candidates = names.into_iter().filter(|name| word.len() <= name.len() * 2);
    candidates.map(|name| (name, strsim::osa_distance(&name.to_lowercase(), &word))).min_by_key(|&(_, edits)| edits)
}

/// `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Sixteen hex digits that identify a sequence of texts. Stored formats depend on this staying as it is.
pub fn digest<T: AsRef<str>>(parts: impl IntoIterator<Item = T>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.as_ref().len() as u64).to_le_bytes());
        hasher.update(part.as_ref());
    }
    let hash = hasher.finalize();
    format!("{:016x}", hash[..8].iter().fold(0u64, |number, &byte| number << 8 | u64::from(byte)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_document_may_be_utf16_and_only_a_name_keeps_its_mark() {
        assert_eq!(decode(b"\xff\xfeg\0o\0"), "go");
        assert_eq!(decode_line(b"\xff\xfe; run"), "\u{fffd}\u{fffd}; run");
        let marked = "\u{feff}a.rs";
        assert_eq!([decode, decode_line, decode_name].map(|read| read(marked.as_bytes())), ["a.rs", "a.rs", marked]);
    }

    #[test]
    fn commas_inside_braces_separate_nothing() {
        assert_eq!(Vec::from_iter(split_commas(" a/{b,{c,d}}, ,e}, f")), ["a/{b,{c,d}}", "e}", "f"]);
    }

    #[test]
    fn a_typo_is_nearer_than_a_name_that_is_worth_offering() {
        for (word, offered, typo) in [
            ("Sevreity", Some("severity"), Some("severity")),
            ("severe", Some("severity"), None),
            ("tags", Some("tags"), None),
            ("colour", None, None),
        ] {
            let names = ["tag", "tags", "severity"];
            assert_eq!((nearest(word, names), mistyped(word, names)), (offered, typo), "{word}");
        }
    }
}
