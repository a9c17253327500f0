//! The commands of an audit: `audit` in one job, or `prepare`, `work` and `finalize` over several.

use std::fmt::Display;
use std::path::Path;
use std::str::FromStr;

use anyhow::{Result, bail};

use super::conclusion;
use super::runner::Outputs;
use crate::config::Settings;
use crate::domain::misuse::{Misuse, misuse};
use crate::domain::review::{Review, Status};
use crate::domain::text;
use crate::entry::exit::Exit;
use crate::entry::job::{Ending, Step};
use crate::jobs::audit::{self, Answers, Audit, Request};
use crate::outside::git::Checkout;
use crate::outside::ui::log;
use crate::review::Judged;
use crate::review::work::WorkDir;
use crate::task::{Answerer, Waiting};

/// These run for the default branch, but workflows often check a pull request out in them.
const NEAR_PULL_REQUESTS: [&str; 3] = ["pull_request_target", "issue_comment", "workflow_run"];

pub(super) async fn run(step: &Step) -> Result<Exit> {
    let audit = start(step, Answers::Model)?;
    conclude(step, &audit, &audit.judge().await??).await
}

pub(super) async fn prepare(step: &Step) -> Result<Exit> {
    work_dir(step)?;
    advance(step, &start(step, Answers::Outside)?).await
}

pub(super) async fn work(step: &Step) -> Result<Exit> {
    let share = parsed(step, "shard")?;
    let audit =
        resume(step, |settings| Ok(Answerer::Model(Box::new(step.launcher.required_models(settings)?), share)))?;
    advance(step, &audit).await
}

pub(super) async fn finalize(step: &Step) -> Result<Exit> {
    let audit = resume(step, |_| Ok(Answerer::Outside(None)))?;
    match audit.judge().await? {
        Ok(judged) => conclude(step, &audit, &judged).await,
        Err(Waiting(tasks)) => {
            bail!("{} left to answer; first run `command: work` with no shard", text::count(tasks.len(), "task"))
        }
    }
}

fn start(step: &Step, answers: Answers) -> Result<Audit> {
    let request = Request {
        chunk: parsed(step, "chunk")?.unwrap_or(audit::DEFAULT_CHUNK).get(),
        max_groups: parsed(step, "max-groups")?.unwrap_or(audit::DEFAULT_MAX_GROUPS),
        ..Request::default()
    };
    Audit::start(&step.launcher, &trusted_checkout(step)?, &request, answers)
}

fn resume(step: &Step, answerer: impl FnOnce(&Settings) -> Result<Answerer>) -> Result<Audit> {
    let checkout = trusted_checkout(step)?;
    let (folder, plan) = WorkDir::resume(Path::new(work_dir(step)?), &step.launcher.overrides)?;
    let answerer = answerer(&plan.settings)?;
    Audit::resume(&step.launcher, &checkout, folder, plan, answerer)
}

/// Goes as far as the answers allow. The status is `waiting` while a later step has something to do.
async fn advance(step: &Step, audit: &Audit) -> Result<Exit> {
    let run = &audit.run;
    let waiting = match audit.judge().await? {
        Ok(judged) if matches!(judged.status(), Status::Skipped | Status::OverBudget) => {
            return conclude(step, audit, &judged).await;
        }
        Ok(_) => 0,
        Err(Waiting(tasks)) => tasks.len(),
    };
    if let Some(failure) = run.runner.failure() {
        bail!("not every task was answered: {failure}. Run this job again");
    }
    log::say(&format!("waiting: {} left to answer", text::count(waiting, "task")));
    let so_far = Review::without_findings(run.plan.subject.clone(), Status::Partial, "The audit is not finalized.");
    let so_far = Review { usage: run.runner.spent(), ..so_far };
    Outputs { status: "waiting", ..Outputs::of(&so_far) }.write(&step.launcher.environment)?;
    Ok(Exit::Success)
}

async fn conclude(step: &Step, audit: &Audit, judged: &Judged) -> Result<Exit> {
    let review = audit.conclude(judged)?;
    audit.run.work.store_review(&review)?;
    let git_ref = step.launcher.environment.get("GITHUB_REF").map(Into::into);
    conclusion::report(
        step,
        Ending { review, settings: audit.run.plan.settings.clone(), git_ref, needs_annotations: true },
    )
    .await
}

/// An audit takes its rules, its settings and its ledger from the checkout, so that must not be a pull request's.
fn trusted_checkout(step: &Step) -> Result<Checkout> {
    let variable = |name| step.launcher.environment.get(name).unwrap_or_default();
    let Some(checkout) = step.workspace.checkout() else {
        misuse!("an audit needs the repository; add actions/checkout with `fetch-depth: 0` before this step");
    };
    let event = variable("GITHUB_EVENT_NAME");
    let is_proposed = match NEAR_PULL_REQUESTS.contains(&event) {
        true => checkout.resolve("HEAD")? != variable("GITHUB_SHA"),
        false => event.starts_with("pull_request"),
    };
    if is_proposed {
        misuse!(
            "an audit of a pull request would let it choose its own rules; use `command: review`, which applies the \
             base's `.mdl` rules, and audit on `schedule` or `push`"
        );
    }
    Ok(checkout)
}

fn work_dir(step: &Step) -> Result<&str> {
    let missing =
        || Misuse("this command needs the input `work-dir`; name one folder in the workspace for all jobs".into());
    Ok(step.launcher.environment.input("work-dir").ok_or_else(missing)?)
}

fn parsed<T: FromStr<Err: Display>>(step: &Step, name: &str) -> Result<Option<T>> {
    let parse =
        |typed: &str| typed.parse().map_err(|error| Misuse(format!("input `{name}`: cannot use `{typed}`: {error}")));
    Ok(step.launcher.environment.input(name).map(parse).transpose()?)
}
