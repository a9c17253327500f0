//! Every model call belongs to a task: a prompt with an id, whose answer is stored.

pub mod answer;
mod budget;
mod dialogue;
mod gate;
mod models;
mod probe;
pub mod prompts;
mod runner;
mod step;
mod store;
mod tools;

use std::sync::Arc;

pub use self::budget::{Cap, expected_tokens, worst_case};
pub use self::models::Models;
pub use self::runner::{Answerer, Record, Runner, Setup, Share};
pub use self::step::Step;
pub use self::store::Store;
pub use self::tools::Tools;
use crate::domain::text;

#[derive(Debug, Clone)]
pub struct Task {
    /// Such as `review.errors.1` or `verify.2`.
    pub id: String,
    pub step: Step,
    /// What several tasks read alike, and the host caches once. Empty if no other task shares it.
    pub shared: Arc<str>,
    pub own: String,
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

impl Task {
    /// The `number`th task of a step that follows the review, with a prompt of its own.
    pub fn numbered(step: Step, number: usize, own: String) -> Self {
        Self { id: format!("{}.{number}", step.name()), step, shared: "".into(), own }
    }

    /// The agent of a review task, or the step of another.
    fn worker(&self) -> &str {
        self.id.strip_prefix("review.").unwrap_or(&self.id).split('.').next().unwrap_or_default()
    }

    /// An answer counts only for the prompt that it was given to. The first hash covers our instructions too, and the
    /// second only what is particular to the task.
    fn hashes(&self) -> [String; 2] {
        [self.step.instructions(), self.step.name()].map(|step| text::digest([step, &self.shared, &self.own]))
    }
}
