//! Decides what will be read and by whom, before anything is spent.

mod agents;
mod assignment;
mod estimate;
mod files;
mod intent;
mod intro;
mod overview;
mod refusal;
mod related;
pub mod rule_set;
mod scope;
mod set_aside;
mod shards;
mod silence;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

pub use self::agents::ARCHITECT;
use self::agents::Dealer;
pub use self::assignment::{Assignment, Frame, Reading, is_specialist};
pub use self::estimate::Estimate;
use self::intro::Intro;
pub use self::overview::overview;
use self::rule_set::PlannedRules;
pub use self::scope::Reach;
pub use self::set_aside::{SetAside, Unread};
pub use self::shards::{FOUND_BYTES, Shard, View, render};
use self::silence::Silencers;
use super::gather::{self, Target};
use super::history::{History, Precedent, Reviewed};
use crate::code::source::Code;
use crate::config::{Depth, Settings};
use crate::domain::candidate::Candidate;
use crate::domain::change::{Change, FileChange};
use crate::domain::coverage::{FileCoverage, FileState};
use crate::domain::review::Subject;
use crate::domain::text;
use crate::door::{Door, Visible};
use crate::outside::forge::Forge;
use crate::outside::llm::Model;
use crate::rules::RuleSet;
use crate::task::{Cap, prompts};

/// All that the later stages need, apart from the code.
pub struct Plan {
    pub subject: Subject,
    /// The commits' bodies and the linked issues, as prompts show them.
    pub intent: String,
    pub settings: Settings,
    pub reach: Reach,
    /// The checkout that the change came from.
    pub root: Option<PathBuf>,
    /// With secrets masked, and without the files that were set aside, unless they add a secret.
    pub change: Arc<Change>,
    /// Each changed file, in the state that it has if no reading finishes.
    pub files: Vec<FileCoverage>,
    pub assignment: Assignment,
    pub rules: PlannedRules,
    /// The ids of the rules that settings switch off, in lower case.
    pub switched_off: BTreeSet<String>,
    /// What the built-in checks and the linters found.
    pub checks: Vec<Candidate>,
    /// The changed files that the linters saw as they are.
    pub linted: BTreeSet<String>,
    /// The linters whose reports were read.
    pub linters: BTreeSet<String>,
    pub notes: Vec<String>,
    pub history: History,
}

impl Plan {
    /// `model` is none if the answers will come from outside.
    pub fn of(target: Target, settings: Settings, rules: &RuleSet, reach: Reach, model: Option<&Model>) -> Self {
        let Target { subject, change, head, base, policy, root, conversation, intent, linted, mut notes, .. } = target;
        let bare = Self { intent: intent::render(&intent, &subject.description), ..Self::bare(subject, settings) };
        let (settings, frame) = (&bare.settings, Frame { door: bare.door().knowing(&change), ..bare.frame(model) });
        let head = Visible::new(head.tree, &frame.door);
        let scope = scope::decide(change, &SetAside::new(settings, rules, &*policy, &*base), rules, &*base, &head);
        notes.extend(SetAside::filter_note(&scope.files));
        let code = Code::new(Arc::new(scope.change), head);
        let due = scope.files.iter().filter(|file| file.state == FileState::Incomplete);
        let covered: Vec<&FileChange> = due.filter_map(|file| code.change.file(&file.path)).collect();

        let (history, lost_state) = History::recall(conversation, settings.instance.name());
        let history = with_progress(history, &covered, basis(rules, model, settings.depth), settings, reach);
        let files = with_earlier_work(scope.files, &code.change, &history, reach);
        let (studied, views) = files::study(&code, &covered, &history.seen, reach);
        let is_covered = |found: &Candidate| covered.binary_search_by(|file| file.path.cmp(&found.file)).is_ok();
        let lint = in_force(linted.findings.into_iter().filter(is_covered), rules, &code);
        let assignment = if reach == Reach::Review {
            let (statement, is_later_push) = (&frame.statement, !history.seen.is_empty());
            let intro = Intro {
                statement,
                change: &code.change,
                files: &files,
                is_later_push,
                earlier: &studied.earlier,
                lint: lint.iter().filter(|found| found.severity >= settings.min_severity).collect(),
            };
            let paths: Vec<&str> = covered.iter().map(|file| file.path.as_str()).collect();
            Dealer { frame: &frame, intro, rules, code: &code, studied: &studied }.deal(
                &paths,
                views,
                scope.groups,
                settings.depth,
            )
        } else {
            Assignment::default()
        };
        let checks = in_force(scope.secrets.into_iter().chain(studied.checks), rules, &code);
        let mut planned_rules = rule_set::of_rules(rules);
        if !checks.is_empty() {
            planned_rules.extend(rule_set::of_checks());
        }
        let switched_off = rule_set::switched_off(rules, &history);
        let suppressions =
            Silencers { code: &code, switched_off: &switched_off, conversation: history.conversation.as_ref() }.notes();
        notes.extend(rule_set::problems(rules).into_iter().chain(lost_state).chain(suppressions));
        Self {
            reach,
            root,
            change: code.change,
            files,
            assignment,
            rules: planned_rules,
            switched_off,
            checks: [checks, lint].concat(),
            linted: linted.files,
            linters: linted.linters,
            notes,
            history,
            ..bare
        }
    }

    /// A plan that reads nothing, for a job that has tasks of its own about a change.
    pub fn without_readings(target: Target, settings: Settings, rules: &RuleSet) -> Self {
        let change = Door::new(&settings.exclude).change(target.change, &*target.base, &*target.head.tree).into();
        let history = History { conversation: target.conversation, ..History::default() };
        Self { change, history, ..Self::bare(target.subject, settings).under(rules) }
    }

