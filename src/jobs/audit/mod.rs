//! Audits: `.mdl` rules held against the files of one commit, and the ledger of what they found.

mod baseline;
mod carry;
pub mod ledger;
pub mod pending;
mod plan;

use std::fs::File;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use tracing::warn;

use self::baseline::Baselines;
use super::launch::Launcher;
use crate::code::overlay::Overlay;
use crate::domain::misuse::misuse;
use crate::domain::review::{Mode, Review, Status, Subject};
use crate::domain::text;
use crate::outside::git::Checkout;
use crate::outside::ui::log;
use crate::review::Run;
use crate::review::gather::{self, Scratch};
use crate::review::plan::{Plan, Reach, SetAside, load_rules, shard_limit};
use crate::review::work::directory::WorkDir;
use crate::task::Answerer;

pub const DEFAULT_CHUNK: NonZeroUsize = NonZeroUsize::new(15).unwrap();
pub const DEFAULT_MAX_GROUPS: usize = 20;
const SLUG_CHARS: usize = 10;
const DEFAULT_MODE: &str = "default";
const PR_ONLY_MODE: &str = "pr-only";

/// What to audit, beyond the settings.
#[derive(Default)]
pub struct Request {
    /// No rule gets a full pass.
    pub pr_only: bool,
    pub chunk: usize,
    pub max_groups: usize,
    pub base: Option<String>,
    /// The trunk, for `pr_only`.
    pub main: Option<String>,
    pub slug: Option<String>,
    /// The work directory if the settings name none. Without either it is temporary.
    pub folder: Option<PathBuf>,
}

/// Who answers the tasks.
#[derive(Clone, Copy)]
pub enum Answers {
    Model,
    Outside,
}

pub struct Audit {
    pub run: Run,
    /// What the ledger will say of this audit, apart from its issues.
    record: ledger::Run,
    /// The checkout that holds the ledger.
    root: PathBuf,
    /// Keeps a second audit from planning into the work directory.
    _lock: Option<File>,
}

impl Audit {
    /// Plans an audit of the commit that is checked out, with that commit's rules and settings.
    pub fn start(launcher: &Launcher, checkout: &Checkout, request: &Request, answers: Answers) -> Result<Self> {
        let (root, commit) = (checkout.root(), checkout.resolve("HEAD")?);
        let slug = request.slug.clone().unwrap_or_else(|| commit.chars().take(SLUG_CHARS).collect());
        store_for(root, &slug, &commit)?;
        if checkout.has_uncommitted_work() {
            warn!("there is uncommitted work, and an audit reads only the files and rules of HEAD; commit it first");
        }
        let scratch = Scratch::borrowing(Some(checkout))?;
        let mut head = scratch.revision(&commit, &commit, None)?;
        let tree = head.tree.clone();
        let mut settings = launcher.overrides.settings(&*tree)?;
        // Triage chooses among agents, and an audit has none.
        settings.triage = false;
        head.tree = Arc::new(Overlay::hiding(tree.clone(), &settings.exclude));
        let repos = gather::repos_of(checkout);
        let subject = Subject {
            repo: launcher
                .environment
                .get("GITHUB_REPOSITORY")
                .map(Into::into)
                .or(repos.first().map(ToString::to_string)),
            branch: checkout.current_branch(),
            head_sha: Some(commit.clone()),
            ..gather::subject_of_today(Mode::Audit)
        };
        let rules = load_rules(&*tree, &settings, repos)?;
        let earlier = if settings.full { Vec::new() } else { ledger::read_all(root)? };
        let baselines = Baselines::find(checkout, &commit, request, &earlier, &rules)?;

        // A missing model is an error only if there is something to ask it.
        let models = launcher.required_models(&settings);
        let model = models.as_ref().ok().map(|models| models.main().clone());
        let set_aside = SetAside::new(&settings, &rules, &*tree, &*tree);
        let mut plan = Plan { root: Some(root.into()), ..Plan::empty(subject, settings, Reach::Review) };
        plan.subject.base_sha.clone_from(&baselines.newest);
        let planner = plan::Planner { rules: &rules, tree: &*tree, set_aside, limit: shard_limit(model.as_ref()) };
        let groups = planner.fill(&mut plan, &baselines.deltas(&scratch.store, &commit)?, request);
        let record = ledger::Run {
            slug,
            branch: plan.subject.branch.clone().unwrap_or("HEAD".into()),
            commit,
            base: baselines.newest.unwrap_or("full".into()),
            mode: if request.pr_only { PR_ONLY_MODE } else { DEFAULT_MODE }.into(),
            created_at: format!("{:.3}", jiff::Timestamp::now()),
            groups: groups.len(),
            rules: rules.mdl_rules().map(|rule| rule.id.clone()).collect(),
            digests: rules.mdl_rules().map(|rule| (rule.id.clone(), rule.digest())).collect(),
            ..ledger::Run::default()
        };
        announce(root, &record, &groups)?;

        let answerer = match answers {
            Answers::Model if groups.is_empty() => Answerer::Nobody,
            Answers::Model => Answerer::Model(Box::new(models?), None),
            Answers::Outside => Answerer::Outside(model),
        };
        let work = match (plan.settings.work_dir.as_deref().map(Path::new), request.folder.as_deref(), answers) {
            (Some(given), ..) => WorkDir::kept(Some(given), tree.clone())?,
            (None, Some(default), _) => WorkDir::kept(Some(pending::make_private(default)?), tree.clone())?,
            (None, None, Answers::Outside) => WorkDir::kept(None, tree.clone())?,
            (None, None, Answers::Model) => WorkDir::temporary()?,
        };
        let lock = pending::begin(work.path(), &record)?;
        Ok(Self { run: Run::new(plan, head, work, answerer), record, root: root.into(), _lock: Some(lock) })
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
        Ok(Self { run: Run::new(plan, head, work, answerer), record, root: checkout.root().into(), _lock: None })
    }

