//! Tells whoever commented `/review` that nothing came of it. Such a run is not among the pull request's checks.

use anyhow::Result;

use super::event::Event;
use super::step::{Ending, Step};
use crate::domain::marker::{self, Kind};
use crate::domain::review::Status;
use crate::domain::thread::Post;
use crate::domain::tree::MemoryTree;
use crate::outside::forge::Update;
use crate::outside::ui::log;
use crate::report::defuse;

const NOT_POSTED: &str = "**No review was posted.**";

/// A failure here is only logged, because the run's own is the one to report.
pub(super) async fn explain(step: &Step, ending: &Result<Ending>) {
    let text = match ending.as_ref().map(|ending| &ending.review) {
        Ok(review) if matches!(review.status, Status::Failed | Status::OverBudget) && review.url.is_none() => {
            let reason = log::redact(review.reason.as_deref().unwrap_or_default());
            format!("{NOT_POSTED} {}", defuse::line(&reason))
        }
        Ok(_) => return,
        // An error may quote an input that is one of the repository's secrets, which the runner masks only in its log.
        Err(_) => NOT_POSTED.into(),
    };
    if let Err(error) = answer(step, &text).await {
        tracing::warn!("the comment could not be answered: {error:#}");
    }
}

async fn answer(step: &Step, text: &str) -> Result<()> {
    let (environment, forge) = (&step.launcher.environment, &*step.forge);
    let Some(event) = Event::read(environment).ok().filter(Event::is_command) else { return Ok(()) };
    let settings = match step.settings.get() {
        Some(settings) => settings.clone(),
        None => step.launcher.overrides.settings(&MemoryTree::default())?,
    };
    if settings.dry_run {
        return Ok(());
    }
    let Ok((number, _)) = event.call(environment, forge).await? else { return Ok(()) };
    let pull = forge.pull(&event.repo, number).await?;
    let run = environment.get("GITHUB_RUN_ID").unwrap_or("0");
    // A re-run keeps its id, and finds its own answer.
    let is_this_answer = |post: &Post| marker::ours(post, Kind::Reply, settings.instance.name()) == Some(run);
    if forge.discussion(&pull).await?.comments.iter().any(is_this_answer) {
        return Ok(());
    }
    let log = format!("{}/actions/runs/{run}", forge.repo_url(&pull.repo));
    let marker = marker::write(Kind::Reply, settings.instance.name(), run);
    Ok(forge.update(&pull, &Update::Say(format!("{text} See [the job's log]({log}).\n\n{marker}"))).await?)
}
