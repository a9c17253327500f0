//! The action, on GitHub, Gitea and Forgejo: an event and inputs in; a review, a summary and outputs out.

mod audit;
mod conclusion;
mod event;
mod pull;
mod remark;
mod runner;

use anyhow::Result;

use self::runner::Outputs;
use super::exit::Exit;
use super::job::Step;
use crate::config::{Environment, Overrides};
use crate::domain::misuse::misuse;
use crate::domain::review::{Mode, Review, Status};
use crate::jobs::launch::Launcher;
use crate::outside::ui::log;
use crate::report::{annotations, summary};
use crate::review::gather::subject_of_today;

/// An error is reported as the runner shows it, with a `status` for later steps.
pub async fn run(environment: Environment, flags: &[(&str, String)]) -> Exit {
    try_to_run(&environment, flags).await.unwrap_or_else(|error| {
        let message = log::redact(&format!("{error:#}"));
        runner::command(&annotations::error(&message));
        let review = Review::without_findings(subject_of_today(Mode::Pr), Status::Failed, message);
        // The error above is the one to show, even if these files are what caused it.
        let _ = runner::summarize(&environment, &summary::render(&review, None));
        let _ = Outputs::of(&review).write(&environment);
        Exit::of_error(&error)
    })
}

async fn try_to_run(environment: &Environment, flags: &[(&str, String)]) -> Result<Exit> {
    if environment.get("GITHUB_EVENT_NAME").is_none() {
        misuse!(
            "GITHUB_EVENT_NAME is not set, so this is no workflow run; see `reviewer --help` for the other commands"
        );
    }
    let overrides = Overrides::from_environment(environment)?.with_inputs(environment)?;
    let launcher = Launcher::new(environment.clone(), overrides.with_flags(flags)?)?;
    let site = launcher.site(None, None)?;
    let step = Step::begin(launcher, &site, "GITHUB_WORKSPACE")?;
    match environment.input("command").map(str::to_lowercase).as_deref() {
        None | Some("review") => conclusion::report(&step, pull::review(&step).await?).await,
        Some("audit") => audit::run(&step).await,
        Some("prepare") => audit::prepare(&step).await,
        Some("work") => audit::work(&step).await,
        Some("finalize") => audit::finalize(&step).await,
        Some(other) => {
            misuse!("input `command`: `{other}` is not a command; use review, audit, prepare, work or finalize")
        }
    }
}
