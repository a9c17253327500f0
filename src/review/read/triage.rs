//! The optional step in which a model picks the agents that a change needs.

use serde::{Deserialize, Serialize};

use crate::domain::text;
use crate::door::Cleared;
use crate::review::plan::{self, Plan, Reading, View};
use crate::rules::AGENTS;
use crate::task::answer::Answer;
use crate::task::{Failure, Runner, Step, Task};

const MAX_CODE_CHARS: usize = 40_000;

#[derive(Default, Serialize, Deserialize)]
pub struct Choice {
    #[serde(default)]
    agents: Vec<String>,
}

impl Answer for Choice {
    const KEY: &'static str = "agents";
}

pub async fn choose(plan: &Plan, runner: &Runner) -> Result<Choice, Failure> {
    let (assignment, door) = (&plan.assignment, plan.door());
    if !plan.settings.triage || assignment.readings.len() < 2 {
        return Ok(Choice::default());
    }
    // Every file gets its share, so that a large one cannot hide the others.
    let share = MAX_CODE_CHARS / assignment.views.len().max(1);
    let changed = |view: &View| {
        let lines: String = view.text.split_inclusive('\n').filter(|line| line.starts_with(['+', '-'])).collect();
        View::new(&door, &view.path, &view.heading, &text::shorten(&lines, share))
    };
    let views: Vec<View> = assignment.views.iter().map(changed).collect();
    let code = plan::render(&assignment.shards[0].intro, &views, &Cleared::default());
    let rules = door.text(&format!("\n{}", assignment.step_rules.get("triage").map_or("", String::as_str)));
    runner.run(&Task::numbered(Step::Triage, 1, Cleared::join([&code, &rules]))).await
}

impl Choice {
    /// A choice of no known agent decides nothing, and `errors` and the team's own agents always run.
    pub fn keeps(&self, reading: &Reading) -> bool {
        let chose = |agent: &str| self.agents.iter().any(|name| name.trim().eq_ignore_ascii_case(agent));
        !plan::is_specialist(&reading.agent) || chose(&reading.agent) || !AGENTS.into_iter().any(chose)
    }
}
