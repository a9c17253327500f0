//! One step of a workflow, and the reports with which any of its commands ends.

use std::cell::OnceCell;

use anyhow::Result;

use super::runner::{self, Outputs};
use super::workspace::Workspace;
use crate::config::Settings;
use crate::domain::review::Review;
use crate::domain::text;
use crate::entry::exit::Exit;
use crate::jobs::launch::{self, Launcher};
use crate::outside::file;
use crate::outside::forge::Forge;
use crate::outside::ui::log;
use crate::report::{annotations, summary};

const FINDINGS_FILE: &str = "reviewer-findings.json";
const SARIF_FILE: &str = "reviewer.sarif";

/// What a step needs, whatever its command.
pub struct Step {
    pub launcher: Launcher,
    pub forge: Box<dyn Forge>,
    pub workspace: Workspace,
    /// With the repository's own, once those have been read.
    pub settings: OnceCell<Settings>,
}

/// How a command ended.
pub struct Ending {
    pub review: Review,
    pub settings: Settings,
    /// The ref that SARIF belongs to.
    pub git_ref: Option<String>,
    /// Whether the findings still have to be shown, because they are not on the pull request.
    pub needs_annotations: bool,
}

impl Step {
    pub async fn conclude(&self, Ending { mut review, settings, git_ref, needs_annotations }: Ending) -> Result<Exit> {
        let sarif_file = settings.sarif_file.as_deref().unwrap_or(SARIF_FILE);
        let sarif = launch::write_sarif(&review, &settings, Some(&self.workspace.own_path(sarif_file)?))?;
        let own_notes = review.notes.len();
        if settings.upload_sarif
            && !settings.dry_run
            && let (Some(sarif), Some(git_ref)) = (&sarif, &git_ref)
        {
            launch::upload_sarif(&*self.forge, &mut review, git_ref, sarif).await;
        }
        file::replace_json(&self.workspace.own_path(FINDINGS_FILE)?, &review)?;
        if needs_annotations {
            annotations::render(&review, settings.min_severity).iter().for_each(|line| runner::command(line));
        }
        let (notes, on_upload) = review.notes.split_at(own_notes);
        notes.iter().for_each(|note| log::say(note));
        on_upload.iter().for_each(|note| runner::command(&annotations::warning(&log::redact(note))));
        let exit = Exit::of_review(&review, settings.fail_on.0);
        let verdict = format!(
            "{}: {}",
            review.status.name(),
            review.reason.clone().unwrap_or_else(|| text::count(review.open().count(), "open finding"))
        );
        if exit == Exit::Success {
            log::say(&verdict)
        } else {
            runner::command(&annotations::error(&log::redact(&verdict)))
        }

        let environment = &self.launcher.environment;
        runner::summarize(environment, &summary::render(&review, Some(self.forge.profile())))?;
        let sarif_file = sarif.map(|_| self.workspace.relative(sarif_file));
        Outputs { findings_file: Some(FINDINGS_FILE.into()), sarif_file, git_ref, ..Outputs::of(&review) }
            .write(environment)?;
        Ok(exit)
    }
}
