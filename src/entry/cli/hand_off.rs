//! `prepare`, `work` and `finalize`: the pipeline in steps, with the answers coming from anywhere.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::audit;
use super::output::{self, Format};
use super::pull::{self, Place, Posting};
use crate::domain::misuse::misuse;
use crate::domain::review::{Mode, Status};
use crate::domain::text;
use crate::entry::exit::Exit;
use crate::jobs::audit::{Answers, Audit, pending};
use crate::jobs::launch::Launcher;
use crate::outside::git::Checkout;
use crate::outside::ui::log;
use crate::report::defuse;
use crate::review::gather::{self, Revision, Scratch};
use crate::review::plan::{Plan, Reach};
use crate::review::work::directory::WorkDir;
use crate::review::{Judged, Run, Waiting};
use crate::task::{Answerer, Share};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("target").required(true))]
#[command(group = clap::ArgGroup::new("of-audit").args(audit::Scope::FLAGS).multiple(true).conflicts_with_all(["local", "pr"]))]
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
    /// Prepare a pull request
    #[arg(long, value_name = "N|URL", group = "target")]
    pr: Option<String>,
    #[command(flatten)]
    place: Place,
    /// Prepare an audit of the commit that is checked out
    #[arg(long, group = "target")]
    audit: bool,
    #[command(flatten)]
    scope: audit::Scope,
}

#[derive(clap::Args)]
pub struct Work {
    /// The work directory
    dir: PathBuf,
    /// Answer only this part of the tasks, within this part of the cap
    #[arg(long, value_name = "I/N")]
    shard: Option<Share>,
}

#[derive(clap::Args)]
pub struct Finalize {
    /// The work directory [default: that of this repository's newest pending audit]
    #[arg(group = "which")]
    dir: Option<PathBuf>,
    /// The same as DIR
    #[arg(long = "dir", value_name = "DIR", group = "which", hide_short_help = true)]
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
        let audit = audit::start(launcher, &prepare.scope, prepare.base.as_deref(), Answers::Outside)?;
        return offer(&audit.run).await;
    }
    let target = match &prepare.pr {
        Some(name) => {
            pull::fetch(launcher, &pull::connect(launcher, &Posting::default())?, name, &prepare.place).await?
        }
        None => {
            gather::branch(&Checkout::discover(Path::new("."))?, prepare.branch.as_deref(), prepare.base.as_deref())?
        }
    };
    let settings = launcher.overrides.settings(&*target.policy)?;
    // No model is needed, but one that is configured gives the window and the price to plan for.
    let models = launcher.models(&settings).ok().flatten();
    let work = WorkDir::kept(settings.work_dir.as_deref().map(Path::new), target.base.clone())?;
    let (plan, head) = Plan::of(target, settings, Reach::Review, models.as_ref().map(|models| models.main()))?;
    let run = Run::new(plan, head, work, Answerer::Outside(models.map(|models| models.main().clone())));
    offer(&run).await
}

