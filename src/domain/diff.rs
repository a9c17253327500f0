//! Hunks and their numbered lines.

use serde::{Deserialize, Serialize};

/// RIGHT counts lines in the head, LEFT in the base.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "UPPERCASE")]
pub enum Side {
    Left,
    #[default]
    Right,
}

/// Changed lines with up to three lines of context around them, as GitHub shows them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hunk {
    pub lines: Vec<DiffLine>,
}

/// An added line has only `new`, a removed line only `old`, and context has both.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DiffLine {
    pub old: Option<u32>,
    pub new: Option<u32>,
    /// Without its line ending.
    pub text: String,
}

impl DiffLine {
    /// Where a comment on this line sits. Context lines take none.
    pub fn anchor(&self) -> Option<(Side, u32)> {
        match (self.old, self.new) {
            (None, Some(new)) => Some((Side::Right, new)),
            (Some(old), None) => Some((Side::Left, old)),
            _ => None,
        }
    }
}

/// Joins ascending line numbers into inclusive ranges.
pub fn ranges(lines: impl IntoIterator<Item = u32>) -> Vec<(u32, u32)> {
    let mut ranges: Vec<(u32, u32)> = Vec::new();
    for line in lines {
        match ranges.last_mut() {
            Some((_, end)) if *end + 1 == line => *end = line,
            _ => ranges.push((line, line)),
        }
    }
    ranges
}

impl Side {
    /// Stored fingerprints and digests hold these words, so they never change.
    pub fn word(self) -> &'static str {
        match self {
            Self::Left => "Left",
            Self::Right => "Right",
        }
    }
}
