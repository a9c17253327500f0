//! `pr`: naming a pull request, reviewing it, and posting if asked.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tracing::warn;

use super::output::{self, Format};
use crate::config::ForgeName;
use crate::domain::misuse::misuse;
use crate::domain::pull::RepoName;
use crate::domain::review::Status;
use crate::entry::exit::Exit;
use crate::jobs::commit_status::Indicator;
use crate::jobs::launch::{self, Launcher};
use crate::jobs::post::{self, Posted};
use crate::jobs::setup::doctor;
use crate::jobs::{findings_gate, spending};
use crate::outside::forge::Forge;
use crate::outside::git::Checkout;
use crate::outside::ui::log;
use crate::review::gather::{self, Fetcher, Target};
use crate::review::plan::Reach;
use crate::review::{Judged, Round, Run, publish};

#[derive(Default, clap::Args)]
pub struct Pr {
    #[command(flatten)]
    pub pull: Named,
    #[command(flatten)]
    pub posting: Posting,
    /// Show the findings first, to approve them, have them revised, or abort
    #[arg(long)]
    pub findings_gate: bool,
    /// Print the expected tokens and cost per agent, and spend nothing
    #[arg(long)]
    pub estimate: bool,
}

// The flags that name a pull request, and say where its commits come from.
#[derive(Default, clap::Args)]
pub struct Named {
    /// The pull request's number or address
    #[arg(value_name = "N|URL")]
    pub pull: String,
    #[command(flatten)]
    pub place: Place,
    /// Take commits from this checkout, and fetch only what it lacks [default: the current one]
    #[arg(long, value_name = "PATH")]
    pub clone_repo: Option<PathBuf>,
    /// Fetch nothing: the commits must be in the checkout
    #[arg(long)]
    pub no_clone: bool,
}

#[derive(Default, Clone, clap::Args)]
pub struct Place {
    /// The repository [default: that of the upstream remote, else origin]
    #[arg(long, value_name = "OWNER/NAME")]
    pub repo: Option<RepoName>,
}

#[derive(Default, clap::Args)]
pub struct Posting {
    /// Post the review, after asking
    #[arg(long)]
    pub post_comments: bool,
    /// Post without asking
    #[arg(long, short = 'y', requires = "post_comments")]
    pub assume_yes: bool,
}

pub async fn review(launcher: &Launcher, format: Format, pr: &Pr) -> Result<Exit> {
    let gate = if pr.findings_gate { output::dialog(launcher) } else { None };
    if pr.findings_gate && gate.is_none() {
        misuse!("--findings-gate needs a terminal to ask on; run it in one, add --web, or leave the flag out");
    }
    let forge = connect(launcher, &pr.pull, &pr.posting).await?;
    let target = pr.pull.fetch(&*forge).await?;
    if pr.estimate {
        return super::estimate::print(launcher, format, target);
    }
    let settings = launcher.overrides.settings(&*target.policy)?;
    let answerer = launcher.answerer(&settings)?;
    if pr.posting.post_comments {
        publish::ensure_can_post(&*forge, &target, &settings, &answerer).await?;
    }
    let run = launch::review(target, settings, Reach::Review, answerer)?;
    let mut judged = if pr.posting.assume_yes && gate.is_none() {
        let indicator = indicator(&*forge, &run);
        indicator.begin().await;
        let judged = spending::judge(&*forge, &run, None).await;
        if judged.is_err() {
            indicator.end(None).await;
        }
        let judged = judged?;
        spending::tell_if_refused(&*forge, &run, &judged).await;
        judged
    } else {
        run.judge(Round::on(&*forge)).await??
    };
    if let Some(dialog) = gate {
        let Some(approved) = findings_gate::gate(&*dialog, &run, judged).await? else {
            log::say("Aborted. Nothing was posted.");
            return Ok(Exit::Incomplete);
        };
        judged = approved;
    }
    conclude(launcher, format, &*forge, &run, judged, &pr.posting).await
}

/// Also says what stands in the way of posting, before anything is spent.
pub async fn connect(launcher: &Launcher, pull: &Named, posting: &Posting) -> Result<Box<dyn Forge>> {
    let forge = pull.place.forge(launcher, Some(&pull.pull), pull.lender()?.as_ref()).await?;
    if posting.post_comments && !forge.has_token() {
        misuse!("posting needs a {} token; {}", forge.profile().name, forge.profile().token_remedy);
    }
    if posting.post_comments && !posting.assume_yes && output::dialog(launcher).is_none() {
        warn!("nothing will be posted, as there is no terminal to ask on; add --assume-yes to post unasked");
    }
    Ok(forge)
}

