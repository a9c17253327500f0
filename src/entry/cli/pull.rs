//! `pr`: naming a pull request, reviewing it, and posting if asked.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tracing::warn;

use super::consent;
use super::output::{self, Format};
use crate::domain::misuse::misuse;
use crate::domain::pull::RepoName;
use crate::domain::review::Status;
use crate::entry::exit::Exit;
use crate::jobs::launch::{self, Launcher};
use crate::outside::forge::github::login;
use crate::outside::git::Checkout;
use crate::outside::ui::log;
use crate::review::gather::{self, Forge, Target};
use crate::review::{Judged, Publication, Run};

#[derive(Default, clap::Args)]
pub struct Pr {
    /// The pull request's number or address
    #[arg(value_name = "N|URL")]
    pub pull: String,
    #[command(flatten)]
    pub place: Place,
    #[command(flatten)]
    pub source: Source,
    #[command(flatten)]
    pub posting: Posting,
    /// Show the findings first, to approve them, have them revised, or abort
    #[arg(long)]
    pub findings_gate: bool,
    /// Print the expected tokens and cost per agent, and spend nothing
    #[arg(long)]
    pub estimate: bool,
}

#[derive(Default, clap::Args)]
pub struct Place {
    /// The repository [default: that of the upstream remote, else origin]
    #[arg(long, value_name = "OWNER/NAME")]
    pub repo: Option<RepoName>,
}

