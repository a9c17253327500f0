//! Audits: `.mdl` rules held against the files of one commit, and the ledger of what they found.

mod baseline;
mod carry;
mod commit;
pub mod ledger;
pub mod pending;
mod plan;
mod request;

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::Result;

use self::commit::{Commit, Planned};
use self::request::DEFAULT_MODE;
pub use self::request::{DEFAULT_CHUNK, DEFAULT_MAX_GROUPS, Request};
use super::launch::{self, Launcher};
use crate::domain::fate::Fate;
use crate::domain::misuse::misuse;
use crate::domain::review::{Mode, Review, Status};
use crate::domain::severity::Severity;
use crate::domain::text;
use crate::outside::git::Checkout;
use crate::outside::llm::Model;
use crate::outside::ui::log;
use crate::review::gather::Scratch;
use crate::review::plan::Plan;
use crate::review::work::WorkDir;
use crate::review::{Judged, Round, Run};
use crate::task::{Answerer, Waiting};

/// Who answers the tasks.
#[derive(Clone, Copy)]
pub enum Answers {
    Model,
    Outside,
}

pub struct Audit {
    pub run: Run,
    /// What the ledger will say of this audit, apart from its issues.
    record: ledger::AuditRun,
    /// The checkout that holds the ledger.
    root: PathBuf,
    /// Keeps a second audit from planning into the work directory.
    _lock: Option<File>,
}

impl Audit {
    /// Plans an audit, and readies its work directory.
    pub fn start(launcher: &Launcher, checkout: &Checkout, request: &Request, answers: Answers) -> Result<Self> {
        let root = checkout.root();
        let commit = Commit::checked_out(launcher, checkout)?;
        // A missing model is an error only if there is something to ask it.
        let models = launcher.required_models(&commit.settings);
        let model = models.as_ref().ok().map(|models| models.main().clone());
        let Planned { plan, head, record, groups } = commit.plan(launcher, request, model.as_ref())?;
        store_for(root, &record.slug, &record.commit)?;
        let tree = head.tree.clone();

        let answerer = match answers {
            Answers::Model if groups.is_empty() => Answerer::Nobody,
            Answers::Model => models?.into(),
            Answers::Outside => Answerer::Outside(model),
        };
        if !groups.is_empty() {
            announce(root, &record, &groups)?;
        }
        let work = match (&plan.settings.work_dir, &request.folder) {
            (None, Some(default)) => WorkDir::kept(Some(pending::make_private(default)?), tree.clone())?,
            _ => launch::work_dir(&plan.settings, &tree, &answerer)?,
        };
        let lock = pending::begin(work.path(), &record)?;
        Ok(Self { run: launch::run(plan, head, work, answerer), record, root: root.into(), _lock: Some(lock) })
    }

    /// Takes up a prepared audit in the caller's checkout, which need not be the one that it was prepared in.
    pub fn resume(
        launcher: &Launcher,
        checkout: &Checkout,
        work: WorkDir,
        mut plan: Plan,
        answerer: Answerer,
    ) -> Result<Self> {
        let record = pending::read(work.path()).filter(|record| plan.subject.head_sha.as_ref() == Some(&record.commit));
        let Some(record) = record.filter(|_| plan.subject.mode == Mode::Audit) else {
            misuse!("{} holds no prepared audit; run `reviewer prepare --audit` first", work.path().display());
        };
        let commit = checkout.resolve(&record.commit)?;
        let head = Scratch::borrowing(Some(checkout))?.revision(&commit, &commit, None)?;
        // Whoever answered could also edit the work directory, so it has no say in where results go.
        let own = launcher.overrides.settings(&*head.tree)?;
        (plan.settings.sarif_file, plan.settings.upload_sarif) = (own.sarif_file, own.upload_sarif);
        plan.settings.work_dir = own.work_dir;
        let head = work.head_over(&plan, head);
        Ok(Self { run: launch::run(plan, head, work, answerer), record, root: checkout.root().into(), _lock: None })
    }

    /// Goes as far as the answers allow. The ledger's open issues are among the findings.
    pub async fn judge(&self) -> Result<Result<Judged, Waiting>> {
        let recorded = carry::recorded(&self.run.code, &ledger::issues(&self.root)?, self.own_entry()?.as_ref());
        self.run.judge(Round { recorded: &recorded, ..Round::default() }).await
    }

    /// An earlier audit of the same commit.
    fn own_entry(&self) -> Result<Option<ledger::AuditRun>> {
        Ok(store_for(&self.root, &self.record.slug, &self.record.commit)?.filter(|own| own.finalized))
    }