/// Posts if that was asked for and agreed to, then reports. The report is printed after a refusal too, as it is paid for.
pub async fn conclude(
    launcher: &Launcher,
    format: Format,
    forge: &dyn Forge,
    run: &Run,
    mut judged: Judged,
    posting: &Posting,
) -> Result<Exit> {
    let settings = &run.plan.settings;
    output::show_on_page(&judged.review());
    let dialog = if posting.assume_yes { None } else { output::dialog(launcher) };
    let may_post = dialog.is_some() || posting.assume_yes || settings.dry_run || judged.status() == Status::OverBudget;
    let (mut review, posted) = match (posting.post_comments, may_post) {
        (false, _) => (judged.review(), Ok(Posted::Done)),
        (true, false) => (judged.review(), Ok(Posted::Refused)),
        (true, true) => match post::post(forge, run, &mut judged, dialog.as_deref()).await {
            Ok((review, posted)) => (review, Ok(posted)),
            Err(cancelled) => (judged.review(), Err(cancelled)),
        },
    };
    // Whoever is asked agrees to a review, so a refusal that they were not asked about sets no status.
    let was_agreed = matches!(posted, Ok(Posted::Done)) && review.status != Status::OverBudget;
    if posting.post_comments && (posting.assume_yes || was_agreed) {
        indicator(forge, run).end(Some(&review)).await;
    }
    if settings.upload_sarif
        && !settings.dry_run
        && matches!(posted, Ok(Posted::Done | Posted::Refused))
        && let Some(number) = review.subject.pr_number
        && let Some(sarif) = launch::write_sarif(&review, settings, None)?
    {
        launch::upload_sarif(forge, &mut review, &forge.profile().head_ref(number), &sarif).await;
    }
    let exit = output::conclude(launcher, format, run, &review)?;
    if !matches!(posted, Ok(Posted::Done)) {
        log::say("Nothing was posted.");
    }
    Ok(if posted? == Posted::Refused { Exit::Incomplete } else { exit })
}

fn indicator<'a>(forge: &'a dyn Forge, run: &'a Run) -> Indicator<'a> {
    let then = run.plan.history.conversation.as_ref().expect("only a pull request's review is posted");
    Indicator::new(forge, then, &run.plan.settings, None)
}

impl Place {
    /// `pull` is what names the pull request, if there is one.
    pub async fn forge(
        &self,
        launcher: &Launcher,
        pull: Option<&str>,
        checkout: Option<&Checkout>,
    ) -> Result<Box<dyn Forge>> {
        let site = launcher.site(pull, checkout)?;
        match (&self.repo, &site.unknown_host) {
            (None, Some(host)) => misuse!("{}", doctor::unknown_forge(host)),
            (Some(repo), _) if repo.owner.contains('/') && site.forge != ForgeName::GitLab => {
                misuse!("`{repo}` is not a repository; write it as OWNER/NAME, or for subgroups add --forge gitlab")
            }
            _ => launcher.forge_with_login(&site).await,
        }
    }

    /// The one that was given, or else that of the first remote.
    pub fn repo(&self, forge: &dyn Forge, checkout: Option<&Checkout>) -> Option<RepoName> {
        self.repo.clone().or_else(|| gather::repo_on(forge, checkout?))
    }
}

impl Named {
    pub fn new(pull: &str, place: &Place) -> Self {
        Self { pull: pull.into(), place: place.clone(), ..Self::default() }
    }

    pub async fn fetch(&self, forge: &dyn Forge) -> Result<Target> {
        let fetcher = Fetcher { forge, lender: self.lender()?, may_fetch: !self.no_clone };
        let (repo, number) = self.locate(forge)?;
        fetcher.target(forge.pull(&repo, number).await?).await
    }

    /// The repository and number that `123`, `#123`, `!123` or an address names.
    pub fn locate(&self, forge: &dyn Forge) -> Result<(RepoName, u64)> {
        let given = self.place.repo.clone();
        if let Ok(number) = self.pull.trim().trim_start_matches(['#', '!']).parse() {
            let Some(repo) = self.place.repo(forge, self.lender()?.as_ref()) else {
                misuse!("no remote here names a repository; give --repo OWNER/NAME, or the pull request's address");
            };
            return Ok((repo, number));
        }
        let (repo, number) = forge.locate(&self.pull)?;
        if let Some(given) = given.filter(|given| !given.is(&repo)) {
            misuse!("the address is in {repo}, and --repo is {given}; give only one of them");
        }
        Ok((repo, number))
    }

    fn lender(&self) -> Result<Option<Checkout>> {
        match &self.clone_repo {
            Some(path) => Checkout::discover(path).map(Some).context("cannot use --clone-repo"),
            // Settings come from the base branch, so a checkout that cannot be opened only costs a fetch.
            None => Ok(Checkout::discover(Path::new(".")).ok()),
        }
    }
}