    /// A plan with no change and no rules, for the caller to fill in.
    pub fn bare(subject: Subject, settings: Settings) -> Self {
        Self {
            subject: intro::masked(subject),
            intent: String::new(),
            settings,
            reach: Reach::Review,
            root: None,
            change: Arc::default(),
            files: Vec::new(),
            assignment: Assignment::default(),
            rules: PlannedRules::new(),
            switched_off: BTreeSet::new(),
            checks: Vec::new(),
            linted: BTreeSet::new(),
            linters: BTreeSet::new(),
            notes: Vec::new(),
            history: History::default(),
        }
    }

    pub fn under(self, rules: &RuleSet) -> Self {
        Self { rules: rule_set::of_rules(rules), notes: rule_set::problems(rules), ..self }
    }

    pub fn frame(&self, model: Option<&Model>) -> Frame {
        Frame {
            door: self.door(),
            statement: self.statement(),
            language: self.language(),
            limit: shards::shard_limit(model),
        }
    }

    pub fn door(&self) -> Door {
        Door::new(&self.settings.exclude).knowing(&self.change)
    }

    pub fn silencers<'a>(&'a self, code: &'a Code) -> Silencers<'a> {
        Silencers { code, switched_off: &self.switched_off, conversation: self.history.conversation.as_ref() }
    }

    pub fn statement(&self) -> String {
        intro::statement(&self.subject) + &self.intent
    }

    /// What a prompt says to ask for the team's language.
    pub fn language(&self) -> String {
        prompts::language(self.settings.language.as_deref())
    }

    /// What writers dismissed on other pull requests. The forge is asked once, and only if they would be used.
    pub async fn precedents(&self, forge: Option<&dyn Forge>) -> &[Precedent] {
        let History { precedents, conversation, .. } = &self.history;
        let are_wanted = self.settings.learn && self.settings.verify && precedents.get().is_none();
        if let Some((forge, conversation)) = forge.zip(conversation.as_ref()).filter(|_| are_wanted) {
            let (read, door) = (gather::precedents(forge, conversation).await, self.door());
            // They are stored in the work directory, which an outside agent reads.
            precedents.get_or_init(|| read.into_iter().filter_map(|precedent| precedent.through(&door)).collect());
        }
        precedents.get().map_or(&[], Vec::as_slice)
    }

    pub fn instance(&self) -> &str {
        self.settings.instance.name()
    }

    /// None unless the change touches the file.
    pub fn state_of(&self, path: &str) -> Option<FileState> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok().map(|index| self.files[index].state)
    }

    /// Whether a changed file is one that agents read.
    pub fn covers(&self, path: &str) -> bool {
        matches!(self.state_of(path), Some(FileState::Incomplete | FileState::ReviewedEarlier))
    }

    /// The cap on this run: the settings', and what earlier runs left of the pull request's.
    pub fn cap(&self) -> Cap {
        let held = self.history.memory.as_ref().map_or(0.0, |memory| memory.held);
        Cap { held, ..Cap::of(&self.settings, self.history.spent()) }
    }
}

/// Identifies how a change is read. An earlier review counts only if this is the same.
fn basis(rules: &RuleSet, model: Option<&Model>, depth: Depth) -> String {
    // Markers hold digests of these words, so they never change.
    let depth = match depth {
        Depth::Full => "Full",
        Depth::Quick => "Quick",
    };
    text::digest([rules.digest().as_str(), model.map_or("", |model| &model.name), depth])
}

/// Adds which lines an earlier run reviewed, and which this one will have.
fn with_progress(
    history: History,
    covered: &[&FileChange],
    basis: String,
    settings: &Settings,
    reach: Reach,
) -> History {
    let Some(conversation) = &history.conversation else { return history };
    let seen = match history.memory.as_ref().and_then(|memory| memory.reviewed.as_ref()) {
        Some(earlier) if reach == Reach::RepliesOnly || (!settings.full && earlier.basis == basis) => {
            earlier.seen_in(covered)
        }
        _ => Default::default(),
    };
    History { seen, reviewed: Some(Reviewed::of(covered, basis, &conversation.pull.head_sha)), ..history }
}

/// Marks the files that are due no reading: none is without a model, nor one that an earlier run reviewed.
fn with_earlier_work(
    mut files: Vec<FileCoverage>,
    change: &Change,
    history: &History,
    reach: Reach,
) -> Vec<FileCoverage> {
    for file in files.iter_mut().filter(|file| file.state == FileState::Incomplete) {
        if reach == Reach::ChecksOnly {
            file.state = FileState::ChecksOnly;
        } else if change.file(&file.path).is_some_and(|file| history.seen.has_all_of(file)) {
            file.state = FileState::ReviewedEarlier;
        }
    }
    files
}

/// What the checks found, at the team's severities, apart from checks that are off and lines that were only moved.
fn in_force(found: impl Iterator<Item = Candidate>, rules: &RuleSet, code: &Code) -> Vec<Candidate> {
    let only_moved = |found: &Candidate| found.line.is_some_and(|line| code.moved_from(&found.file, line).is_some());
    let standing = found.filter(|found| !rules.switches_off(&found.id) && !only_moved(found));
    standing
        .map(|found| Candidate { severity: rules.severity_override(&found.id).unwrap_or(found.severity), ..found })
        .collect()
}
