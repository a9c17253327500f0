//! What can happen at a request, for `GitHub::before` and `GitHub::after`.
//!
//! An effect that returns a response replaces GitHub's own.

use serde_json::json;
use wiremock::ResponseTemplate;

use super::State;
use crate::harness::git::Edit;
use crate::harness::job::Process;

pub trait Effect: FnOnce(&mut State) -> Option<ResponseTemplate> + Send + 'static {}

impl<F: FnOnce(&mut State) -> Option<ResponseTemplate> + Send + 'static> Effect for F {}

pub fn bad_gateway() -> impl Effect {
    respond(502, "Bad Gateway")
}

pub fn throttle() -> impl Effect {
    respond(403, "You have exceeded a secondary rate limit.")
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

fn respond(status: u16, message: &'static str) -> impl Effect {
    move |_: &mut State| {
        Some(ResponseTemplate::new(status).insert_header("retry-after", "0").set_body_json(json!({"message": message})))
    }
}
