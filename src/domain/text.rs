//! Text as the product measures, cuts and identifies it.

use std::borrow::Cow;

use sha2::{Digest, Sha256};

/// Bytes as text, without a byte-order mark.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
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
