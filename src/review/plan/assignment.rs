//! Who reads what: the views, the shards that group them, and a reading for each agent and shard.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::shards::{self, Shard, View};
use crate::domain::review::AgentState;
use crate::door::{Cleared, Door};
use crate::rules::AGENTS;
use crate::rules::{Group, RuleSet};
use crate::task::prompts;

/// The agent that always reads, and reads first. When the depth is `quick`, it reads alone.
pub const FIRST_READER: &str = "errors";

#[derive(Default)]
pub struct Assignment {
    pub views: Vec<View>,
    pub shards: Vec<Shard>,
    pub readings: Vec<Reading>,
    /// In reporting order, each with the state that it has if it reads nothing.
    pub agents: Vec<(String, AgentState)>,
    /// The repository's rules for the triage and summary steps.
    pub step_rules: BTreeMap<String, String>,
    pub rule_files: BTreeSet<String>,
    pub notes: Vec<String>,
}

/// One agent reading one shard.
#[derive(Debug, Clone)]
pub struct Reading {
    pub agent: String,
    /// Counts this agent's readings from 1.
    pub number: usize,
    pub shard: usize,
    /// The agent's own part of the prompt.
    pub rules_text: Cleared,
    /// Set if the agent is one `.mdl` rule, which then names all its findings.
    pub rule: Option<String>,
    /// Whether it is in the second wave, which is told what the first reader found.
    pub follows: bool,
}

/// What all prompts of one plan have in common.
pub struct Frame {
    pub door: Door,
    /// What the change says of itself.
    pub statement: String,
    /// The request for a language, or nothing.
    pub language: String,
    /// How many bytes of code one prompt may hold.
    pub limit: usize,
}

/// Whether an agent is one of the six that follow the first reader. A change can do without any of them.
pub fn is_specialist(agent: &str) -> bool {
    agent != FIRST_READER && AGENTS.contains(&agent)
}

impl Reading {
    /// `number` is its own, or that of one of its parts.
    pub fn task_id(&self, number: usize) -> String {
        format!("review.{}.{number}", self.agent)
    }

    pub fn is_first_reader(&self) -> bool {
        self.agent == FIRST_READER && self.rule.is_none()
    }
}

impl Assignment {
    /// Gives the indexes of its parts: several if it outgrows a shard.
    pub fn add_view(&mut self, frame: &Frame, view: View) -> Range<usize> {
        self.add_view_within(frame.limit, view)
    }

    pub(super) fn add_view_within(&mut self, limit: usize, view: View) -> Range<usize> {
        let first = self.views.len();
        self.views.extend(view.into_parts(limit));
        first..self.views.len()
    }

    /// Holds one `.mdl` rule against some views, in as many prompts as they need.
    pub fn add_group(&mut self, frame: &Frame, rules: &RuleSet, group: &Group, views: &[usize]) {
        let paths: Vec<&str> = group.files.iter().map(String::as_str).collect();
        let Some(rules_text) = rules.rules_text(&group.agent, &paths) else { return };
        self.rule_files.extend(rules.rule(&group.rule).and_then(|rule| rule.source.clone()));
        let ranges = shards::balanced(&self.sizes(views), frame.limit);
        if group.is_whole && ranges.len() > 1 {
            let rule = &group.rule;
            self.notes.push(format!(
                "The files of `{rule}` belong together, but do not fit one prompt, so it saw them in parts."
            ));
        }
        for range in ranges {
            let intro = frame.door.text(&frame.statement);
            self.shards.push(Shard { intro, views: views[range].into(), context: Cleared::default() });
            let rules_text = prompts::fill("rule", &[("rule", &rules_text)]);
            self.add_reading(frame, &group.agent, self.shards.len() - 1, &rules_text, Some(group.rule.clone()));
        }
    }

    pub(super) fn add_reading(
        &mut self,
        frame: &Frame,
        agent: &str,
        shard: usize,
        rules_text: &str,
        rule: Option<String>,
    ) {
        let number = self.readings.iter().rfind(|reading| reading.agent == agent).map_or(1, |last| last.number + 1);
        let rules_text = frame.door.text(&format!("{rules_text}{}", frame.language));
        let follows = is_specialist(agent) && rule.is_none();
        self.readings.push(Reading { agent: agent.into(), number, shard, rules_text, rule, follows });
        if self.agents.iter().all(|(name, _)| name != agent) {
            self.agents.push((agent.into(), AgentState::NotNeeded));
        }
    }

    pub fn views_in(&self, shard: usize) -> impl Iterator<Item = &View> {
        self.shards[shard].views.iter().map(|&view| &self.views[view])
    }

    /// The files that a shard shows, in order.
    pub fn paths_in(&self, shard: usize) -> Vec<&str> {
        let mut paths: Vec<&str> = self.views_in(shard).map(|view| view.path.as_str()).collect();
        paths.dedup();
        paths
    }

    pub(super) fn sizes(&self, views: &[usize]) -> Vec<usize> {
        views.iter().map(|&view| self.views[view].bytes()).collect()
    }
}
