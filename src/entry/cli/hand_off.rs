//! `prepare`, `work` and `finalize`: the pipeline in steps, with the answers coming from anywhere.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::output::{self, Format};
use super::pull::{self, Named, Place, Posting};
use super::review::Span;
use super::{audit, report_file, waiting};
use crate::domain::misuse::misuse;
use crate::domain::review::{Mode, Status};
use crate::entry::exit::Exit;
use crate::jobs::audit::{Answers, Audit, pending};
use crate::jobs::launch::{self, Launcher};
use crate::outside::git::Checkout;
use crate::outside::ui::log;
use crate::review::gather::{self, Fetcher, Revision, Scratch};
use crate::review::plan::{Plan, Reach};
use crate::review::work::WorkDir;
use crate::review::{Judged, Round, Run};
use crate::task::{Answerer, Share, Waiting};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("target").required(true))]
#[command(group = clap::ArgGroup::new("of-audit").args(audit::Extent::FLAGS).multiple(true).conflicts_with_all(["local", "pr"]))]
#[command(group = clap::ArgGroup::new("of-local").args(Span::FLAGS).conflicts_with_all(["pr", "audit"]))]
pub struct Prepare {
    /// Prepare a branch, with its staged changes if it is checked out
    #[arg(long, group = "target")]
    local: bool,
    /// The branch [default: the one checked out]
    #[arg(long, value_name = "REF", conflicts_with_all = ["pr", "audit"])]
    branch: Option<String>,
    /// What to compare with [default: the trunk, or for an audit the last audited commit]
    #[arg(long, value_name = "REF", conflicts_with = "pr")]
    base: Option<String>,
    #[command(flatten)]
    span: Span,
    /// Prepare a pull request
    #[arg(long, value_name = "N|URL", group = "target")]
    pr: Option<String>,
    #[command(flatten)]
    place: Place,
    /// Prepare an audit of the commit that is checked out
    #[arg(long, group = "target")]
    audit: bool,
    #[command(flatten)]
    extent: audit::Extent,
}

#[derive(clap::Args)]
pub struct Work {
    /// The work directory
    dir: PathBuf,
    /// Answer only shard I of N: that share of the tasks, within 1/N of the cap
    #[arg(long, value_name = "I/N")]
    shard: Option<Share>,
}

#[derive(clap::Args)]
pub struct Finalize {
    /// The work directory [default: that of this repository's newest pending audit]
    #[arg(group = "which")]
    dir: Option<PathBuf>,
    /// The same as DIR
    #[arg(long = "dir", value_name = "DIR", group = "which")]
    named_dir: Option<PathBuf>,
    /// Take the pending audit of this name
    #[arg(long, group = "which")]
    slug: Option<String>,
    /// Take every pending audit of this repository
    #[arg(long, group = "which")]
    all: bool,
    /// Also take audits that are finalized already
    #[arg(long)]
    force: bool,
    /// Count tasks that have no answer as failed, and report what there is
    #[arg(long)]
    partial: bool,
    /// The pull request to post to, which must be the one that was prepared
    #[arg(long, value_name = "N|URL", required_if_eq("post_comments", "true"))]
    pr: Option<String>,
    #[command(flatten)]
    place: Place,
    #[command(flatten)]
    posting: Posting,
}

pub async fn prepare(launcher: &Launcher, prepare: &Prepare) -> Result<Exit> {
    if prepare.audit {
        let audit = audit::start(launcher, &prepare.extent, prepare.base.as_deref(), Answers::Outside)?;
        return offer(&audit.run, audit.judge().await?);
    }
    let mut forge = None;
    let target = match &prepare.pr {
        Some(name) => {
            let named = Named::new(name, &prepare.place);
            named.fetch(&**forge.insert(pull::connect(launcher, &named, &Posting::default()).await?)).await?
        }
        None => gather::local(
            &Checkout::here(&launcher.environment)?,
            prepare.span.of(prepare.branch.as_deref(), prepare.base.as_deref()),
        )?,
    };
    let settings = launcher.overrides.settings(&*target.policy)?;
    // The report repeats them, but only once all is answered.
    target.notes.iter().for_each(|note| log::say(note));
    // No model is needed, but one that is configured gives the window and the price to plan for.
    let model = launcher.models(&settings).ok().flatten().map(|models| models.main().clone());
    let is_from_caller = launcher.overrides.has("sarif-file") || launcher.overrides.has("upload-sarif");
    if (settings.sarif_file.is_some() || settings.upload_sarif) && (is_from_caller || prepare.pr.is_some()) {
        tracing::warn!("a work directory cannot say where SARIF goes; give sarif-file and upload-sarif to `finalize`");
    }
    let run = launch::review(target, settings, Reach::Review, Answerer::Outside(model))?;
    // Later commands may have no token, so the plan takes the precedents along.
    if !run.plan.assignment.readings.is_empty() {
        run.plan.precedents(forge.as_deref()).await;
    }
    offer(&run, run.judge(Round::default()).await?)
}

