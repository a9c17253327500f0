//! How a task went.

use crate::domain::usage::Usage;

/// What one task took.
#[derive(Debug, Clone, Default)]
pub struct Record {
    /// The agent of a review task, or the step of another.
    pub worker: String,
    pub usage: Usage,
    pub tool_calls: usize,
    pub answer_bytes: usize,
    pub failure: Option<Failure>,
    /// The fallback model, if it gave the answer.
    pub fallback: Option<String>,
}

/// Why a task has no answer.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    #[error("it waits for an answer")]
    Waiting,
    #[error("the prompt is too long for the model; set context-window to the model's real limit")]
    TooLong,
    #[error("the budget ran out; raise max-total-tokens or max-cost")]
    OutOfBudget,
    #[error("the deadline passed; raise deadline")]
    PastDeadline,
    #[error("{0}")]
    Misconfigured(String),
    #[error("{0}")]
    Other(String),
}
