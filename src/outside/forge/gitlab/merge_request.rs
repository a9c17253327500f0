//! Finds a merge request, the commits that bound its change, and the issues that it closes.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::members::User;
use super::routes;
use crate::domain::intent::{Issue, Message};
use crate::domain::pull::{PullRequest, RepoName};
use crate::outside::forge::api::Comparison;
use crate::outside::forge::rest::{Client, Result, encode};

/// The pauses, in seconds, while GitLab makes the diff of a new head.
const CATCHING_UP: [u64; 4] = [1, 2, 4, 8];

/// The commits that name one push's diff. A comment's position needs all three.
#[derive(Clone, Deserialize, Serialize)]
pub struct Version {
    #[serde(rename(deserialize = "base_commit_sha"))]
    base_sha: Option<String>,
    #[serde(rename(deserialize = "start_commit_sha"))]
    start_sha: Option<String>,
    #[serde(rename(deserialize = "head_commit_sha"))]
    head_sha: Option<String>,
}

#[derive(Deserialize)]
pub struct Pipeline {
    pub id: u64,
    /// For a merged result, this is not the merge request's head.
    pub sha: String,
}

/// The pipeline by which GitLab decides whether the merge request may be merged.
pub async fn head_pipeline(api: &Client, pull: &PullRequest) -> Result<Option<Pipeline>> {
    Ok(api.get::<MergeRequest>(&routes::of(pull)).await?.head_pipeline)
}

pub async fn pull(api: &Client, repo: &RepoName, number: u64) -> Result<PullRequest> {
    Ok(api.get::<MergeRequest>(&routes::numbered(repo, number)).await?.into_domain(repo))
}

/// Those with comments that were last active, newest first.
pub async fn latest(api: &Client, repo: &RepoName) -> Result<Vec<PullRequest>> {
    let route = format!("{}/merge_requests?order_by=updated_at&sort=desc", routes::project(repo));
    let with_notes = api.page::<MergeRequest>(&route, 1).await?.into_iter().filter(|it| it.user_notes_count > 0);
    Ok(with_notes.map(|request| request.into_domain(repo)).collect())
}

/// None if GitLab still has no diff of the head.
pub async fn version(api: &Client, pull: &PullRequest) -> Result<Option<Version>> {
    let (route, mut pauses) = (format!("{}/versions", routes::of(pull)), CATCHING_UP.into_iter());
    loop {
        let versions: Vec<Version> = api.page(&route, 1).await?;
        let found = versions.into_iter().find(|version| version.head_sha.as_ref() == Some(&pull.head_sha));
        let Some(seconds) = pauses.next().filter(|_| found.is_none()) else { return Ok(found) };
        tracing::info!("GitLab has no diff of this head yet; waiting {seconds} s");
        tokio::time::sleep(Duration::from_secs(seconds)).await;
    }
}

pub async fn previous_head(api: &Client, pull: &PullRequest) -> Result<Option<String>> {
    let newest_first: Vec<Version> = api.page(&format!("{}/versions", routes::of(pull)), 1).await?;
    Ok(newest_first.into_iter().filter_map(|version| version.head_sha).find(|head| *head != pull.head_sha))
}

/// The merge base is that of GitLab's own diff, against which it reads the positions of comments.
pub async fn compare(api: &Client, pull: &PullRequest) -> Result<Option<Comparison>> {
    let branch = format!("{}/repository/branches/{}", routes::project(&pull.repo), encode(&pull.base_branch));
    let commits = format!("{}/commits", routes::of(pull));
    let (version, branch, commits) =
        tokio::try_join!(version(api, pull), api.get::<Branch>(&branch), api.page::<Commit>(&commits, 1))?;
    Ok(version.and_then(|version| version.base_sha).map(|merge_base| Comparison {
        base_tip: branch.commit.id,
        merge_base,
        commits: commits.iter().rev().map(|commit| Message::of(&commit.message)).collect(),
    }))
}

pub async fn closed_issues(api: &Client, pull: &PullRequest) -> Result<Vec<Issue>> {
    let issues: Vec<RestIssue> = api.page(&format!("{}/closes_issues", routes::of(pull)), 1).await?;
    if issues.is_empty() {
        return Ok(Vec::new());
    }
    let here = api.get::<MergeRequest>(&routes::of(pull)).await?.target_project_id;
    Ok(issues.into_iter().filter_map(|issue| issue.seen_from(Some(here))).collect())
}

pub async fn issue(api: &Client, repo: &RepoName, number: u64) -> Result<Option<Issue>> {
    let found: Option<RestIssue> = api.find(&format!("{}/issues/{number}", routes::project(repo))).await?;
    Ok(found.and_then(|issue| issue.seen_from(None)))
}

#[derive(Deserialize)]
struct MergeRequest {
    iid: u64,
    web_url: String,
    title: String,
    description: Option<String>,
    author: Option<User>,
    labels: Vec<String>,
    state: String,
    #[serde(default)]
    draft: bool,
    updated_at: Option<Timestamp>,
    source_branch: String,
    target_branch: String,
    source_project_id: Option<u64>,
    target_project_id: u64,
    sha: Option<String>,
    /// Missing in a list, and empty just after a merge request is made.
    diff_refs: Option<DiffRefs>,
    head_pipeline: Option<Pipeline>,
    references: References,
    user_notes_count: u64,
}

#[derive(Deserialize)]
struct DiffRefs {
    base_sha: Option<String>,
}

#[derive(Deserialize)]
struct References {
    /// Such as `group/name!12`.
    full: String,
}

#[derive(Deserialize)]
struct Branch {
    commit: Commit,
}

#[derive(Deserialize)]
struct Commit {
    id: String,
    message: String,
}

/// One in an outside tracker has nothing but a title.
#[derive(Deserialize)]
struct RestIssue {
    iid: Option<u64>,
    project_id: Option<u64>,
    title: String,
    description: Option<String>,
    #[serde(default)]
    confidential: bool,
}

impl MergeRequest {
    fn into_domain(self, asked: &RepoName) -> PullRequest {
        // A project that was moved redirects reads but not writes, so its present name is the one to keep.
        let present = self.references.full.split_once('!').and_then(|(path, _)| path.parse().ok());
        PullRequest {
            repo: present.unwrap_or_else(|| asked.clone()),
            number: self.iid,
            url: self.web_url,
            title: self.title,
            description: self.description.unwrap_or_default(),
            author: self.author.unwrap_or_default().username,
            labels: self.labels,
            open: self.state == "opened",
            draft: self.draft,
            from_fork: self.source_project_id != Some(self.target_project_id),
            updated: self.updated_at,
            recorded_base: self.diff_refs.and_then(|refs| refs.base_sha).unwrap_or_default(),
            base_branch: self.target_branch,
            head_branch: self.source_branch,
            head_sha: self.sha.unwrap_or_default(),
        }
    }
}

impl RestIssue {
    /// `project` is the merge request's, where the issue may be in another.
    fn seen_from(self, project: Option<u64>) -> Option<Issue> {
        let is_here = project.is_none() || project == self.project_id;
        let home = if is_here { "" } else { "another project's " };
        Some(Issue {
            reference: format!("{home}#{}", self.iid?),
            title: self.title,
            body: self.description.unwrap_or_default(),
            // Another project may have readers of its own.
            is_confidential: self.confidential || !is_here,
        })
    }
}
