//! A prompt with an id.

use std::sync::Arc;

use super::answer::{self, Answer};
use super::ids::ItemIds;
use super::step::Step;
use crate::domain::text;
use crate::door::Cleared;

/// A reply that holds this much of the start or the end of its prompt is an echo.
const ECHO_BYTES: usize = 200;

#[derive(Debug, Clone)]
pub struct Task {
    /// Such as `review.errors.1` or `verify.2`.
    pub id: String,
    pub step: Step,
    /// What several tasks read alike, and the host caches once. Empty if no other task shares it.
    pub shared: Arc<Cleared>,
    pub own: Cleared,
    /// How many bytes at the start of `own` only help with the task, and are no part of what identifies it.
    aid_bytes: usize,
    listing: Option<Listing>,
}

/// Ids depend on what other tasks list, so they are no part of what identifies this one.
#[derive(Debug, Clone)]
struct Listing {
    ids: ItemIds,
    /// The task's own text, with its items numbered from 1.
    by_position: Cleared,
}

impl Task {
    pub fn new(id: String, step: Step, shared: Arc<Cleared>, own: Cleared) -> Self {
        Self { id, step, shared, own, aid_bytes: 0, listing: None }
    }

    /// The `number`th task of a step that follows the review, with a prompt of its own.
    pub fn numbered(step: Step, number: usize, own: Cleared) -> Self {
        Self::new(format!("{}.{number}", step.name()), step, Arc::default(), own)
    }

    /// The same task, worded with these ids. Its text so far numbers the items from 1.
    pub(super) fn with_ids(self, ids: &ItemIds, own: Cleared) -> Self {
        Self { listing: Some(Listing { ids: ids.clone(), by_position: self.own }), own, ..self }
    }

    pub(super) fn ids(&self) -> Option<&ItemIds> {
        self.listing.as_ref().map(|listing| &listing.ids)
    }

    /// Puts something helpful ahead of the task's own text. An answer that was given without it still counts.
    pub fn with_aid(self, aid: &Cleared) -> Self {
        Self { own: Cleared::join([aid, &self.own]), aid_bytes: self.aid_bytes + aid.len(), ..self }
    }

    /// The error completes "That answer could not be used: ".
    pub(super) fn read<A: Answer>(&self, reply: &str) -> Result<A, String> {
        // A prompt may hold JSON that reads as an answer: ours as an example, or the change's as bait.
        let parts =
            [self.step.instructions(), &self.shared, &self.own].into_iter().filter(|part| part.len() >= ECHO_BYTES);
        let mut ends = parts.flat_map(|part| {
            [&part[..part.floor_char_boundary(ECHO_BYTES)], &part[part.ceil_char_boundary(part.len() - ECHO_BYTES)..]]
        });
        let after_reasoning = reply.rsplit("</think>").next().unwrap_or(reply);
        if ends.any(|end| after_reasoning.contains(end)) {
            return Err("it repeats the prompt".into());
        }
        answer::read(reply)
    }

    /// The agent of a review task, or the step of another.
    pub(super) fn worker(&self) -> &str {
        self.id.strip_prefix("review.").unwrap_or(&self.id).split('.').next().unwrap_or_default()
    }

    /// Identifies the whole prompt. An answer counts only for the prompt that it was given to.
    pub(super) fn hash(&self) -> String {
        text::digest([self.step.instructions(), &self.shared, self.identifying_text()])
    }

    /// Identifies what is particular to the task, however a release words the step's instructions.
    pub(super) fn content_hash(&self) -> String {
        text::digest([self.step.name(), &self.shared, self.identifying_text()])
    }

    fn identifying_text(&self) -> &str {
        self.listing.as_ref().map_or(&self.own[self.aid_bytes..], |listing| &listing.by_position)
    }
}