pub async fn work(launcher: &Launcher, work: &Work) -> Result<Exit> {
    let (folder, plan) = resume(launcher, &work.dir)?;
    let models = launcher.required_models(&plan.settings)?;
    let head = folder.head_over(&plan, commit_with_fetching(launcher, &plan).await?);
    let run = Run::new(plan, head, folder, Answerer::Model(Box::new(models), work.shard));
    let refusal = step(&run).await?.ok().filter(|judged| judged.review.status == Status::OverBudget);
    if let Some(Judged { review, .. }) = refusal {
        log::say(&format!("error: {}", review.reason.unwrap_or_default()));
        return Ok(Exit::OverBudget);
    }
    if let Some(failure) = run.runner.records().into_iter().find_map(|record| record.failure) {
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
    let mut audits = pending::all(&launcher.environment, Checkout::discover(Path::new("."))?.root());
    audits.retain(|(_, record)| {
        (finalize.force || !record.finalized) && finalize.slug.as_ref().is_none_or(|slug| record.slug == *slug)
    });
    if audits.is_empty() {
        misuse!("no such audit is pending here; give the work directory, or add --force for one that is finalized");
    }
    let older = if finalize.all { 0 } else { audits.len() - 1 };
    Ok(audits.into_iter().skip(older).map(|(dir, _)| dir).collect())
}

async fn finalize_one(launcher: &Launcher, format: Format, finalize: &Finalize, dir: &Path) -> Result<Exit> {
    let (folder, plan) = resume(launcher, dir)?;
    // Whoever answered could also edit the work directory, so it has no say in where the review goes.
    if let Some(name) = &finalize.pr {
        let (repo, number) =
            pull::locate(launcher, name, &finalize.place, Checkout::discover(Path::new(".")).ok().as_ref())?;
        if !plan
            .conversation
            .as_ref()
            .is_some_and(|prepared| prepared.pull.repo.is(&repo) && prepared.pull.number == number)
        {
            misuse!(
                "{} was not prepared for {repo}#{number}; run `reviewer prepare --pr {number}` first",
                dir.display()
            );
        }
    }
    let answerer = if finalize.partial { Answerer::Nobody } else { Answerer::Outside(None) };
    if plan.subject.mode == Mode::Audit {
        let audit = Audit::resume(launcher, &Checkout::discover(Path::new("."))?, folder, plan, answerer)?;
        return match step(&audit.run).await? {
            Ok(judged) => audit::conclude(launcher, format, &audit, judged.review),
            Err(waiting) => wait(format, &waiting),
        };
    }
    let head = folder.head_over(&plan, commit_nearby(&plan).unwrap_or_else(Revision::empty));
    let run = Run::new(plan, head, folder, answerer);
    match step(&run).await? {
        Ok(judged) if finalize.pr.is_some() => {
            pull::conclude(
                launcher,
                format,
                &pull::connect(launcher, &finalize.posting)?,
                &run,
                judged,
                &finalize.posting,
            )
            .await
        }
        Ok(judged) => output::conclude(launcher, format, &run, &judged.review),
        Err(waiting) => wait(format, &waiting),
    }
}

fn wait(format: Format, waiting: &Waiting) -> Result<Exit> {
    match format {
        Format::Json => output::print(&serde_json::json!({ "status": "waiting", "tasks": waiting.0 }).to_string())?,
        _ => list(waiting)?,
    }
    Ok(Exit::Waiting)
}

/// Writes the first tasks, and says where they are.
async fn offer(run: &Run) -> Result<Exit> {
    match step(run).await? {
        Ok(Judged { review, .. }) if review.status == Status::OverBudget => {
            log::say(&format!("error: {}", review.reason.unwrap_or_default()));
            return Ok(Exit::OverBudget);
        }
        Ok(Judged { review, .. }) => log::say(review.reason.as_deref().unwrap_or("Every task has its answer already.")),
        Err(waiting) => list(&waiting)?,
    }
    output::print(&format!("WORK_DIR={}", run.work.path().display()))?;
    Ok(Exit::Success)
}

/// Goes as far as the answers allow.
async fn step(run: &Run) -> Result<Result<Judged, Waiting>> {
    run.judge(None).await.map(Ok).or_else(|error| error.downcast().map(Err))
}

fn list(Waiting(prompts): &Waiting) -> Result<()> {
    log::say(&format!(
        "{} to answer. Each file says how; then run `reviewer finalize`.",
        text::count(prompts.len(), "task")
    ));
    prompts.iter().try_for_each(|path| output::print(&defuse::terminal(&path.to_string_lossy())))
}

fn resume(launcher: &Launcher, dir: &Path) -> Result<(WorkDir, Plan)> {
    let (folder, mut plan) = WorkDir::resume(dir)?;
    plan.settings = launcher.overrides.settings_after(&plan.settings)?;
    Ok((folder, plan))
}

/// The reviewed commit, from the checkout here or the one that it was prepared in.
fn commit_nearby(plan: &Plan) -> Option<Revision> {
    let commit = plan.subject.head_sha.as_deref()?;
    let folders = [Path::new(".")].into_iter().chain(plan.root.as_deref());
    folders.filter_map(|folder| Checkout::discover(folder).ok()).find_map(|checkout| {
        Scratch::borrowing(Some(&checkout)).and_then(|scratch| scratch.revision(commit, commit, None)).ok()
    })
}

/// The model's tools need more than the snapshot.
async fn commit_with_fetching(launcher: &Launcher, plan: &Plan) -> Result<Revision> {
    match (commit_nearby(plan), &plan.conversation) {
        (Some(commit), _) => Ok(commit),
        (None, Some(prepared)) => {
            let forge = pull::connect(launcher, &Posting::default())?;
            forge
                .revision(
                    &prepared.pull.repo,
                    &prepared.pull.head_sha,
                    Checkout::discover(Path::new(".")).ok().as_ref(),
                )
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
