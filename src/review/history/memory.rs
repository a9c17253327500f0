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
    /// US dollars, over all runs. Of one that is under way or was killed, what it might have spent.
    pub spent: f64,
    /// The part of `spent` that stands for runs which did not finish, or have not yet.
    pub held: f64,
    /// Comments that were taken in, and call for nothing more.
    pub heard: Vec<u64>,
}

impl Memory {
    /// Counts `dollars` for a run, in place of the `advance` that it recorded before. The others' share never falls
    /// below `earlier`, what they had spent when it began, even if the advance was lost with a review.
    pub fn charge(&mut self, dollars: f64, advance: f64, earlier: f64) {
        self.spent = (self.spent - advance).max(earlier) + dollars;
        self.held = (self.held - advance).max(0.0);
    }

    /// Adds what a run may spend, or might have spent.
    pub fn hold(&mut self, dollars: f64) {
        self.spent += dollars;
        self.held += dollars;
    }
}
