//! Finds a pull request, the commits that bound its change, and the issues that it names.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::records::User;
use crate::domain::intent::{Issue, Message};
use crate::domain::pull::{PullRequest, RepoName};
use crate::outside::forge::api::Comparison;
use crate::outside::forge::rest::{Client, Result};

pub async fn pull(api: &Client, repo: &RepoName, number: u64) -> Result<PullRequest> {
    Ok(api.get::<Pull>(&format!("/repos/{repo}/pulls/{number}")).await?.into_domain(repo))
}

pub async fn pulls_from(api: &Client, repo: &RepoName, owner: &str, branch: &str) -> Result<Vec<PullRequest>> {
    let open: Vec<Pull> = api.list(&format!("/repos/{repo}/pulls?state=open")).await?;
    let is_owners = |head: &Repository| head.full_name.split('/').next() == Some(owner);
    let wanted =
        open.into_iter().filter(|pull| pull.head.name == branch && pull.head.repo.as_ref().is_some_and(is_owners));
    Ok(wanted.map(|pull| pull.into_domain(repo)).collect())
}

/// Those that were last active, newest first.
pub async fn latest(api: &Client, repo: &RepoName) -> Result<Vec<PullRequest>> {
    let pulls: Vec<Pull> = api.page(&format!("/repos/{repo}/pulls?state=all&sort=recentupdate"), 1).await?;
    Ok(pulls.into_iter().map(|pull| pull.into_domain(repo)).collect())
}

/// None if the commits do not show the merge base. Gitea's own `merge_base` trails a push, and a job's token may not
/// use `/compare`.
pub async fn compare(api: &Client, pull: &PullRequest) -> Result<Option<Comparison>> {
    let route = &route(pull);
    let listing = &format!("{route}/commits?verification=false&files=false&stat=false");
    let (now, commits) = tokio::try_join!(api.get::<Pull>(route), api.page::<Commit>(listing, 1))?;
    let Some(merge_base) = start_of(&commits, &pull.head_sha).filter(|_| !now.base.sha.is_empty()) else {
        return Ok(None);
    };
    // A list that is cut also has one parent outside it, so the two must agree.
    Ok((merge_base == now.merge_base).then(|| Comparison {
        base_tip: now.base.sha,
        merge_base: now.merge_base,
        commits: commits.iter().rev().map(|entry| Message::of(&entry.commit.message)).collect(),
    }))
}

pub async fn issue(api: &Client, repo: &RepoName, number: u64) -> Result<Option<Issue>> {
    let found: Option<RestIssue> = api.find(&format!("/repos/{repo}/issues/{number}")).await?;
    // Pull requests share their numbers with issues.
    Ok(found.filter(|issue| issue.pull_request.is_none()).map(|RestIssue { title, body, .. }| Issue {
        reference: format!("#{number}"),
        title,
        body,
        is_confidential: false,
    }))
}

pub fn route(pull: &PullRequest) -> String {
    format!("/repos/{}/pulls/{}", pull.repo, pull.number)
}

/// The one parent that is not among the commits, if those lead to `head`.
fn start_of<'a>(commits: &'a [Commit], head: &str) -> Option<&'a str> {
    let listed: BTreeSet<&str> = commits.iter().map(|commit| commit.sha.as_str()).collect();
    let parents: BTreeSet<&str> = commits.iter().flat_map(|commit| &commit.parents).map(|it| it.sha.as_str()).collect();
    let outside: Vec<&str> = parents.difference(&listed).copied().collect();
    (outside.len() == 1 && listed.difference(&parents).eq([&head])).then(|| outside[0])
}

#[derive(Deserialize)]
struct Pull {
    number: u64,
    html_url: String,
    title: String,
    body: String,
    user: Option<User>,
    labels: Option<Vec<Label>>,
    state: String,
    #[serde(default)]
    draft: bool,
    updated_at: Option<Timestamp>,
    merge_base: String,
    base: Branch,
    head: Branch,
}

#[derive(Deserialize)]
struct Label {
    name: String,
}

#[derive(Deserialize)]
struct Branch {
    #[serde(rename = "ref")]
    name: String,
    /// Empty once a base branch is deleted.
    sha: String,
    repo: Option<Repository>,
}

#[derive(Deserialize, PartialEq)]
struct Repository {
    full_name: String,
}

#[derive(Deserialize)]
struct Commit {
    sha: String,
    parents: Vec<Parent>,
    commit: CommitText,
}

#[derive(Deserialize)]
struct Parent {
    sha: String,
}

#[derive(Deserialize)]
struct CommitText {
    message: String,
}

#[derive(Deserialize)]
struct RestIssue {
    title: String,
    body: String,
    pull_request: Option<IgnoredAny>,
}

impl Pull {
    fn into_domain(self, asked: &RepoName) -> PullRequest {
        // A renamed repository redirects reads but not writes, so its present name is the one to keep.
        let present = self.base.repo.as_ref().and_then(|repo| repo.full_name.parse().ok());
        // With AGit, any reader pushes a change that has no branch and no fork.
        let is_agit = self.state == "open" && self.head.name.starts_with("refs/pull/");
        PullRequest {
            repo: present.unwrap_or_else(|| asked.clone()),
            number: self.number,
            url: self.html_url,
            title: self.title,
            description: self.body,
            author: self.user.unwrap_or_default().login,
            labels: self.labels.into_iter().flatten().map(|label| label.name).collect(),
            open: self.state == "open",
            draft: self.draft,
            from_fork: is_agit || self.head.repo.is_none() || self.head.repo != self.base.repo,
            updated: self.updated_at,
            recorded_base: self.merge_base,
            base_branch: self.base.name,
            head_branch: self.head.name,
            head_sha: self.head.sha,
        }
    }
}
