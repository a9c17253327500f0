//! How any of the action's commands ends: files, the log, annotations, the summary and the outputs.

use anyhow::Result;

use super::runner::{self, Outputs};
use crate::domain::text;
use crate::entry::exit::Exit;
use crate::entry::job::{Ending, FINDINGS_FILE, SARIF_FILE, Step};
use crate::outside::ui::log;
use crate::report::{annotations, summary};

pub async fn report(step: &Step, mut ending: Ending) -> Result<Exit> {
    let own_notes = ending.review.notes.len();
    let has_sarif = step.leave_files(&mut ending).await?;
    let Ending { review, settings, git_ref, needs_annotations } = ending;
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

    let environment = &step.launcher.environment;
    runner::summarize(environment, &summary::render(&review, Some(step.forge.profile())))?;
    let sarif_file = has_sarif.then(|| step.workspace.relative(settings.sarif_file.as_deref().unwrap_or(SARIF_FILE)));
    Outputs { findings_file: Some(FINDINGS_FILE.into()), sarif_file, git_ref, ..Outputs::of(&review) }
        .write(environment)?;
    Ok(exit)
}
