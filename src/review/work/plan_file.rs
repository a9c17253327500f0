//! `plan.json`, format 1.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::config::Settings;
use crate::domain::change::{Change, Content, FileChange, FileStatus};
use crate::domain::coverage::{FileCoverage, FileState};
use crate::domain::diff::{DiffLine, Hunk, Side};
use crate::domain::finding::Finding;
use crate::domain::pull::{PullRequest, RepoName};
use crate::domain::review::{AgentState, RuleNote, Subject};
use crate::domain::thread::{Conversation, Discussion, Post, Thread};
use crate::domain::tree::MemoryTree;
use crate::door::Door;
use crate::review::history::state::StoredReviewed;
use crate::review::history::{History, Precedent, Seen};
use crate::review::plan::rule_set::PlannedRule;
use crate::review::plan::{Assignment, Plan, Reach, Reading, Shard, View};
use crate::review::stored::{Form, StoredFinding, as_it_is, form};

pub const FORMAT: u64 = 1;
/// What stands above a shard's context if that has no heading of its own.
const IMPLIED_HEADING: &str = "# Related code\n\nFound by name, at the head commit, and not part of the change. \
    Some of it may be beside the point, and other callers may exist.\n\n";

#[derive(Serialize, Deserialize)]
pub struct PlanFile<T = StoredPlan> {
    pub format: u64,
    pub plan: T,
}

#[derive(Serialize, Deserialize)]
pub struct StoredPlan {
    subject: Subject,
    #[serde(default)]
    intent: String,
    pub settings: Settings,
    reach: Reach,
    root: Option<PathBuf>,
    change: StoredChange,
    /// A file that is due a reading is stored as `reviewed`.
    files: Vec<FileCoverage>,
    views: Vec<StoredView>,
    shards: Vec<StoredShard>,
    readings: Vec<StoredReading>,
    agents: Vec<(String, AgentState)>,
    rules: BTreeMap<String, StoredRule>,
    #[serde(default)]
    switched_off: BTreeSet<String>,
    step_rules: BTreeMap<String, String>,
    rule_files: BTreeSet<String>,
    checks: Vec<StoredFinding>,
    #[serde(default)]
    linted: BTreeSet<String>,
    #[serde(default)]
    linters: BTreeSet<String>,
    notes: Vec<String>,
    conversation: Option<StoredConversation>,
    seen: BTreeMap<String, BTreeSet<(Side, u32)>>,
    reviewed: Option<StoredReviewed>,
    #[serde(default)]
    precedents: Vec<StoredPrecedent>,
}

#[derive(Serialize, Deserialize)]
struct StoredView {
    path: String,
    heading: String,
    text: String,
}

#[derive(Serialize, Deserialize)]
struct StoredShard {
    intro: String,
    views: Vec<usize>,
    context: String,
    #[serde(default)]
    has_heading: bool,
}

#[derive(Serialize, Deserialize)]
struct StoredReading {
    agent: String,
    number: usize,
    shard: usize,
    module: String,
    rule: Option<String>,
    #[serde(default)]
    follows: bool,
}

as_it_is!(FileStatus, Content, RuleNote);
form! { StoredRule for PlannedRule { note: RuleNote, fixed_severity: bool, binding: bool } }
form! { StoredChange for Change { files: Vec<StoredFile> } }
form! {
    StoredFile for FileChange {
        path: String, old_path: Option<String>, status: FileStatus, content: Content, hunks: Vec<StoredHunk>,
    }
}
form! { StoredHunk for Hunk { lines: Vec<StoredLine> } }
form! { StoredLine for DiffLine { old: Option<u32>, new: Option<u32>, text: String } }
form! {
    StoredConversation for Conversation {
        pull: StoredPull, discussion: Box<StoredDiscussion>, writers: BTreeSet<String>,
    }
}
form! {
    StoredPull for PullRequest {
        repo: StoredRepo, number: u64, url: String, title: String, description: String, author: String,
        labels: Vec<String>, open: bool, draft: bool, from_fork: bool,
        base_branch: String, head_branch: String, head_sha: String,
    } => { recorded_base: String::new(), updated: None }
}
form! { StoredRepo for RepoName { owner: String, name: String } }
form! {
    StoredDiscussion for Discussion {
        viewer: String, threads: Vec<StoredThread>, reviews: Vec<StoredPost>, comments: Vec<StoredPost>,
        #[serde(default)] is_forgeable: bool,
    } => { has_draft: false }
}
form! {
    StoredThread for Thread {
        #[serde(rename = "node_id")] id: String,
        path: String, line: Option<u32>, original_line: Option<u32>, side: Side, hunk: String,
        resolved: bool, can_resolve: bool, opening: StoredPost, replies: Vec<StoredPost>,
    }
}
form! { StoredPost for Post { id: u64, url: String, author: String, by_bot: bool, by_viewer: bool, body: String } }
form! { StoredPrecedent for Precedent { url: String, path: String, hunk: String, comment: String, reason: String } }

