//! Finds a pull request and the commits that bound its change.

use std::time::Duration;

use jiff::Timestamp;
use serde::Deserialize;

use super::endpoints::encode;
use super::error::Error;
use super::transport::Transport;
use crate::domain::intent::Message;
use crate::domain::pull::{PullRequest, RepoName};
use crate::outside::forge::api::Comparison;

/// The pauses before asking again whether the head has really moved.
const SECOND_LOOKS: [u64; 2] = [1, 2];

pub async fn pull(api: &Transport, repo: &RepoName, number: u64) -> Result<PullRequest, Error> {
    let pull: Pull = api.get(&format!("/repos/{repo}/pulls/{number}")).await?;
    Ok(pull.into_domain(repo))
}

/// The pull request now. A read can trail an earlier one, and an old head must not pass for a newer push.
pub async fn read_again(api: &Transport, then: &PullRequest) -> Result<PullRequest, Error> {
    let mut now = pull(api, &then.repo, then.number).await?;
    for seconds in SECOND_LOOKS {
        if now.head_sha == then.head_sha || now.updated != then.updated {
            break;
        }
        tokio::time::sleep(Duration::from_secs(seconds)).await;
        now = pull(api, &then.repo, then.number).await?;
    }
    Ok(if now.predates(then.updated) { then.clone() } else { now })
}

pub async fn compare(api: &Transport, pull: &PullRequest) -> Result<Comparison, Error> {
    let today = compare_with(api, pull, &pull.base_branch).await;
    if pull.open {
        return today;
    }
    // Once merged, the branch holds the head and differs from it in nothing. It may also be gone.
    let at_close = compare_with(api, pull, &pull.recorded_base).await?;
    match today {
        Ok(today) => Ok(Comparison { base_tip: today.base_tip, ..at_close }),
        Err(Error::NotFound(_)) => Ok(at_close),
        Err(error) => Err(error),
    }
}

pub async fn pulls_from(
    api: &Transport,
    repo: &RepoName,
    owner: &str,
    branch: &str,
) -> Result<Vec<PullRequest>, Error> {
    let head = encode(&format!("{owner}:{branch}"));
    let route = format!("/repos/{repo}/pulls?state=open&head={head}&per_page=100");
    let pulls: Vec<Pull> = api.get(&route).await?;
    Ok(pulls.into_iter().map(|pull| pull.into_domain(repo)).collect())
}

async fn compare_with(api: &Transport, pull: &PullRequest, base: &str) -> Result<Comparison, Error> {
    let route = format!("/repos/{}/compare/{}...{}?per_page=100", pull.repo, encode(base), encode(&pull.head_sha));
    let compared: Compared = api.get(&route).await?;
    Ok(Comparison {
        base_tip: compared.base_commit.sha,
        merge_base: compared.merge_base_commit.sha,
        commits: compared.commits.iter().map(|entry| Message::of(&entry.commit.message)).collect(),
    })
}

#[derive(Deserialize)]
struct Pull {
    number: u64,
    html_url: String,
    title: String,
    body: Option<String>,
    user: Option<User>,
    #[serde(default)]
    labels: Vec<Label>,
    state: String,
    #[serde(default)]
    draft: bool,
    updated_at: Option<Timestamp>,
    base: Branch,
    head: Branch,
}

#[derive(Deserialize)]
struct User {
    login: String,
}

#[derive(Deserialize)]
struct Label {
    name: String,
}

#[derive(Deserialize)]
struct Branch {
    #[serde(rename = "ref")]
    name: String,
    sha: String,
    repo: Option<Repository>,
}

#[derive(Deserialize, PartialEq)]
struct Repository {
    full_name: String,
}

#[derive(Deserialize)]
struct Compared {
    base_commit: CommitId,
    merge_base_commit: CommitId,
    commits: Vec<CommitEntry>,
}

#[derive(Deserialize)]
struct CommitId {
    sha: String,
}

#[derive(Deserialize)]
struct CommitEntry {
    commit: Commit,
}

#[derive(Deserialize)]
struct Commit {
    message: String,
}

impl Pull {
    fn into_domain(self, asked: &RepoName) -> PullRequest {
        // A renamed repository redirects reads but not writes, so its present name is the one to keep.
        let present = self.base.repo.as_ref().and_then(|repo| repo.full_name.parse().ok());
        PullRequest {
            repo: present.unwrap_or_else(|| asked.clone()),
            number: self.number,
            url: self.html_url,
            title: self.title,
            description: self.body.unwrap_or_default(),
            author: self.user.map(|user| user.login).unwrap_or_default(),
            labels: self.labels.into_iter().map(|label| label.name).collect(),
            open: self.state == "open",
            draft: self.draft,
            from_fork: self.head.repo.is_none() || self.head.repo != self.base.repo,
            updated: self.updated_at,
            recorded_base: self.base.sha,
            base_branch: self.base.name,
            head_branch: self.head.name,
            head_sha: self.head.sha,
        }
    }
}
