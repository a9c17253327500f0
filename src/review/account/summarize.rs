//! The optional step in which a model writes the review's opening.

use serde::{Deserialize, Serialize};

use crate::config::Summary;
use crate::domain::fate::Settled;
use crate::review::plan::Plan;
use crate::review::read::claim;
use crate::task::answer::{Answer, loose};
use crate::task::{Failure, Runner, Step, Task, prompts};

const MAX_LISTED: usize = 40;
const MAX_SUMMARY_CHARS: usize = 1_500;

#[derive(Serialize, Deserialize)]
struct Written {
    #[serde(default, deserialize_with = "loose")]
    summary: Option<String>,
}

impl Answer for Written {
    const KEY: &'static str = "summary";
}

pub async fn write(plan: &Plan, runner: &Runner, findings: &[Settled]) -> Result<Option<String>, Failure> {
    if plan.settings.summary != Summary::Model || plan.assignment.readings.is_empty() {
        return Ok(None);
    }
    let files: String = plan.change.files.iter().take(MAX_LISTED).map(|file| format!("{}\n", file.path)).collect();
    let open = findings.iter().filter(|finding| finding.open).map(|finding| &finding.candidate).take(MAX_LISTED);
    let open: String =
        open.map(|finding| format!("{} at {}: {}\n", finding.severity, finding.place(), finding.issue)).collect();
    let prompt = [
        plan.statement(),
        prompts::block("files", None, &files),
        prompts::block("findings", None, &open),
        plan.assignment.step_rules.get("summary").cloned().unwrap_or_default(),
        plan.language(),
    ];
    let written: Written = runner.run(&Task::numbered(Step::Summary, 1, plan.door().text(&prompt.concat()))).await?;
    Ok(written.summary.map(|summary| claim::tidy(&summary, MAX_SUMMARY_CHARS)))
}