    /// Adds the new findings to the ledger, if the audit is complete.
    pub fn conclude(&self, judged: &Judged) -> Result<Review> {
        let (Self { run, record, root, .. }, mut review) = (self, judged.review());
        let done = ledger::AuditRun { finalized: true, ..record.clone() };
        match review.status {
            Status::OverBudget => {}
            Status::Skipped => {
                review.reason = Some(self.reason_to_skip().into());
                pending::write(run.work.path(), &done)?;
            }
            Status::Complete if run.plan.settings.dry_run => {
                log::say("This is a dry run, so the ledger was not written.");
            }
            Status::Complete => {
                let new = judged.findings.iter().filter(|finding| finding.open && finding.fate == Fate::New);
                let issues = new.map(|finding| carry::issue_of(&finding.candidate)).collect();
                let entry = merged(self.own_entry()?, ledger::AuditRun { issues, ..done.clone() });
                let paths = ledger::write(root, &entry)?;
                log::say(&format!(
                    "Recorded {} in {} and {}",
                    tally(&entry.issues),
                    paths.review.display(),
                    paths.resolution.display(),
                ));
                pending::write(run.work.path(), &done)?;
            }
            _ => {
                review.notes.push("The audit is not complete, so the ledger was not written. Run it again.".into());
            }
        }
        Ok(review)
    }

    fn reason_to_skip(&self) -> &'static str {
        match (self.record.rules.is_empty(), &self.run.plan.subject.base_sha) {
            (true, _) => "This commit has no `.mdl` rule, so nothing was audited.",
            (false, None) => "No rule selects a file that can be read, so nothing was audited.",
            (false, Some(_)) => "No file that a rule selects has changed, so nothing was audited.",
        }
    }
}

/// The plan that an audit would follow, and the model that prices it. Nothing is written, and no key is needed.
pub fn plan_alone(launcher: &Launcher, checkout: &Checkout, request: &Request) -> Result<(Plan, Model)> {
    let commit = Commit::checked_out(launcher, checkout)?;
    let model = launcher.model_to_price(&commit.settings)?;
    Ok((commit.plan(launcher, request, Some(&model))?.plan, model))
}

/// What the store already holds. It may only be about the same commit, since its line numbers are.
fn store_for(root: &Path, slug: &str, commit: &str) -> Result<Option<ledger::AuditRun>> {
    match ledger::read(root, slug)? {
        Some(other) if other.commit != commit => {
            misuse!("{} is the audit of another commit; choose another --slug", ledger::review_path(slug))
        }
        own => Ok(own),
    }
}

/// A second audit of one commit adds to the first.
fn merged(first: Option<ledger::AuditRun>, mut second: ledger::AuditRun) -> ledger::AuditRun {
    let Some(mut first) = first else { return second };
    first.issues.append(&mut second.issues);
    // The rules of a `pr-only` run have not seen the whole tree, so they must never join those that have.
    match (first.mode == DEFAULT_MODE, second.mode == DEFAULT_MODE) {
        (true, false) => first,
        (false, true) => ledger::AuditRun { issues: first.issues, ..second },
        _ => {
            second.rules.retain(|rule| !first.rules.contains(rule));
            first.rules.extend(second.rules);
            first.digests.extend(second.digests);
            first
        }
    }
}

/// Such as "3 issues (1 high, 2 medium)".
fn tally(issues: &[ledger::Issue]) -> String {
    let counted = |severity: Severity| {
        let count = issues.iter().filter(|issue| issue.severity() == severity).count();
        (count > 0).then(|| format!("{count} {severity}").to_lowercase())
    };
    let counts: Vec<_> = Severity::DESCENDING.into_iter().filter_map(counted).collect();
    let total = text::count(issues.len(), "issue");
    if counts.is_empty() { total } else { format!("{total} ({})", counts.join(", ")) }
}

fn announce(root: &Path, record: &ledger::AuditRun, groups: &[String]) -> Result<()> {
    let ledger::Paths { review, resolution } = ledger::Paths::of(root, &record.slug)?;
    let ledger::AuditRun { base, mode, .. } = record;
    let lines: String = (1..).zip(groups).map(|(number, group)| format!("  {number:02} {group}\n")).collect();
    log::say(&format!(
        "review:     {}\nresolution: {}\nbase:       {base}\nmode:       {mode}\ngroups:     {}\n{lines}",
        review.display(),
        resolution.display(),
        groups.len(),
    ));
    Ok(())
}
