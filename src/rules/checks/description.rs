//! How a built-in check presents itself and its findings.

use crate::domain::candidate::{Candidate, Verdict};
use crate::domain::severity::Severity;
use crate::domain::text;

const MAX_QUOTE_CHARS: usize = 200;

/// A check as `rules list` and `rules show` present it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Description {
    pub id: String,
    pub agent: String,
    pub title: String,
    pub severity: Severity,
    pub guidance: String,
    pub flag: Vec<String>,
    pub leave_alone: Vec<String>,
}

/// A line of the head with its number.
pub type Line<'a> = (u32, &'a str);

/// Places a built-in finding on a line whose secrets are already masked.
pub fn placed(finding: Candidate, (number, masked): Line) -> Candidate {
    let quote = text::shorten(masked.trim(), MAX_QUOTE_CHARS).into_owned();
    Candidate { line: Some(number), quote, verdict: Verdict::BuiltIn, ..finding }
}
