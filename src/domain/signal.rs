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

impl Reaction {
    /// Those that say that a command has had its outcome.
    pub const ENDINGS: [Self; 2] = [Self::Done, Self::NotDone];

    /// The emoji's short name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Seen => "eyes",
            Self::Done => "+1",
            Self::NotDone => "confused",
        }
    }
}

impl CommitState {
    pub fn named(name: &str) -> Option<Self> {
        [Self::Pending, Self::Success, Self::Failure, Self::Error].into_iter().find(|state| state.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Success => "success",
            Self::Failure => "failure",
            Self::Error => "error",
        }
    }
}
