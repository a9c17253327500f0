//! `rules test`: each rule alone against its own examples.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;

use super::entry::{self, Entry};
use crate::config::Settings;
use crate::domain::coverage::{FileCoverage, FileState};
use crate::domain::finding::Outcome;
use crate::domain::review::{Mode, Review, Status};
use crate::domain::text;
use crate::domain::tree::MemoryTree;
use crate::jobs::launch::{self, Launcher};
use crate::outside::ui::log;
use crate::review::Round;
use crate::review::gather::{Revision, subject_of_today};
use crate::review::plan::{Plan, View, rule_set};
use crate::rules::{Example, Group, Origin, Rule, RuleSet, checks};
use crate::task::Answerer;

/// One rule on one example.
#[derive(Serialize)]
pub struct Trial<'a> {
    id: &'a str,
    #[serde(flatten)]
    example: &'a Example,
    result: Grade,
    #[serde(skip)]
    rule: Option<&'a Rule>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Grade {
    Passed,
    /// It left alone what it should flag.
    Missed,
    /// It flagged what it should leave alone.
    Noisy,
    Unanswered,
}

/// `named` is whether the person named the entries. None if the trials would cost more than the cap.
pub async fn run<'a>(
    launcher: &Launcher,
    settings: Settings,
    entries: &'a [Entry],
    named: bool,
) -> Result<Option<Vec<Trial<'a>>>> {
    let mut trials = Vec::new();
    for entry in entries {
        let of_entry: Vec<_> =
            entry.examples.iter().filter_map(|example| Trial::without_model(entry, example)).collect();
        if of_entry.is_empty() && (entry.rule.is_some() || named) {
            log::say(&format!("`{}` has no example to run, so it was not tested.", entry.id));
        }
        trials.extend(of_entry);
    }
    let mut open: Vec<_> = trials.iter_mut().filter(|trial| trial.result == Grade::Unanswered).collect();
    if !open.is_empty() {
        let review = ask(launcher, settings, &mut open).await?;
        review.reason.iter().chain(&review.notes).for_each(|line| log::say(line));
        if review.status == Status::OverBudget {
            return Ok(None);
        }
    }
    Ok(Some(trials))
}

pub fn all_passed(trials: &[Trial]) -> bool {
    !trials.is_empty() && trials.iter().all(|trial| trial.result == Grade::Passed)
}

pub fn chosen(rules: &RuleSet, ids: &[String]) -> Result<Vec<Entry>> {
    let mut entries = Entry::all(rules);
    let names = |id: &String, entry: &Entry| entry.id.eq_ignore_ascii_case(id) || entry.pack.eq_ignore_ascii_case(id);
    if let Some(id) = ids.iter().find(|id| !entries.iter().any(|entry| names(id, entry))) {
        return Err(entry::unknown(id, &entries));
    }
    let is_own = |rule: &Rule| matches!(rule.origin, Origin::Markdown | Origin::Mdl);
    entries.retain(|entry| match ids {
        [] => entry.in_force && entry.rule.as_ref().is_some_and(is_own),
        _ => ids.iter().any(|id| names(id, entry)),
    });
    // A rule that several agents hold is one rule.
    let mut seen = HashSet::new();
    entries.retain(|entry| seen.insert(entry.id.clone()));
    Ok(entries)
}

impl<'a> Trial<'a> {
    /// Decides a check's example, and one that its rule does not even select. The others stay unanswered.
    fn without_model(entry: &'a Entry, example: &'a Example) -> Option<Self> {
        let result = match &entry.rule {
            None => Grade::of(example, checks::example::flags(&entry.id, &example.code)?),
            Some(rule) if selects(rule, example) => Grade::Unanswered,
            Some(_) => Grade::of(example, false),
        };
        Some(Self { id: &entry.id, example, result, rule: entry.rule.as_ref() })
    }

    /// Each example has a folder of its own, so that all can share one run and one cap.
    fn path(&self, number: usize) -> String {
        format!("sample-{number:04}/{}", self.example.path)
    }
}

impl Grade {
    fn of(example: &Example, was_flagged: bool) -> Self {
        match (example.should_flag, was_flagged) {
            (true, false) => Self::Missed,
            (false, true) => Self::Noisy,
            _ => Self::Passed,
        }
    }
}

fn selects(rule: &Rule, Example { path, code, .. }: &Example) -> bool {
    let alone = RuleSet::alone(rule.clone());
    match rule.origin {
        Origin::Mdl => !alone.mdl_matches(&[path], &mut |_| Some(code.clone())).is_empty(),
        _ => !alone.explain(path).is_empty(),
    }
}

/// Audits the examples, with one task for each.
async fn ask(launcher: &Launcher, settings: Settings, trials: &mut [&mut Trial<'_>]) -> Result<Review> {
    let answerer = Answerer::from(launcher.required_models(&settings)?);
    let work = launch::work_dir(&settings, &Revision::empty().tree, &answerer)?;
    let mut plan = Plan::bare(subject_of_today(Mode::Audit), Settings { triage: false, ..settings });
    let frame = plan.frame(answerer.model());
    let mut tree = MemoryTree::default();
    for (number, trial) in trials.iter().enumerate() {
        let (Some(rule), path, code) = (trial.rule, trial.path(number), &trial.example.code) else { continue };
        let alone = RuleSet::alone(rule.clone());
        plan.rules.extend(rule_set::of_rules(&alone));
        let views = plan.assignment.add_view(&frame, View::of_file(&frame.door, &path, code));
        let group = Group::new(rule, vec![trial.example.path.clone()]);
        plan.assignment.add_group(&frame, &alone, &group, &Vec::from_iter(views));
        let changed_lines = code.lines().count();
        plan.files.push(FileCoverage { path: path.clone(), state: FileState::Incomplete, changed_lines, reason: None });
        tree.0.insert(path, code.clone());
    }
    let run = launch::run(plan, Revision::of_tree(Arc::new(tree)), work, answerer);
    let review = run.judge(Round::default()).await??.review();
    for (number, trial) in trials.iter_mut().enumerate() {
        let path = trial.path(number);
        if review.coverage.files.iter().any(|file| file.path == path && file.state.is_reviewed()) {
            let mut standing = review.findings.iter().filter(|finding| finding.outcome != Outcome::Dropped);
            trial.result = Grade::of(trial.example, standing.any(|finding| finding.file == path));
        }
    }
    Ok(review)
}

pub fn report(trials: &[Trial]) -> String {
    let kinds = [
        (Grade::Missed, "missed", "did not flag this"),
        (Grade::Noisy, "noisy", "flagged this, which it should leave alone"),
        (Grade::Unanswered, "unanswered", "has no answer for this"),
    ];
    let with = |verdict| trials.iter().filter(move |trial| trial.result == verdict);
    let (mut failures, mut tally) = (String::new(), format!("{} passed", with(Grade::Passed).count()));
    for (verdict, name, what) in kinds {
        for Trial { id, example, .. } in with(verdict) {
            let code: String = example.code.lines().map(|line| format!("    {line}\n")).collect();
            failures += &format!("{name}: `{id}` {what}\n{code}\n");
        }
        tally += &format!(", {} {name}", with(verdict).count());
    }
    format!("{failures}{}: {tally}", text::count(trials.len(), "example"))
}
