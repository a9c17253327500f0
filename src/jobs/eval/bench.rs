//! Starts a run for each case, and keeps track of the tasks that wait.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::cases::Case;
use crate::config::Settings;
use crate::domain::misuse::{Misuse, misuse};
use crate::domain::review::Subject;
use crate::domain::tree::{Tree, stays_inside};
use crate::jobs::launch::{self, Launcher};
use crate::outside::file;
use crate::outside::git::Checkout;
use crate::review::gather::{self, Target};
use crate::review::plan::Reach;
use crate::review::plan::Reading;
use crate::review::{Round, Run};
use crate::task::{Answerer, Waiting};

pub struct Bench<'a> {
    pub launcher: &'a Launcher,
    /// Holds each case's repository as `OWNER/NAME`.
    pub clones: &'a Path,
    /// Holds a work directory for each case.
    pub dir: &'a Path,
    /// The prompts that still need an answer.
    pub waiting: Vec<PathBuf>,
}

impl Bench<'_> {
    /// Takes each case through the pipeline, and leaves its `findings.json`.
    pub async fn review(&mut self, cases: &[Case]) -> Result<()> {
        for case in cases {
            let target = self.target(case, &case.head_sha)?;
            let run = self.start(&case.id, target, |target, settings, answerer| {
                launch::review(target, settings, Reach::Review, answerer)
            })?;
            if let Ok(judged) = run.judge(Round::default()).await? {
                run.work.store_review(&judged.review())?;
            }
            self.collect_unanswered(&run)?;
        }
        Ok(())
    }

    /// A failed task would pass for a wrong answer, so it ends the measurement.
    pub(super) fn collect_unanswered(&mut self, run: &Run) -> Result<()> {
        if let Some(failure) = run.runner.failure() {
            anyhow::bail!("a task in {} failed: {failure}. Run this again to go on", run.work.path().display());
        }
        run.runner.clear_progress();
        if let Err(Waiting(prompts)) = run.runner.stop_if_waiting() {
            self.waiting.extend(due(&run.plan.assignment.readings, prompts));
        }
        Ok(())
    }

    /// The reviewer gets the two commits, the title and the description, and nothing later.
    pub(super) fn target(&self, case: &Case, head: &str) -> Result<Target> {
        let clone = self.clones.join(case.repo.to_string());
        if !clone.is_dir() {
            misuse!("there is no clone at {}; run `git clone --bare` for {} into it", clone.display(), case.repo);
        }
        let target = gather::between(&Checkout::discover(&clone)?, &case.base_sha, head)?;
        let subject = Subject { title: case.title.clone(), description: case.description.clone(), ..target.subject };
        Ok(Target { subject, repos: vec![case.repo.clone()], ..target })
    }

    /// `name` is the run's work directory, below ours.
    pub(super) fn start(
        &self,
        name: &str,
        target: Target,
        launch: fn(Target, Settings, Answerer) -> Result<Run>,
    ) -> Result<Run> {
        let settings = self.launcher.overrides.settings(&*target.policy)?;
        let answerer = self.launcher.models(&settings)?.map_or(Answerer::Outside(None), Answerer::from);
        let work_dir = Some(self.dir.join(name).to_string_lossy().into());
        let run = launch(target, Settings { work_dir, ..settings }, answerer)?;
        if run.runner.model().is_none() {
            export(&run.code.head, &run.work.path().join("repo"))?;
        }
        Ok(run)
    }
}

/// The second wave is held back until the first reader has answered, since its prompts then change.
fn due(readings: &[Reading], mut prompts: Vec<PathBuf>) -> Vec<PathBuf> {
    let is_of = |prompt: &Path, reading: &Reading| prompt.ends_with(format!("{}.md", reading.task_id(reading.number)));
    let mut first = readings.iter().filter(|reading| reading.is_first_reader());
    if first.any(|reading| prompts.iter().any(|prompt| is_of(prompt, reading))) {
        prompts.retain(|prompt| !readings.iter().any(|reading| reading.follows && is_of(prompt, reading)));
    }
    prompts
}

/// An outside agent reads these files in place of the clone, whose later history holds the fix.
fn export(tree: &dyn Tree, folder: &Path) -> Result<()> {
    if folder.exists() {
        return Ok(());
    }
    let unfinished = folder.with_extension("part");
    for path in tree.paths().iter().filter(|path| stays_inside(path)) {
        tree.text(path).ok().map(|text| file::replace(&unfinished.join(path), text)).transpose()?;
    }
    Ok(std::fs::rename(unfinished, folder)
        .map_err(|error| Misuse(format!("cannot make {}: {error}; remove it", folder.display())))?)
}
