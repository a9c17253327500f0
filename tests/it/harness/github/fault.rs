//! What can happen at a request, for `GitHub::before` and `GitHub::after`.
//!
//! An effect that returns a response replaces GitHub's own.

use serde_json::json;
use wiremock::ResponseTemplate;

use super::dialect::Forge;
use super::{State, views};
use crate::harness::git::Edit;
use crate::harness::job::Process;

pub trait Effect: FnOnce(&mut State) -> Option<ResponseTemplate> + Send + 'static {}

impl<F: FnOnce(&mut State) -> Option<ResponseTemplate> + Send + 'static> Effect for F {}

pub fn bad_gateway() -> impl Effect {
    respond(502, "Bad Gateway")
}

pub fn throttle() -> impl Effect {
    |state: &mut State| {
        let status = if state.forge == Forge::GitHub { 403 } else { 429 };
        respond(status, "You have exceeded a secondary rate limit.")(state)
    }
}

pub fn kill(process: Process) -> impl Effect {
    move |_: &mut State| {
        process.kill();
        Some(ResponseTemplate::new(502))
    }
}

pub fn push(edits: Vec<Edit>) -> impl Effect {
    move |state: &mut State| {
        state.pull.push(&edits);
        None
    }
}

/// For `after`: the write broke off, and only the first `kept` threads exist.
pub fn break_off(kept: usize, then: impl Effect) -> impl Effect {
    move |state: &mut State| {
        state.talk.threads.truncate(kept);
        then(state)
    }
}

pub fn refuse_anchor() -> impl Effect {
    respond(422, "Line could not be resolved")
}

/// Answers later with the pull request as it is now, like a replica that trails.
pub fn stale_pull(state: &State) -> impl Effect + use<> {
    let view = views::pull(state);
    move |_: &mut State| Some(ResponseTemplate::new(200).set_body_json(view))
}

fn respond(status: u16, message: &'static str) -> impl Effect {
    move |_: &mut State| {
        Some(ResponseTemplate::new(status).insert_header("retry-after", "0").set_body_json(json!({"message": message})))
    }
}
