//! How a model's host has done lately, so that each task need not pay to find out that it is down.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::record::Failure;

/// How often one request is repeated after a fault.
pub const RETRIES: usize = 4;

#[derive(Default)]
pub struct Health(Mutex<State>);

#[derive(Default)]
struct State {
    has_answered: bool,
    /// The failures that were billed since the last answer, over all tasks.
    losses: Vec<Failure>,
    /// Whether one task has used up its retries on them.
    is_down: bool,
    logged: Vec<Failure>,
}

impl Health {
    pub fn answered(&self) {
        let mut state = self.state();
        (state.has_answered, state.is_down) = (true, false);
        state.losses.clear();
    }

    pub fn has_answered(&self) -> bool {
        self.state().has_answered
    }

    /// A request failed, and counts toward the bill all the same. `is_last_try` is whether its task now gives up.
    pub fn lost(&self, failure: Failure, is_last_try: bool) {
        let mut state = self.state();
        state.losses.push(failure);
        state.is_down |= is_last_try;
    }

    /// Whether a billed failure is no longer worth repeating.
    pub fn is_down(&self) -> bool {
        self.state().is_down
    }

    /// Why a task that has another model should take that one. Many tasks that fail once each count too, since their
    /// retries together could leave the other model no budget.
    pub fn reason_to_avoid(&self) -> Option<Failure> {
        let state = self.state();
        state.losses.last().filter(|_| state.is_down || state.losses.len() > RETRIES).cloned()
    }

    /// True only the first time that a cause is asked about.
    pub fn is_news(&self, failure: &Failure) -> bool {
        let mut state = self.state();
        let is_news = !state.logged.iter().any(|logged| logged.has_same_cause(failure));
        state.logged.extend(is_news.then(|| failure.clone()));
        is_news
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