pub async fn work(launcher: &Launcher, work: &Work) -> Result<Exit> {
    let (folder, plan) = WorkDir::resume(&work.dir, &launcher.overrides)?;
    let models = launcher.required_models(&plan.settings)?;
    let head = folder.head_over(&plan, commit_with_fetching(launcher, &plan).await?);
    let run = launch::run(plan, head, folder, Answerer::Model(Box::new(models), work.shard));
    if run.judge(Round::default()).await?.is_ok_and(|judged| says_refusal(&judged)) {
        return Ok(Exit::OverBudget);
    }
    if let Some(failure) = run.runner.failure() {
        log::say(&format!("error: not every task was answered: {failure}. Run this again, or `finalize --partial`."));
        return Ok(Exit::Incomplete);
    }
    log::say(&format!("Answered. Next: reviewer finalize {}", work.dir.display()));
    Ok(Exit::Success)
}

pub async fn finalize(launcher: &Launcher, format: Format, finalize: &Finalize) -> Result<Exit> {
    let dirs = match finalize.dir.as_ref().or(finalize.named_dir.as_ref()) {
        Some(dir) => vec![dir.clone()],
        None => prepared_audits(launcher, finalize)?,
    };
    let mut exits = Vec::new();
    for dir in dirs {
        exits.push(finalize_one(launcher, format, finalize, &dir).await?);
    }
    Ok(exits.into_iter().find(|exit| *exit != Exit::Success).unwrap_or(Exit::Success))
}

/// The work directories that the flags choose among this repository's audits, oldest first.
fn prepared_audits(launcher: &Launcher, finalize: &Finalize) -> Result<Vec<PathBuf>> {
    let mut audits = pending::all(&launcher.environment, Checkout::here(&launcher.environment)?.root());
    audits.retain(|(_, record)| {
        (finalize.force || !record.finalized) && finalize.slug.as_ref().is_none_or(|slug| record.slug == *slug)
    });
    if audits.is_empty() {
        misuse!(
            "give the work directory that `prepare` printed. Without one, this takes a pending audit, and no such audit is pending here; --force takes a finalized one"
        );
    }
    let older = if finalize.all { 0 } else { audits.len() - 1 };
    Ok(audits.into_iter().skip(older).map(|(dir, _)| dir).collect())
}

