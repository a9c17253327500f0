//! What a stretch of source code is, for a reader who sees it in colour.

use std::ops::Range;

use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Token {
    Comment,
    String,
    /// A number, or a word such as `true`.
    Constant,
    Keyword,
    Type,
    Function,
}

/// Ranges of bytes in ascending order, none of which overlap.
pub type Highlights = Vec<(Range<usize>, Token)>;

/// Takes a file's path and its text.
pub type Highlighter = fn(&str, &str) -> Highlights;
