//! A prompt with an id.

use std::sync::Arc;

use super::step::Step;
use crate::domain::text;
use crate::door::Cleared;

#[derive(Debug, Clone)]
pub struct Task {
    /// Such as `review.errors.1` or `verify.2`.
    pub id: String,
    pub step: Step,
    /// What several tasks read alike, and the host caches once. Empty if no other task shares it.
    pub shared: Arc<Cleared>,
    pub own: Cleared,
}

impl Task {
    /// The `number`th task of a step that follows the review, with a prompt of its own.
    pub fn numbered(step: Step, number: usize, own: Cleared) -> Self {
        Self { id: format!("{}.{number}", step.name()), step, shared: Arc::default(), own }
    }

    /// The agent of a review task, or the step of another.
    pub(super) fn worker(&self) -> &str {
        self.id.strip_prefix("review.").unwrap_or(&self.id).split('.').next().unwrap_or_default()
    }

    /// Identifies the whole prompt. An answer counts only for the prompt that it was given to.
    pub(super) fn hash(&self) -> String {
        text::digest([self.step.instructions(), &self.shared, &self.own])
    }

    /// Identifies what is particular to the task, however a release words the step's instructions.
    pub(super) fn content_hash(&self) -> String {
        text::digest([self.step.name(), &self.shared, &self.own])
    }
}
