//! The optional step in which a model picks the agents that a change needs.

use serde::{Deserialize, Serialize};

use crate::domain::text;
use crate::review::plan::{self, Plan, Reading};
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
    let Some(shard) = plan.shards.first().filter(|_| plan.settings.triage && plan.readings.len() > 1) else {
        return Ok(Choice::default());
    };
    // Every file gets its share, so that a large one cannot hide the others.
    let share = MAX_CODE_CHARS / plan.views.len().max(1);
    let changed = |view: &plan::View| {
        let lines: String = view.text.split_inclusive('\n').filter(|line| line.starts_with(['+', '-'])).collect();
        plan::View { text: text::shorten(&lines, share).into(), ..view.clone() }
    };
    let code = plan::render(&shard.intro, &plan.views.iter().map(changed).collect::<Vec<_>>(), "");
    let rules = plan.step_rules.get("triage").map_or("", String::as_str);
    runner.run(&Task::numbered(Step::Triage, 1, format!("{code}\n{rules}"))).await
}

impl Choice {
    /// A choice of no known agent decides nothing, and `errors` and the team's own agents always run.
    pub fn keeps(&self, reading: &Reading) -> bool {
        let chose = |agent: &str| self.agents.iter().any(|name| name.trim().eq_ignore_ascii_case(agent));
        let optional = AGENTS[1..].contains(&reading.agent.as_str());
        !optional || chose(&reading.agent) || !AGENTS.into_iter().any(chose)
    }
}
