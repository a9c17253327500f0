//! Why a job concerns a pull request.

use crate::domain::command::Command;

/// Of several, the one that comes first here serves the others too.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Occasion {
    FullRequest,
    /// A writer asked for a review.
    Request,
    /// It was opened or pushed to, so the settings decide whether to review.
    Activity,
    /// A writer asked something with `/review`.
    Question,
    /// A writer replied in a thread, or dismissed a finding.
    Reply,
    /// A writer asked for it, or got a command wrong.
    Help,
}

impl Occasion {
    pub fn of(command: Command) -> Self {
        match command {
            Command::Full | Command::Focus(_) => Self::FullRequest,
            Command::Review => Self::Request,
            Command::Ask(_) => Self::Question,
            Command::Dismiss(_) => Self::Reply,
            Command::Help | Command::EmptyFocus | Command::MistypedDismiss(_) => Self::Help,
        }
    }
}
