//! What one run leaves for the next, hidden in our latest review.

use super::reviewed::Reviewed;
use super::tracked::Tracked;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Memory {
    /// What the last complete run covered.
    pub reviewed: Option<Reviewed>,
    /// Open findings, advice, and dismissed findings; most severe first.
    pub findings: Vec<Tracked>,
    /// Whether any run has finished, with a model or without.
    pub finished_once: bool,
    /// How many reviews we have posted.
    pub reviews: u32,
    /// How many of them held inline comments.
    pub rounds: u32,
    /// US dollars, over all runs.
    pub spent: f64,
    /// Comments that were read and called for no reply.
    pub heard: Vec<u64>,
}
