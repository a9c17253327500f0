//! The findings of a state that is not believed. They join a review only after its own are settled, so a forged one can
//! neither hide nor reword any, and a true one is not closed by the agents' silence.

use super::closing;
use crate::code::source::Code;
use crate::domain::fate::Settled;
use crate::review::history::{Tracked, state};
use crate::review::plan::Plan;
use crate::task::Runner;

/// Those that are not fixed, and not among the `settled` findings already.
pub async fn still_open(plan: &Plan, code: &Code, runner: &Runner, settled: &[Settled]) -> Vec<Tracked> {
    let Some(conversation) = &plan.history.conversation else { return Vec::new() };
    let mut heard = state::hearsay(&conversation.discussion, plan.instance());
    heard.iter_mut().for_each(|each| each.follow(code));
    heard.retain(|Tracked { finding: old, .. }| {
        !settled.iter().filter(|each| each.open).any(|Settled { candidate: new, .. }| {
            new.fingerprint == old.fingerprint || (&new.id, &new.file, new.line) == (&old.id, &old.file, old.line)
        })
    });
    let closed = closing::find(plan, code, runner, conversation, &mut heard).await;
    heard.retain(|each| !closed.contains_key(&each.finding.fingerprint));
    heard
}
