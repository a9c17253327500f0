//! Reads the threads of a repository's latest pull requests.

use serde::Deserialize;
use serde_json::json;

use super::connection::Connection;
use super::discussion::{POST, ThreadNode};
use super::error::Error;
use super::transport::Transport;
use crate::domain::pull::RepoName;
use crate::domain::thread::PastReview;

/// GitHub charges by the lists that a query could hold. These sizes cost 13 of a workflow's 1,000 points an hour.
const PAST_REVIEWS: &str = "query PastReviews($owner: String!, $name: String!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequests(first: 50, after: $after, orderBy: {field: UPDATED_AT, direction: DESC}) {
      pageInfo { hasNextPage endCursor }
      nodes { number reviewThreads(first: 25) { nodes {
        id path originalLine diffSide subjectType isResolved viewerCanResolve viewerCanUnresolve
        comments(first: 10) { nodes { ...Post fullDatabaseId url state diffHunk } }
      } } }
    }
  }
}";

pub async fn reviews(api: &Transport, repo: &RepoName, requests: usize) -> Result<Vec<PastReview>, Error> {
    let mut pulls = Connection::<PullNode>::default();
    for _ in 0..requests {
        if pulls.has_more() {
            let variables = json!({"owner": repo.owner, "name": repo.name, "after": pulls.cursor()});
            let request = api.graphql(&format!("{PAST_REVIEWS}\n{POST}"), variables);
            // A retry would be one request more than was allowed.
            pulls.append(request.send().await?.parse_at("/data/repository/pullRequests")?);
        }
    }
    let review = |pull: PullNode| PastReview {
        number: pull.number,
        threads: pull.review_threads.into_nodes().filter_map(ThreadNode::into_domain).collect(),
    };
    Ok(pulls.into_nodes().map(review).collect())
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PullNode {
    number: u64,
    review_threads: Connection<ThreadNode>,
}
