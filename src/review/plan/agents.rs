//! Shares the change out: files into shards, and shards among agents.

use super::files::Read;
use super::shards::{self, Shard, View};
use super::{Plan, Reading};
use crate::code::context::{self, Moves, Source};
use crate::config::Depth;
use crate::domain::review::AgentState;
use crate::domain::text;
use crate::domain::tree::Tree;
use crate::rules::checks::secrets;
use crate::rules::{self, Group, RuleSet};
use crate::task::prompts;

const ARCHITECTURE: &str = "architecture";
/// The agent that reads alone when the depth is `quick`.
const GENERALIST: &str = "errors";
const FILES_A_GROUP: usize = 15;
const MIN_CONTEXT_BYTES: usize = 12 * 1024;
const MAX_CONTEXT_BYTES: usize = 48 * 1024;

pub(super) fn assign(plan: &mut Plan, rules: &RuleSet, head: &dyn Tree, read: Read, groups: Vec<Group>, limit: usize) {
    let covered: Vec<String> =
        plan.files.iter().filter(|file| file.state.is_reviewed()).map(|file| file.path.clone()).collect();
    let covered: Vec<&str> = covered.iter().map(String::as_str).collect();
    for agent in rules.agents() {
        let reaching = rules.reaching(&agent, &covered);
        plan.rule_files.extend(reaching.iter().filter_map(|rule| rule.source.clone()));
        plan.agents.push((agent, if reaching.is_empty() { AgentState::NotApplicable } else { AgentState::NotNeeded }));
    }
    for step in ["triage", "summary"] {
        plan.step_rules.extend(rules.rules_text(step, &covered).map(|module| (step.into(), module)));
    }
    add_shards(plan, rules, head, &read, limit);
    for shard in 0..plan.shards.len() {
        let agents = rules.agents().into_iter();
        match plan.settings.depth {
            Depth::Quick => add_quick_reading(plan, rules, shard),
            Depth::Full if plan.shards.len() == 1 => agents.for_each(|agent| add_reading(plan, rules, &agent, shard)),
            Depth::Full => {
                agents.filter(|agent| agent != ARCHITECTURE).for_each(|agent| add_reading(plan, rules, &agent, shard))
            }
        }
    }
    if plan.settings.depth == Depth::Full && plan.shards.len() > 1 {
        add_architecture(plan, rules, &read, limit);
    }
    for group in rules::split_groups(groups, FILES_A_GROUP, 0) {
        let files = read.files.iter().filter(|file| group.files.contains(&file.path));
        plan.add_group(rules, &group, &files.flat_map(|file| file.views.clone()).collect::<Vec<_>>(), limit);
    }
}

impl Plan {
    /// Holds one `.mdl` rule against some views, in as many prompts as they need.
    pub fn add_group(&mut self, rules: &RuleSet, group: &Group, views: &[usize], limit: usize) {
        let paths: Vec<&str> = group.files.iter().map(String::as_str).collect();
        let Some(module) = rules.rules_text(&group.agent, &paths) else { return };
        self.rule_files.extend(rules.rule(&group.rule).and_then(|rule| rule.source.clone()));
        let ranges = shards::balanced(&self.sizes(views), limit);
        if group.is_whole && ranges.len() > 1 {
            let rule = &group.rule;
            self.notes.push(format!(
                "The files of `{rule}` belong together, but do not fit one prompt, so it saw them in parts."
            ));
        }
        for range in ranges {
            self.shards.push(Shard { intro: self.statement(), views: views[range].into(), context: String::new() });
            let module = prompts::fill("rule", &[("rule", &module)]);
            self.add(&group.agent, self.shards.len() - 1, module, Some(group.rule.clone()));
        }
    }

    /// The files that a shard shows, in order.
    pub fn paths_in(&self, shard: usize) -> Vec<&str> {
        let mut paths: Vec<&str> =
            self.shards[shard].views.iter().map(|&view| self.views[view].path.as_str()).collect();
        paths.dedup();
        paths
    }

    fn add(&mut self, agent: &str, shard: usize, module: String, rule: Option<String>) {
        let number = self.readings.iter().rfind(|reading| reading.agent == agent).map_or(1, |last| last.number + 1);
        let module = module + &prompts::language(self.settings.language.as_deref());
        self.readings.push(Reading { agent: agent.into(), number, shard, module, rule });
        match self.agents.iter_mut().find(|(name, _)| name == agent) {
            Some((_, state)) => *state = AgentState::Finished,
            None => self.agents.push((agent.into(), AgentState::Finished)),
        }
    }

