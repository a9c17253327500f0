//! One declaration of a file.

use crate::code::language::ItemKind;
use crate::domain::text;

const MAX_SIGNATURE_CHARS: usize = 200;

/// Lines count from 1, and spans are inclusive.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Item {
    pub kind: ItemKind,
    /// For an impl, the name of its type. Empty for an import.
    pub name: String,
    /// The declaration up to its body, on one line.
    pub signature: String,
    /// Where its comments and attributes start.
    pub first: u32,
    /// Where the declaration itself starts.
    pub header: u32,
    /// Where its body opens.
    pub body: u32,
    pub last: u32,
    /// The index of the item that holds this one.
    pub parent: Option<usize>,
}

/// A name or a signature as an item holds it.
pub(super) fn tidy(source: &str) -> String {
    // A constant's value may be long, and only its start is kept.
    let start = &source[..source.floor_char_boundary(8 * MAX_SIGNATURE_CHARS)];
    text::shorten(&text::one_line(start), MAX_SIGNATURE_CHARS).into_owned()
}
