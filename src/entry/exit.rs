//! Exit codes.

use crate::domain::misuse::Misuse;
use crate::domain::review::{Review, Status};
use crate::domain::severity::Severity;
use crate::outside::{forge, git};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Success = 0,
    Incomplete = 1,
    OverBudget = 2,
    Findings = 3,
    Waiting = 4,
    Misuse = 64,
    Interrupted = 130,
}

impl Exit {
    pub fn of_review(review: &Review, fail_on: Option<Severity>) -> Self {
        match review.status {
            Status::Partial | Status::Failed => Self::Incomplete,
            Status::OverBudget => Self::OverBudget,
            _ if review.fails(fail_on) => Self::Findings,
            _ => Self::Success,
        }
    }

    pub fn of_error(error: &anyhow::Error) -> Self {
        let misused = error.is::<Misuse>()
            || error.downcast_ref().is_some_and(git::Error::is_usage)
            || matches!(error.downcast_ref(), Some(forge::Error::Misuse(_)));
        if misused { Self::Misuse } else { Self::Incomplete }
    }
}