    fn sizes(&self, views: &[usize]) -> Vec<usize> {
        views.iter().map(|&view| self.views[view].bytes()).collect()
    }
}

/// Files stay in path order, which keeps those of one folder together.
fn add_shards(plan: &mut Plan, rules: &RuleSet, head: &dyn Tree, read: &Read, limit: usize) {
    let covered = read.files.iter().enumerate().filter(|(_, file)| rules.covers(&file.path));
    let (owners, views): (Vec<usize>, Vec<usize>) =
        covered.flat_map(|(owner, file)| file.views.clone().map(move |view| (owner, view))).unzip();
    let sizes = plan.sizes(&views);
    let ranges = shards::balanced(&sizes, limit);
    let batches = ranges.iter().map(|range| {
        let budget = (sizes[range.clone()].iter().sum::<usize>() / 2).clamp(MIN_CONTEXT_BYTES, MAX_CONTEXT_BYTES);
        (&read.symbols[owners[range.start]..=owners[range.end - 1]], budget.min(limit / 4))
    });
    let contexts = context::related(&batches.collect::<Vec<_>>(), head);
    let mut left_out = std::collections::BTreeSet::new();
    for (range, context) in ranges.into_iter().zip(contexts) {
        let paths: Vec<&str> = views[range.clone()].iter().map(|&view| plan.views[view].path.as_str()).collect();
        let intro = plan.intro(&paths, &context::toolchain(head, &paths), &read.earlier);
        left_out.extend(rules.left_out(&paths).iter().filter_map(|rule| rule.source.as_deref()));
        plan.shards.push(Shard { intro, views: views[range].into(), context: secrets::mask(&context).into_owned() });
    }
    if !left_out.is_empty() {
        plan.notes.push(format!(
            "These instruction files did not fit the prompt: `{}`.",
            Vec::from_iter(left_out).join("`, `")
        ));
    }
}

fn add_reading(plan: &mut Plan, rules: &RuleSet, agent: &str, shard: usize) {
    if let Some(module) = rules.rules_text(agent, &plan.paths_in(shard)) {
        plan.add(agent, shard, frame(agent, &brief(agent), &module), None);
    }
}

/// One agent holds its own rules and, of the others', those that bind the team.
fn add_quick_reading(plan: &mut Plan, rules: &RuleSet, shard: usize) {
    let paths = plan.paths_in(shard);
    let mut module = rules.rules_text(GENERALIST, &paths).unwrap_or_default();
    for agent in rules.agents().iter().filter(|agent| *agent != GENERALIST) {
        if rules.reaching(agent, &paths).iter().any(|rule| rule.binding) {
            module += &rules.rules_text(agent, &paths).unwrap_or_default();
        }
    }
    let brief = format!("{}\n\n{}", brief(GENERALIST), brief("quick"));
    plan.add(GENERALIST, shard, frame(GENERALIST, &brief, &module), None);
}

/// The whole change in one prompt: as a bare diff, or as outlines if that does not fit.
fn add_architecture(plan: &mut Plan, rules: &RuleSet, read: &Read, limit: usize) {
    let change = plan.change.clone();
    let files: Vec<_> = read.files.iter().filter_map(|file| Some((file, change.file(&file.path)?))).collect();
    let moves = Moves::find(&change);
    let diff = |file| context::view(&Source { file, text: None, items: None }, &moves, &|_, _| true);
    let diff_bytes: usize = files.iter().flat_map(|(_, file)| file.lines()).map(|line| line.text.len() + 6).sum();
    let first = plan.views.len();
    for &(read, file) in &files {
        let text =
            if diff_bytes <= limit { diff(file) } else { text::shorten(&read.outline, limit / files.len()).into() };
        plan.views.push(View::of(file, text));
    }
    let paths: Vec<&str> = files.iter().map(|(_, file)| file.path.as_str()).collect();
    let intro = plan.intro(&paths, "", &read.earlier);
    plan.shards.push(Shard { intro, views: (first..plan.views.len()).collect(), context: String::new() });
    add_reading(plan, rules, ARCHITECTURE, plan.shards.len() - 1);
}

fn brief(agent: &str) -> String {
    prompts::find(&format!("agents/{agent}.md")).map_or_else(|| prompts::fill("agents/own", &[]), Into::into)
}

fn frame(agent: &str, brief: &str, rules: &str) -> String {
    prompts::fill("module", &[("agent", agent), ("brief", brief), ("rules", rules.trim_end())])
}