#[derive(Default, clap::Args)]
pub struct Source {
    /// Take commits from this checkout, and fetch only what it lacks [default: the current one]
    #[arg(long, value_name = "PATH")]
    clone_repo: Option<PathBuf>,
    /// Fetch nothing: the commits must be in the checkout
    #[arg(long)]
    no_clone: bool,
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

#[derive(Clone, Copy, PartialEq, Eq)]
enum Delivery {
    Done,
    /// A person said no.
    Declined,
    /// GitHub refused, or there was nobody to ask.
    Failed,
}

pub async fn review(launcher: &Launcher, format: Format, pr: &Pr) -> Result<Exit> {
    let gate = output::dialog(launcher).filter(|_| pr.findings_gate);
    if pr.findings_gate && gate.is_none() {
        misuse!("--findings-gate needs a terminal to ask on; run it in one, or leave the flag out");
    }
    let (forge, target) = pr.source.open(launcher, connect(launcher, &pr.posting)?, &pr.pull, &pr.place).await?;
    if pr.estimate {
        return super::estimate::print(launcher, format, target);
    }
    let run = super::review::start(launcher, target)?;
    let mut judged = run.judge(None).await?;
    if let Some(dialog) = &gate {
        let Some(approved) = consent::gate(dialog, &run, judged).await? else {
            log::say("Aborted. Nothing was posted.");
            return Ok(Exit::Incomplete);
        };
        judged = approved;
    }
    conclude(launcher, format, &forge, &run, judged, &pr.posting).await
}

/// Also says what stands in the way of posting, before anything is spent.
pub fn connect(launcher: &Launcher, posting: &Posting) -> Result<Forge> {
    let token = launcher.github_token().or_else(|| login::from_gh(&launcher.environment.github_endpoints()));
    let forge = launcher.forge(token)?;
    if posting.post_comments && !forge.has_token() {
        misuse!("posting needs a GitHub token; give --github-token, set GITHUB_TOKEN, or run `gh auth login`");
    }
    if posting.post_comments && !posting.assume_yes && output::dialog(launcher).is_none() {
        warn!("nothing will be posted, as there is no terminal to ask on; add --assume-yes to post unasked");
    }
    Ok(forge)
}

pub async fn fetch(launcher: &Launcher, forge: &Forge, name: &str, place: &Place) -> Result<Target> {
    fetch_with(launcher, forge, name, place, Checkout::discover(Path::new(".")).ok()).await
}

/// Posts if that was asked for and agreed to, then reports. The report is printed after a refusal too, as it is paid for.
pub async fn conclude(
    launcher: &Launcher,
    format: Format,
    forge: &Forge,
    run: &Run,
    mut judged: Judged,
    posting: &Posting,
) -> Result<Exit> {
    let settings = &run.plan.settings;
    let posts = posting.post_comments && !settings.dry_run && judged.review.status != Status::OverBudget;
    let delivery = if posts { deliver(launcher, forge, run, &mut judged, posting).await } else { Ok(Delivery::Done) };
    let review = &mut judged.review;
    let may_upload =
        settings.upload_sarif && !settings.dry_run && matches!(delivery, Ok(Delivery::Done | Delivery::Failed));
    if let Some(number) = review.subject.pr_number.filter(|_| may_upload)
        && let Some(sarif) = launch::write_sarif(review, settings, None)?
    {
        launch::upload_sarif(forge, review, &format!("refs/pull/{number}/head"), &sarif).await;
    }
    let exit = output::conclude(launcher, format, run, review)?;
    if !matches!(delivery, Ok(Delivery::Done)) {
        log::say("Nothing was posted.");
    }
    Ok(if delivery? == Delivery::Failed { Exit::Incomplete } else { exit })
}

impl Source {
    /// Also gives the forge back, which with `--no-clone` fetches nothing.
    pub async fn open(&self, launcher: &Launcher, forge: Forge, name: &str, place: &Place) -> Result<(Forge, Target)> {
        let lender = match &self.clone_repo {
            Some(path) => Some(Checkout::discover(path).context("cannot use --clone-repo")?),
            None => Checkout::discover(Path::new(".")).ok(),
        };
        let forge = if self.no_clone { forge.without_fetching() } else { forge };
        let target = fetch_with(launcher, &forge, name, place, lender).await?;
        Ok((forge, target))
    }
}

/// The repository and number that `123`, `#123` or an address names.
pub fn locate(launcher: &Launcher, name: &str, place: &Place, checkout: Option<&Checkout>) -> Result<(RepoName, u64)> {
    if let Ok(number) = name.trim().trim_start_matches('#').parse() {
        let Some(repo) = place.repo.clone().or_else(|| checkout.map(gather::repos_of)?.into_iter().next()) else {
            misuse!("no remote here names a repository; give --repo OWNER/NAME, or the pull request's address");
        };
        return Ok((repo, number));
    }
    let address = url::Url::parse(name.trim()).ok();
    let parts: Vec<&str> = address.iter().flat_map(url::Url::path_segments).flatten().collect();
    let found = match parts[..] {
        [owner, repo, "pull", number, ..] => {
            format!("{owner}/{repo}").parse::<RepoName>().ok().zip(number.parse().ok())
        }
        _ => None,
    };
    let Some(((repo, number), address)) = found.zip(address.as_ref()) else {
        misuse!(
            "`{name}` is not a pull request; give its number, or its address like https://github.com/OWNER/NAME/pull/7"
        );
    };
    // The token goes only to the server that it was given for.
    let server = launcher.environment.github_endpoints().server;
    if url::Url::parse(&server)
        .is_ok_and(|server| server.host_str() != address.host_str().map(|host| host.trim_start_matches("www.")))
    {
        misuse!(
            "that pull request is not on {server}; set GITHUB_SERVER_URL to {}",
            address.origin().ascii_serialization()
        );
    }
    if let Some(given) = place.repo.as_ref().filter(|given| !given.is(&repo)) {
        misuse!("the address is in {repo}, and --repo is {given}; give only one of them");
    }
    Ok((repo, number))
}

async fn fetch_with(
    launcher: &Launcher,
    forge: &Forge,
    name: &str,
    place: &Place,
    lender: Option<Checkout>,
) -> Result<Target> {
    let (repo, number) = locate(launcher, name, place, lender.as_ref())?;
    forge.target(forge.client.pull(&repo, number).await?, lender.as_ref()).await
}

async fn deliver(
    launcher: &Launcher,
    forge: &Forge,
    run: &Run,
    judged: &mut Judged,
    posting: &Posting,
) -> Result<Delivery> {
    let dialog = output::dialog(launcher).filter(|_| !posting.assume_yes);
    if dialog.is_none() && !posting.assume_yes {
        return Ok(Delivery::Failed);
    }
    run.approve(judged);
    let agreed = dialog.map_or(Ok(true), |dialog| {
        let agreed = consent::to_post(&dialog, run, judged);
        dialog.heading("Report");
        agreed
    });
    if !matches!(agreed, Ok(true)) {
        judged.review.mark_unsent();
        return agreed.map(|_| Delivery::Declined);
    }
    let refused = run.publish(&forge.client, judged).await == Publication::Refused;
    Ok(if refused { Delivery::Failed } else { Delivery::Done })
}
