//! Decides what will be read and by whom, before anything is spent.

mod agents;
mod estimate;
mod files;
mod intro;
mod rule_set;
mod scope;
mod shards;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};

pub use self::estimate::Estimate;
pub use self::rule_set::load_rules;
pub use self::scope::{SetAside, is_lock_file};
pub use self::shards::{Shard, View, render, shard_limit};
use super::gather::{Conversation, Revision, Target};
use super::history::{Memory, Reviewed, Seen};
use crate::code::overlay::Overlay;
use crate::config::Settings;
use crate::domain::change::Change;
use crate::domain::coverage::{FileCoverage, FileState};
use crate::domain::finding::Finding;
use crate::domain::review::{AgentState, RuleNote, Subject};
use crate::domain::text;
use crate::outside::llm::Model;
use crate::rules::RuleSet;

/// All that the later stages need, apart from the code. Stored, it is the work directory's `plan.json`.
#[derive(Serialize, Deserialize)]
pub struct Plan {
    pub subject: Subject,
    pub settings: Settings,
    pub reach: Reach,
    /// The checkout that the change came from.
    pub root: Option<PathBuf>,
    /// With secrets masked, and without the files that were set aside.
    pub change: Arc<Change>,
    /// Each changed file, in the state that it has if every task finishes.
    pub files: Vec<FileCoverage>,
    pub views: Vec<View>,
    pub shards: Vec<Shard>,
    pub readings: Vec<Reading>,
    /// In reporting order, each with the state that it has if every task finishes.
    pub agents: Vec<(String, AgentState)>,
    pub rules: BTreeMap<String, PlannedRule>,
    /// The repository's rules for the triage and summary steps.
    pub step_rules: BTreeMap<String, String>,
    pub rule_files: BTreeSet<String>,
    /// What the built-in checks found.
    pub checks: Vec<Finding>,
    pub notes: Vec<String>,
    pub conversation: Option<Conversation>,
    /// What our latest review remembers.
    pub memory: Option<Memory>,
    /// The changed lines that an earlier run reviewed.
    pub seen: Seen,
    /// What to remember as reviewed if this run completes.
    pub reviewed: Option<Reviewed>,
}

/// How much a run does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reach {
    Review,
    /// There is no model.
    ChecksOnly,
    /// Someone replied in a thread. Code that is still unreviewed stays so.
    RepliesOnly,
}

/// One agent reading one shard.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Reading {
    pub agent: String,
    /// Counts this agent's readings from 1.
    pub number: usize,
    pub shard: usize,
    /// The agent's own part of the prompt.
    pub module: String,
    /// Set if the agent is one `.mdl` rule, which then names all its findings.
    pub rule: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PlannedRule {
    pub note: RuleNote,
    pub fixed_severity: bool,
    /// A breach is never mere advice.
    pub binding: bool,
}

impl Plan {
    /// Also gives the head as the model may see it. `model` is none if the answers will come from outside.
    pub fn of(target: Target, settings: Settings, reach: Reach, model: Option<&Model>) -> Result<(Self, Revision)> {
        let Target { subject, mut change, mut head, base, policy, repos, root, conversation, notes } = target;
        head.tree = Arc::new(Overlay::hiding(head.tree, &settings.exclude));
        let rules = load_rules(&*policy, &settings, repos)?;
        let mut plan = Self { root, notes, conversation, ..Self::empty(subject, settings, reach) };
        plan.adopt(&rules);
        let set_aside = SetAside::new(&plan.settings, &rules, &*policy, &*base);
        let scope = scope::decide(&mut change, &set_aside, &rules, &*head.tree);
        (plan.change, plan.files) = (Arc::new(change), scope.files);
        plan.recall(&rules, model);
        let read = files::read(&mut plan, &rules, &*head.tree, scope.secrets, shard_limit(model));
        if plan.reach == Reach::Review {
            agents::assign(&mut plan, &rules, &*head.tree, read, scope.groups, shard_limit(model));
        }
        Ok((plan, head))
    }

    /// A plan with nothing to read yet.
    pub fn empty(subject: Subject, settings: Settings, reach: Reach) -> Self {
        Self {
            subject: intro::masked(subject),
            settings,
            reach,
            root: None,
            change: Arc::default(),
            files: Vec::new(),
            views: Vec::new(),
            shards: Vec::new(),
            readings: Vec::new(),
            agents: Vec::new(),
            rules: BTreeMap::new(),
            step_rules: BTreeMap::new(),
            rule_files: BTreeSet::new(),
            checks: Vec::new(),
            notes: Vec::new(),
            conversation: None,
            memory: None,
            seen: Seen::default(),
            reviewed: None,
        }
    }

    pub fn instance(&self) -> &str {
        self.settings.instance.name()
    }

    pub fn is_reviewed(&self, path: &str) -> bool {
        self.files
            .binary_search_by(|file| file.path.as_str().cmp(path))
            .is_ok_and(|index| self.files[index].state.is_reviewed())
    }

    /// Whether any file is, or was, in reach of a rule.
    pub fn covers_a_file(&self) -> bool {
        self.files
            .iter()
            .any(|file| file.state.is_reviewed() || matches!(file.state, FileState::ChecksOnly | FileState::Incomplete))
    }

    /// Reads our latest review, to leave out what it already covered.
    fn recall(&mut self, rules: &RuleSet, model: Option<&Model>) {
        let Some(conversation) = &self.conversation else { return };
        match Memory::latest(&conversation.discussion, self.instance()) {
            Some((_, Ok(memory))) => self.memory = Some(memory),
            Some((_, Err(problem))) => {
                self.notes.push(format!("The last review's state {problem}, so all was reviewed again."))
            }
            None => {}
        }
        let (model, depth) = (model.map_or("", |model| &model.name), format!("{:?}", self.settings.depth));
        let basis = text::digest([&rules.digest(), model, &depth]);
        let files: Vec<_> = self.change.files.iter().filter(|file| self.is_reviewed(&file.path)).collect();
        let earlier = self.memory.as_ref().and_then(|memory| memory.reviewed.as_ref());
        let counts =
            |earlier: &&Reviewed| self.reach == Reach::RepliesOnly || (!self.settings.full && earlier.basis == basis);
        let seen = earlier.filter(counts).map(|earlier| earlier.seen_in(&files)).unwrap_or_default();
        self.reviewed = Some(Reviewed::of(&files, basis, &conversation.pull.head_sha));
        self.seen = seen;
    }
}
