//! The `review` command: from an event to a published review.

use anyhow::Result;

use super::event::Event;
use super::remark;
use crate::config::ForgeName;
use crate::domain::misuse::misuse;
use crate::domain::review::Mode;
use crate::entry::job::{Ending, Step, Visit};
use crate::review::gather::subject_of_today;

pub(super) async fn review(step: &Step) -> Result<Ending> {
    let (environment, forge) = (&step.launcher.environment, &*step.forge);
    let event = &Event::read(environment)?;
    if !forge.has_token() {
        let name = forge.profile().name;
        misuse!("there is no {name} token; leave the input `github-token` at its default, or give it one");
    }
    let call =
        if event.is_remark() { remark::call(event, step).await? } else { event.call(environment, forge).await? };
    let call = match call {
        Ok(call) => call,
        Err(reason) => return step.skipped(subject_of_today(Mode::Pr), reason),
    };
    // Gitea's pages count each repository's runs by themselves.
    let run = if step.forge_name == ForgeName::Gitea { "GITHUB_RUN_NUMBER" } else { "GITHUB_RUN_ID" };
    let log = format!("{}/actions/runs/{}", forge.repo_url(&event.repo), environment.get(run).unwrap_or("0"));
    let pull = event.pull(forge, call.number).await;
    let mut visit = Visit::new(step, (&event.repo, call.number), &[call.occasion], &call.asked, log);
    visit.previous_head = event.previous_head();
    visit.lacks_secrets = event.lacks_secrets(pull.as_ref().is_ok_and(|pull| pull.from_fork), environment);
    visit.pay(pull).await
}
