//! Reads the issues that a pull request closes.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::connection::Connection;
use super::error::Error;
use super::transport::Transport;
use crate::domain::intent::Issue;
use crate::domain::pull::{PullRequest, RepoName};

const CLOSED_ISSUES: &str = "query ClosedIssues($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    closingIssuesReferences(first: 10) { nodes { number title body repository { nameWithOwner isPrivate } } }
  } }
}";

/// Includes those that were linked by hand. GitHub leaves out any that the token may not read.
pub async fn closed_by(api: &Transport, pull: &PullRequest) -> Result<Vec<Issue>, Error> {
    if !api.has_token() {
        return Ok(Vec::new());
    }
    let variables = json!({"owner": pull.repo.owner, "name": pull.repo.name, "number": pull.number});
    let answer = api.graphql(CLOSED_ISSUES, variables).send_with_retries().await?;
    let linked: Connection<IssueNode> = answer.parse_at("/data/repository/pullRequest/closingIssuesReferences")?;
    Ok(linked.into_nodes().map(|node| node.seen_from(&pull.repo)).collect())
}

pub async fn issue(api: &Transport, repo: &RepoName, number: u64) -> Result<Option<Issue>, Error> {
    let found: RestIssue = match api.get(&format!("/repos/{repo}/issues/{number}")).await {
        Err(Error::NotFound(_)) => return Ok(None),
        found => found?,
    };
    // GitHub redirects to an issue that was moved, perhaps into a private repository.
    let is_here = found.html_url.to_lowercase().contains(&format!("/{repo}/issues/").to_lowercase());
    // Pull requests share their numbers with issues.
    Ok(found.pull_request.is_none().then(|| Issue {
        reference: format!("#{number}"),
        title: found.title,
        body: found.body.unwrap_or_default(),
        is_confidential: !is_here,
    }))
}

#[derive(Deserialize)]
struct IssueNode {
    number: u64,
    title: String,
    body: String,
    repository: Repository,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Repository {
    name_with_owner: String,
    is_private: bool,
}

#[derive(Deserialize)]
struct RestIssue {
    html_url: String,
    title: String,
    body: Option<String>,
    pull_request: Option<IgnoredAny>,
}

impl IssueNode {
    fn seen_from(self, repo: &RepoName) -> Issue {
        let Self { number, title, body, repository } = self;
        let is_here = repository.name_with_owner.eq_ignore_ascii_case(&repo.to_string());
        let home = if is_here { "" } else { &repository.name_with_owner };
        // Another private repository has readers of its own.
        Issue { reference: format!("{home}#{number}"), title, body, is_confidential: !is_here && repository.is_private }
    }
}
