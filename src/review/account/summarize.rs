//! The optional step in which a model writes the review's opening.

use serde::{Deserialize, Serialize};

use crate::code::source::Code;
use crate::config::Summary;
use crate::domain::fate::Settled;
use crate::review::plan::{Plan, overview};
use crate::review::read::claim;
use crate::task::answer::{self, Answer, loose};
use crate::task::{Failure, Runner, Step, Task, prompts};

const MAX_LISTED: usize = 40;
const MAX_STEPS: usize = 8;
const MAX_STEP_CHARS: usize = 300;
const MAX_SUMMARY_CHARS: usize = 1_500;

#[derive(Default, Serialize, Deserialize)]
pub struct Written {
    #[serde(default, deserialize_with = "loose")]
    pub summary: Option<String>,
    #[serde(default, deserialize_with = "steps")]
    pub walkthrough: Vec<String>,
}

impl Answer for Written {
    const KEY: &'static str = "summary";
}

pub async fn write(plan: &Plan, code: &Code, runner: &Runner, findings: &[Settled]) -> Result<Written, Failure> {
    if plan.settings.summary != Summary::Model || plan.assignment.readings.is_empty() {
        return Ok(Written::default());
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
    let change = plan.door().text(&overview(code, plan.frame(runner.model()).limit));
    let task = Task::numbered(Step::Summary, 1, plan.door().text(&prompt.concat())).with_aid(&change);
    let Written { summary, walkthrough } = runner.run(&task).await?;
    Ok(Written {
        summary: summary.map(|summary| claim::tidy(&summary, MAX_SUMMARY_CHARS)),
        walkthrough: walkthrough.iter().take(MAX_STEPS).map(|step| claim::tidy(step, MAX_STEP_CHARS)).collect(),
    })
}

/// A walkthrough that cannot be read does not cost the summary.
fn steps<'de, D: serde::Deserializer<'de>>(field: D) -> Result<Vec<String>, D::Error> {
    Ok(answer::each(field).unwrap_or_default())
}