    /// Adds the ledger's open issues to the review and, if the audit is complete, its findings to the ledger.
    pub fn conclude(&self, review: &mut Review) -> Result<()> {
        let Self { run, record, root, .. } = self;
        if review.status == Status::OverBudget {
            return Ok(());
        }
        let own = store_for(root, &record.slug, &record.commit)?.filter(|own| own.finalized);
        let own_issues = own.as_ref().map_or(&[][..], |own| &own.issues);
        let new = carry::reconcile(run, review, &ledger::issues(root)?, own_issues);
        let done = ledger::Run { finalized: true, ..record.clone() };
        match review.status {
            Status::Skipped => {
                review.reason = Some(self.reason_to_skip().into());
                pending::write(run.work.path(), &done)
            }
            Status::Complete if run.plan.settings.dry_run => {
                log::say("This is a dry run, so the ledger was not written.");
                Ok(())
            }
            Status::Complete => {
                let entry = merged(own, ledger::Run { issues: new, ..done.clone() });
                let paths = ledger::write(root, &entry)?;
                let errors = entry.issues.iter().filter(|issue| issue.is_error).count();
                log::say(&format!(
                    "Recorded {} and {} in {} and {}",
                    text::count(errors, "error"),
                    text::count(entry.issues.len() - errors, "warning"),
                    paths.review.display(),
                    paths.resolution.display(),
                ));
                pending::write(run.work.path(), &done)
            }
            _ => {
                review.notes.push("The audit is not complete, so the ledger was not written. Run it again.".into());
                Ok(())
            }
        }
    }

    fn reason_to_skip(&self) -> &'static str {
        match (self.record.rules.is_empty(), &self.run.plan.subject.base_sha) {
            (true, _) => "This commit has no `.mdl` rule, so nothing was audited.",
            (false, None) => "No rule selects a file that can be read, so nothing was audited.",
            (false, Some(_)) => "No file that a rule selects has changed, so nothing was audited.",
        }
    }
}

/// What the store already holds. It may only be about the same commit, since its line numbers are.
fn store_for(root: &Path, slug: &str, commit: &str) -> Result<Option<ledger::Run>> {
    match ledger::read(root, slug)? {
        Some(other) if other.commit != commit => {
            misuse!("{} is the audit of another commit; choose another --slug", ledger::review_path(slug))
        }
        own => Ok(own),
    }
}

/// A second audit of one commit adds to the first.
fn merged(first: Option<ledger::Run>, mut second: ledger::Run) -> ledger::Run {
    let Some(mut first) = first else { return second };
    first.issues.append(&mut second.issues);
    // The rules of a `pr-only` run have not seen the whole tree, so they must never join those that have.
    match (first.mode == DEFAULT_MODE, second.mode == DEFAULT_MODE) {
        (true, false) => first,
        (false, true) => ledger::Run { issues: first.issues, ..second },
        _ => {
            second.rules.retain(|rule| !first.rules.contains(rule));
            first.rules.extend(second.rules);
            first.digests.extend(second.digests);
            first
        }
    }
}

fn announce(root: &Path, record: &ledger::Run, groups: &[String]) -> Result<()> {
    let ledger::Paths { review, resolution } = ledger::Paths::of(root, &record.slug)?;
    let ledger::Run { base, mode, .. } = record;
    let lines: String = (1..).zip(groups).map(|(number, group)| format!("  {number:02} {group}\n")).collect();
    log::say(&format!(
        "review:     {}\nresolution: {}\nbase:       {base}\nmode:       {mode}\ngroups:     {}\n{lines}",
        review.display(),
        resolution.display(),
        groups.len(),
    ));
    Ok(())
}
