//! `rules test`: each rule alone against its own examples.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;

use super::entry::{self, Entry};
use crate::code::context;
use crate::config::Settings;
use crate::domain::coverage::{FileCoverage, FileState};
use crate::domain::finding::Outcome;
use crate::domain::review::{Mode, Review, Status};
use crate::domain::text;
use crate::domain::tree::MemoryTree;
use crate::entry::cli::output::Format;
use crate::entry::exit::Exit;
use crate::jobs::launch::Launcher;
use crate::outside::ui::log;
use crate::review::Run;
use crate::review::gather::{Revision, subject_of_today};
use crate::review::plan::{Plan, Reach, View, shard_limit};
use crate::review::work::directory::WorkDir;
use crate::rules::checks::{self, secrets};
use crate::rules::{Example, Group, Origin, Rule, RuleSet};
use crate::task::Answerer;

/// One rule on one example.
#[derive(Serialize)]
struct Trial<'a> {
    id: &'a str,
    #[serde(flatten)]
    example: &'a Example,
    result: Verdict,
    #[serde(skip)]
    rule: Option<&'a Rule>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Passed,
    /// It left alone what it should flag.
    Missed,
    /// It flagged what it should leave alone.
    Noisy,
    Unanswered,
}

pub(super) async fn run(
    launcher: &Launcher,
    format: Format,
    settings: Settings,
    rules: &RuleSet,
    ids: &[String],
) -> Result<Exit> {
    let entries = chosen(rules, ids)?;
    let mut trials = Vec::new();
    for entry in &entries {
        let of_entry: Vec<_> =
            entry.examples.iter().filter_map(|example| Trial::without_model(entry, example)).collect();
        if of_entry.is_empty() && (entry.rule.is_some() || !ids.is_empty()) {
            log::say(&format!("`{}` has no example to run, so it was not tested.", entry.id));
        }
        trials.extend(of_entry);
    }
    let mut open: Vec<_> = trials.iter_mut().filter(|trial| trial.result == Verdict::Unanswered).collect();
    if !open.is_empty() {
        let review = ask(launcher, settings, &mut open).await?;
        review.reason.iter().chain(&review.notes).for_each(|line| log::say(line));
        if review.status == Status::OverBudget {
            return Ok(Exit::OverBudget);
        }
    }
    super::print(format, &trials, &report(&trials))?;
    let passed = !trials.is_empty() && trials.iter().all(|trial| trial.result == Verdict::Passed);
    Ok(if passed { Exit::Success } else { Exit::Incomplete })
}

fn chosen(rules: &RuleSet, ids: &[String]) -> Result<Vec<Entry>> {
    let mut entries = Entry::all(rules);
    let names = |id: &String, entry: &Entry| entry.id.eq_ignore_ascii_case(id) || entry.pack.eq_ignore_ascii_case(id);
    if let Some(id) = ids.iter().find(|id| !entries.iter().any(|entry| names(id, entry))) {
        return Err(entry::unknown(id, &entries));
    }
    let is_own = |rule: &Rule| matches!(rule.origin, Origin::Markdown | Origin::Mdl);
    entries.retain(|entry| match ids {
        [] => entry.in_force && entry.rule.as_ref().is_none_or(is_own),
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
            None => Verdict::of(example, checks::example::flags(&entry.id, &example.code)?),
            Some(rule) if selects(rule, example) => Verdict::Unanswered,
            Some(_) => Verdict::of(example, false),
        };
        Some(Self { id: &entry.id, example, result, rule: entry.rule.as_ref() })
    }

    /// Each example has a folder of its own, so that all can share one run and one cap.
    fn path(&self, number: usize) -> String {
        format!("sample-{number:04}/{}", self.example.path)
    }
}

impl Verdict {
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
    let models = launcher.required_models(&settings)?;
    let work = match &settings.work_dir {
        Some(path) => WorkDir::kept(Some(Path::new(path)), Revision::empty().tree)?,
        None => WorkDir::temporary()?,
    };
    let mut plan = Plan::empty(subject_of_today(Mode::Audit), Settings { triage: false, ..settings }, Reach::Review);
    let mut tree = MemoryTree::default();
    for (number, trial) in trials.iter().enumerate() {
        let (Some(rule), path, code) = (trial.rule, trial.path(number), &trial.example.code) else { continue };
        let alone = RuleSet::alone(rule.clone());
        plan.adopt(&alone);
        plan.views.push(View::of_file(&path, context::numbered(&secrets::mask(code), 1, u32::MAX)));
        let group = Group::new(rule, vec![trial.example.path.clone()]);
        plan.add_group(&alone, &group, &[plan.views.len() - 1], shard_limit(Some(models.main())));
        let changed_lines = code.lines().count();
        plan.files.push(FileCoverage { path: path.clone(), state: FileState::Reviewed, changed_lines, reason: None });
        tree.0.insert(path, code.clone());
    }
    let run = Run::new(plan, Revision::of_tree(Arc::new(tree)), work, Answerer::Model(Box::new(models), None));
    let review = run.judge(None).await?.review;
    for (number, trial) in trials.iter_mut().enumerate() {
        let path = trial.path(number);
        if review.coverage.files.iter().any(|file| file.path == path && file.state.is_reviewed()) {
            let mut standing = review.findings.iter().filter(|finding| finding.outcome != Outcome::Dropped);
            trial.result = Verdict::of(trial.example, standing.any(|finding| finding.file == path));
        }
    }
    Ok(review)
}

fn report(trials: &[Trial]) -> String {
    let kinds = [
        (Verdict::Missed, "missed", "did not flag this"),
        (Verdict::Noisy, "noisy", "flagged this, which it should leave alone"),
        (Verdict::Unanswered, "unanswered", "has no answer for this"),
    ];
    let with = |verdict| trials.iter().filter(move |trial| trial.result == verdict);
    let (mut failures, mut tally) = (String::new(), format!("{} passed", with(Verdict::Passed).count()));
    for (verdict, name, what) in kinds {
        for Trial { id, example, .. } in with(verdict) {
            let code: String = example.code.lines().map(|line| format!("    {line}\n")).collect();
            failures += &format!("{name}: `{id}` {what}\n{code}\n");
        }
        tally += &format!(", {} {name}", with(verdict).count());
    }
    format!("{failures}{}: {tally}", text::count(trials.len(), "example"))
}