impl StoredPlan {
    pub fn of(plan: &Plan) -> Self {
        let Plan { assignment, history, .. } = plan;
        let view = |view: &View| StoredView {
            path: view.path.clone(),
            heading: view.heading.to_string(),
            text: view.text.to_string(),
        };
        let shard = |shard: &Shard| StoredShard {
            intro: shard.intro.to_string(),
            views: shard.views.clone(),
            context: shard.context.to_string(),
            has_heading: true,
        };
        let reading = |Reading { agent, number, shard, rules_text, rule, follows }| StoredReading {
            agent,
            number,
            shard,
            module: rules_text.to_string(),
            rule,
            follows,
        };
        Self {
            subject: plan.subject.clone(),
            intent: plan.intent.clone(),
            settings: plan.settings.clone(),
            reach: plan.reach,
            root: plan.root.clone(),
            change: Form::of(&*plan.change),
            files: with_state(plan.files.clone(), FileState::Incomplete, FileState::Reviewed),
            views: assignment.views.iter().map(view).collect(),
            shards: assignment.shards.iter().map(shard).collect(),
            readings: assignment.readings.iter().cloned().map(reading).collect(),
            agents: assignment.agents.clone(),
            rules: plan.rules.iter().map(|(id, rule)| (id.clone(), Form::of(rule))).collect(),
            switched_off: plan.switched_off.clone(),
            step_rules: assignment.step_rules.clone(),
            rule_files: assignment.rule_files.clone(),
            checks: plan.checks.iter().map(|check| Form::of(&Finding::from(check.clone()))).collect(),
            linted: plan.linted.clone(),
            linters: plan.linters.clone(),
            notes: [&plan.notes[..], &assignment.notes].concat(),
            conversation: Form::of(&history.conversation),
            seen: history.seen.0.clone(),
            reviewed: Form::of(&history.reviewed),
            precedents: history.precedents.get().map(Form::of).unwrap_or_default(),
        }
    }

    /// Anyone may have edited the file, so its text passes the door again. None if its indexes or names are unusable.
    pub fn open(self, settings: Settings) -> Option<Plan> {
        let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        if self.shards.iter().flat_map(|shard| &shard.views).any(|&view| view >= self.views.len())
            || self.readings.iter().any(|reading| reading.shard >= self.shards.len() || !is_name(&reading.agent))
        {
            return None;
        }
        let door = Door::new(&settings.exclude);
        let shard = |StoredShard { intro, views, context, has_heading }| {
            let heading = if has_heading || context.is_empty() { "" } else { IMPLIED_HEADING };
            Shard { intro: door.text(&intro), views, context: door.text(&format!("{heading}{context}")) }
        };
        let reading = |StoredReading { agent, number, shard, module, rule, follows }| Reading {
            agent,
            number,
            shard,
            rules_text: door.text(&module),
            rule,
            follows,
        };
        let assignment = Assignment {
            views: self.views.into_iter().map(|view| View::new(&door, &view.path, &view.heading, &view.text)).collect(),
            shards: self.shards.into_iter().map(shard).collect(),
            readings: self.readings.into_iter().map(reading).collect(),
            agents: self.agents,
            step_rules: self.step_rules,
            rule_files: self.rule_files,
            notes: Vec::new(),
        };
        let (history, _) = History::recall(self.conversation.open(), settings.instance.name());
        Some(Plan {
            subject: self.subject,
            intent: self.intent,
            reach: self.reach,
            root: self.root,
            change: door.change(self.change.open(), &MemoryTree::default(), &MemoryTree::default()).into(),
            files: with_state(self.files, FileState::Reviewed, FileState::Incomplete),
            assignment,
            rules: self.rules.into_iter().map(|(id, rule)| (id, rule.open())).collect(),
            switched_off: self.switched_off,
            checks: self.checks.open().iter().map(Finding::candidate).collect(),
            linted: self.linted,
            linters: self.linters,
            notes: self.notes,
            history: History {
                seen: Seen(self.seen),
                reviewed: self.reviewed.open(),
                precedents: self.precedents.open().into(),
                ..history
            },
            settings,
        })
    }
}

fn with_state(mut files: Vec<FileCoverage>, from: FileState, to: FileState) -> Vec<FileCoverage> {
    files.iter_mut().filter(|file| file.state == from).for_each(|file| file.state = to);
    files
}
