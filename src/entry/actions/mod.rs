//! The GitHub Action: an event and inputs in; a review, a summary and outputs out.

mod audit;
mod event;
mod pull;
mod runner;
mod when;
mod workspace;

use std::path::Path;

use anyhow::Result;

use self::runner::Outputs;
use self::workspace::Workspace;
use super::exit::Exit;
use crate::config::{self, Environment, Overrides, Settings};
use crate::domain::misuse::misuse;
use crate::domain::review::{Mode, Review, Status};
use crate::jobs::launch::{self, Launcher};
use crate::outside::ui::log;
use crate::report::{annotations, summary};
use crate::review::gather::{Forge, subject_of_today};

const FINDINGS_FILE: &str = "reviewer-findings.json";
const SARIF_FILE: &str = "reviewer.sarif";

/// What a step needs, whatever its command.
struct Step {
    launcher: Launcher,
    forge: Forge,
    workspace: Workspace,
}

/// How a command ended.
struct Ending {
    review: Review,
    settings: Settings,
    /// The ref that SARIF belongs to.
    git_ref: Option<String>,
    /// Whether the findings still have to be shown, because they are not on the pull request.
    needs_annotations: bool,
}

/// An error is reported as the runner shows it, with a `status` for later steps.
pub async fn run(environment: Environment, flags: &[(&str, String)]) -> Exit {
    try_to_run(&environment, flags).await.unwrap_or_else(|error| {
        let message = log::redact(&format!("{error:#}"));
        runner::command(&annotations::error(&message));
        let review = Review::without_findings(subject_of_today(Mode::Pr), Status::Failed, message);
        // The error above is the one to show, even if these files are what caused it.
        let _ = runner::summarize(&environment, &summary::render(&review));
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
    let mut overrides = Overrides::from_environment(environment)?;
    for key in config::keys() {
        overrides.set(
            &key.name,
            input(environment, &key.name).unwrap_or_default(),
            &format!("input `{}`", key.name),
        )?;
    }
    let launcher = Launcher::new(environment.clone(), overrides.with_flags(flags)?)?;
    let step =
        Step { forge: launcher.forge(launcher.github_token())?, workspace: Workspace::enter(environment)?, launcher };
    match input(environment, "command").map(str::to_lowercase).as_deref() {
        None | Some("review") => step.conclude(pull::review(&step).await?).await,
        Some("audit") => audit::run(&step).await,
        Some("prepare") => audit::prepare(&step).await,
        Some("work") => audit::work(&step).await,
        Some("finalize") => audit::finalize(&step).await,
        Some(other) => {
            misuse!("input `command`: `{other}` is not a command; use review, audit, prepare, work or finalize")
        }
    }
}

fn input<'a>(environment: &'a Environment, name: &str) -> Option<&'a str> {
    environment.get(&format!("INPUT_{}", name.to_uppercase()))
}

impl Step {
    async fn conclude(&self, Ending { mut review, settings, git_ref, needs_annotations }: Ending) -> Result<Exit> {
        let sarif_file = settings.sarif_file.as_deref().unwrap_or(SARIF_FILE);
        let sarif = launch::write_sarif(&review, &settings, Some(&self.workspace.own_path(sarif_file)?))?;
        if let Some((sarif, git_ref)) =
            sarif.as_ref().zip(git_ref.as_ref()).filter(|_| settings.upload_sarif && !settings.dry_run)
        {
            launch::upload_sarif(&self.forge, &mut review, git_ref, sarif).await;
        }
        crate::outside::file::replace_json(&self.workspace.own_path(FINDINGS_FILE)?, &review)?;
        for written in [Some(FINDINGS_FILE), Some(sarif_file), settings.work_dir.as_deref()].into_iter().flatten() {
            self.workspace.hand_over(Path::new(written));
        }
        if needs_annotations {
            annotations::render(&review, settings.min_severity).iter().for_each(|line| runner::command(line));
        }
        review.notes.iter().for_each(|note| log::say(note));
        let exit = Exit::of_review(&review, settings.fail_on.0);
        let verdict =
            format!("{}: {}", review.status.name(), review.reason.clone().unwrap_or_else(|| open_findings(&review)));
        if exit == Exit::Success {
            log::say(&verdict)
        } else {
            runner::command(&annotations::error(&log::redact(&verdict)))
        }

        let environment = &self.launcher.environment;
        runner::summarize(environment, &summary::render(&review))?;
        let sarif_file = sarif.map(|_| self.workspace.relative(sarif_file));
        Outputs { findings_file: Some(FINDINGS_FILE.into()), sarif_file, git_ref, ..Outputs::of(&review) }
            .write(environment)?;
        Ok(exit)
    }
}

fn open_findings(review: &Review) -> String {
    crate::domain::text::count(review.open().count(), "open finding")
}
