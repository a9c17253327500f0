//! Measures review quality on labelled changes. Each measurement can be run again and again: it goes as far as
//! the answers allow, with a configured model or with answers from outside.

mod cases;
pub mod fixes;
pub mod score;
pub mod verdicts;

use std::path::{Path, PathBuf};

use anyhow::Result;

pub use self::cases::{Case, read_lines};
use super::launch::Launcher;
use crate::domain::misuse::{Misuse, misuse};
use crate::domain::review::Subject;
use crate::domain::tree::{Tree, stays_inside};
use crate::outside::file;
use crate::outside::git::Checkout;
use crate::review::gather::{self, Target};
use crate::review::plan::{Plan, Reach};
use crate::review::work::directory::WorkDir;
use crate::review::{Run, Waiting};
use crate::task::{Answerer, Models};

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
            let run = self.start(&case.id, self.target(case, &case.head_sha)?, Reach::Review)?;
            match run.judge(None).await {
                Ok(judged) => run.work.store_review(&judged.review)?,
                Err(error) => drop(error.downcast::<Waiting>()?),
            }
            self.collect_unanswered(&run)?;
        }
        Ok(())
    }

    /// A failed task would pass for a wrong answer, so it ends the measurement.
    fn collect_unanswered(&mut self, run: &Run) -> Result<()> {
        if let Some(failure) = run.runner.records().into_iter().find_map(|record| record.failure) {
            anyhow::bail!("a task in {} failed: {failure}. Run this again to go on", run.work.path().display());
        }
        self.waiting.extend(run.runner.waiting());
        Ok(())
    }

    /// The reviewer gets the two commits, the title and the description, and nothing later.
    fn target(&self, case: &Case, head: &str) -> Result<Target> {
        let clone = self.clones.join(case.repo.to_string());
        if !clone.is_dir() {
            misuse!("there is no clone at {}; run `git clone --bare` for {} into it", clone.display(), case.repo);
        }
        let target = gather::between(&Checkout::discover(&clone)?, &case.base_sha, head)?;
        let subject = Subject { title: case.title.clone(), description: case.description.clone(), ..target.subject };
        Ok(Target { subject, repos: vec![case.repo.clone()], ..target })
    }

    fn start(&self, name: &str, target: Target, reach: Reach) -> Result<Run> {
        let settings = self.launcher.overrides.settings(&*target.policy)?;
        let models = self.launcher.models(&settings)?;
        let work = WorkDir::kept(Some(&self.dir.join(name)), target.base.clone())?;
        let (plan, head) = Plan::of(target, settings, reach, models.as_ref().map(Models::main))?;
        if models.is_none() {
            export(&*head.tree, &work.path().join("repo"))?;
        }
        Ok(Run::new(
            plan,
            head,
            work,
            models.map_or(Answerer::Outside(None), |models| Answerer::Model(Box::new(models), None)),
        ))
    }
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
