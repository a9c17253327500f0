//! What shows that we are at work, without notifying anyone: reactions and the commit status.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reaction {
    Seen,
    Done,
    /// It was refused, or failed.
    NotDone,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CommitStatus {
    /// The name by which branch protection requires it.
    pub name: String,
    pub state: CommitState,
    /// A few words of our own.
    pub description: String,
    pub link: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CommitState {
    Pending,
    Success,
    /// A finding at or above `fail-on` is open.
    Failure,
    /// The review did not finish.
    Error,
}
