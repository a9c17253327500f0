//! `pr`: naming a pull request, reviewing it, and posting if asked.

use std::path::Path;

use anyhow::Result;

use super::output::{self, Format};
use crate::domain::pull::RepoName;
use crate::exit::{Exit, misuse};
use crate::git::Checkout;
use crate::launch::{self, Launcher};
use crate::review::target::{self, Forge, Target};
use crate::review::{Judged, Publication, Run};
use crate::ui::log;

#[derive(clap::Args)]
pub struct Pr {
    /// The pull request's number or address
    #[arg(value_name = "N|URL")]
    pub pull: String,
    #[command(flatten)]
    pub place: Place,
    #[command(flatten)]
    pub posting: Posting,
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
pub struct Posting {
    /// Post the review, after asking
    #[arg(long)]
    pub post_comments: bool,
    /// Post without asking
    #[arg(long, short = 'y', requires = "post_comments")]
    pub assume_yes: bool,
}

pub async fn review(launcher: &Launcher, format: Format, pr: &Pr) -> Result<Exit> {
    let forge = connect(launcher, &pr.posting)?;
    let target = fetch(launcher, &forge, &pr.pull, &pr.place).await?;
    if pr.estimate {
        return super::estimate::print(launcher, format, target);
    }
    let run = super::review::start(launcher, target)?;
    let judged = run.judge(None).await?;
    conclude(launcher, format, &forge, &run, judged, &pr.posting).await
}

pub fn connect(launcher: &Launcher, posting: &Posting) -> Result<Forge> {
    let forge = launcher.forge(launcher.github_token())?;
    if posting.post_comments && !forge.has_token() {
        misuse!("posting needs a GitHub token; give --github-token, set GITHUB_TOKEN, or run `gh auth login`");
    }
    Ok(forge)
}

pub async fn fetch(launcher: &Launcher, forge: &Forge, name: &str, place: &Place) -> Result<Target> {
    let checkout = Checkout::discover(Path::new(".")).ok();
    let (repo, number) = locate(launcher, name, place, checkout.as_ref())?;
    forge.target(forge.client.pull(&repo, number).await?, checkout.as_ref()).await
}

/// Posts if that was asked for and agreed to, then reports.
pub async fn conclude(
    launcher: &Launcher,
    format: Format,
    forge: &Forge,
    run: &Run,
    mut judged: Judged,
    posting: &Posting,
) -> Result<Exit> {
    let settings = &run.plan.settings;
    let mut refused = false;
    if posting.post_comments && !settings.dry_run {
        if posting.assume_yes {
            run.approve(&mut judged);
            refused = run.publish(&forge.client, &mut judged).await == Publication::Refused;
        } else {
            log::say("error: nothing was posted, as there is no terminal to ask on; add --assume-yes to post unasked");
            refused = true;
        }
    }
    let review = &mut judged.review;
    if let Some(number) = review.subject.pr_number.filter(|_| settings.upload_sarif && !settings.dry_run)
        && let Some(sarif) = launch::write_sarif(review, settings, None)?
    {
        launch::upload_sarif(forge, review, &format!("refs/pull/{number}/head"), &sarif).await;
    }
    let exit = output::conclude(launcher, format, run, review)?;
    Ok(if refused { Exit::Incomplete } else { exit })
}

/// The repository and number that `123`, `#123` or an address names.
pub fn locate(launcher: &Launcher, name: &str, place: &Place, checkout: Option<&Checkout>) -> Result<(RepoName, u64)> {
    if let Ok(number) = name.trim().trim_start_matches('#').parse() {
        let Some(repo) = place.repo.clone().or_else(|| checkout.map(target::repos_of)?.into_iter().next()) else {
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