async fn finalize_one(launcher: &Launcher, format: Format, finalize: &Finalize, dir: &Path) -> Result<Exit> {
    let (folder, mut plan) = WorkDir::resume(dir, &launcher.overrides)?;
    // Whoever answered could also edit the work directory, so it has no say in where the review goes.
    let mut forge = None;
    if let Some(name) = &finalize.pr {
        let named = Named::new(name, &finalize.place);
        let forge = forge.insert(pull::connect(launcher, &named, &finalize.posting).await?);
        let (repo, number) = named.locate(&**forge)?;
        let prepared = plan.history.conversation.as_ref().map(|conversation| &conversation.pull);
        let is_same_pull = prepared.is_some_and(|pull| pull.repo.is(&repo) && pull.number == number);
        // SARIF is uploaded to the subject.
        let subject_repo = plan.subject.repo.as_deref().and_then(|name| name.parse().ok());
        let is_same_subject = plan.subject.pr_number == Some(number) && subject_repo.is_some_and(|it| repo.is(&it));
        if !is_same_pull || !is_same_subject {
            misuse!(
                "{} was not prepared for {repo}#{number}; run `reviewer prepare --pr {number}` first",
                dir.display()
            );
        }
    }
    let answerer = if finalize.partial { Answerer::Nobody } else { Answerer::Outside(None) };
    if plan.subject.mode == Mode::Audit {
        let audit = Audit::resume(launcher, &Checkout::here(&launcher.environment)?, folder, plan, answerer)?;
        return match audit.judge().await? {
            Ok(judged) => audit::conclude(launcher, format, &audit, &judged),
            Err(tasks) => wait(format, &audit.run, &tasks),
        };
    }
    // For the same reason, reports go only to the caller's checkout, and only if that has the reviewed commit.
    let has_commit =
        |here: &Checkout| plan.subject.head_sha.as_ref().is_some_and(|commit| here.resolve(commit).is_ok());
    let here =
        Checkout::here(&launcher.environment).ok().filter(|here| plan.subject.mode == Mode::Local && has_commit(here));
    if let Some(here) = &here {
        plan.settings.sarif_file = launcher.overrides.settings(&*Checkout::policy(Some(here))?)?.sarif_file;
    }
    let head = folder.head_over(&plan, commit_nearby(launcher, &plan).unwrap_or_else(Revision::empty));
    let run = launch::run(plan, head, folder, answerer);
    let review = match (run.judge(Round::default()).await?, forge) {
        (Err(tasks), _) => return wait(format, &run, &tasks),
        (Ok(judged), Some(forge)) => {
            return pull::conclude(launcher, format, &*forge, &run, judged, &finalize.posting).await;
        }
        (Ok(judged), None) => judged.review(),
    };
    let exit = output::conclude(launcher, format, &run, &review)?;
    if let Some(here) = &here {
        report_file::leave(here, &review)?;
    }
    Ok(exit)
}

fn wait(format: Format, run: &Run, tasks: &Waiting) -> Result<Exit> {
    waiting::print(format, run, tasks).map(|()| Exit::Waiting)
}

/// Writes the first tasks, and says where they are.
fn offer(run: &Run, judged: Result<Judged, Waiting>) -> Result<Exit> {
    match judged {
        Ok(judged) if says_refusal(&judged) => return Ok(Exit::OverBudget),
        Ok(judged) => log::say(judged.review().reason.as_deref().unwrap_or("Every task has its answer already.")),
        Err(tasks) => waiting::print(Format::Text, run, &tasks)?,
    }
    output::print(&format!("WORK_DIR={}", run.work.path().display()))?;
    Ok(Exit::Success)
}

/// Tells the person why the run was refused, if it was.
fn says_refusal(judged: &Judged) -> bool {
    let is_refused = judged.status() == Status::OverBudget;
    if is_refused {
        log::say(&format!("error: {}", judged.review().reason.unwrap_or_default()));
    }
    is_refused
}

/// The reviewed commit, from the checkout here or the one that it was prepared in.
fn commit_nearby(launcher: &Launcher, plan: &Plan) -> Option<Revision> {
    let commit = plan.subject.head_sha.as_deref()?;
    let prepared_in = plan.root.as_deref().and_then(|root| Checkout::discover(root).ok());
    Checkout::here(&launcher.environment).into_iter().chain(prepared_in).find_map(|checkout| {
        Scratch::borrowing(Some(&checkout)).and_then(|scratch| scratch.revision(commit, commit, None)).ok()
    })
}

/// The model's tools need more than the snapshot.
async fn commit_with_fetching(launcher: &Launcher, plan: &Plan) -> Result<Revision> {
    match (commit_nearby(launcher, plan), &plan.history.conversation) {
        (Some(commit), _) => Ok(commit),
        (None, Some(prepared)) => {
            let forge = launcher.forge_with_login(&launcher.site(Some(&prepared.pull.url), None)?).await?;
            let lender = Checkout::here(&launcher.environment).ok();
            Fetcher { forge: &*forge, lender, may_fetch: true }
                .revision(&prepared.pull.repo, &prepared.pull.head_sha)
                .await
        }
        (None, None) => {
            tracing::warn!(
                "the reviewed commit is not in a checkout here, so the model's tools see only the changed files"
            );
            Ok(Revision::empty())
        }
    }
}
