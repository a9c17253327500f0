//! The comments of one review: adding them, and reading back which of them people can see.

use serde::Deserialize;
use serde_json::{Value, json};

use super::connection::Connection;
use super::error::Error;
use super::reviews::Review;
use super::transport::Transport;
use crate::domain::delivery::Draft;
use crate::domain::text::one_line;
use crate::outside::forge::retry::write_once;

const ADD_THREAD: &str = "mutation AddThread($input: AddPullRequestReviewThreadInput!) {
    addPullRequestReviewThread(input: $input) { thread { line isOutdated comments(first: 1) { nodes { id } } } }
}";
const DELETE_COMMENT: &str = "mutation DeleteComment($input: DeletePullRequestReviewCommentInput!) {
    deletePullRequestReviewComment(input: $input) { clientMutationId }
}";
const COMMENTS: &str = "query ReviewComments($id: ID!, $after: String) { node(id: $id) { ... on PullRequestReview {
    comments(first: 100, after: $after) { pageInfo { hasNextPage endCursor } nodes { id body line outdated } }
} } }";

#[derive(Deserialize)]
pub struct Comment {
    id: String,
    body: String,
    line: Option<u32>,
    outdated: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct NewThread {
    line: Option<u32>,
    is_outdated: bool,
    comments: Connection<Node>,
}

#[derive(Deserialize)]
struct Node {
    id: String,
}

impl Comment {
    /// GitHub may take a bad anchor, and make a comment that has no line and is never shown.
    fn is_shown_for(&self, draft: &Draft) -> bool {
        draft.line.is_none() || self.line.is_some() || self.outdated
    }

    /// Spacing is ignored, because GitHub trims what it stores.
    fn has_text_of(&self, draft: &Draft) -> bool {
        one_line(&self.body) == one_line(&draft.body)
    }
}

pub async fn all(api: &Transport, review: &Review) -> Result<Vec<Comment>, Error> {
    let mut comments = Connection::default();
    comments.read_to_end(api, COMMENTS, &review.node_id).await?;
    Ok(comments.into_nodes().collect())
}

/// The indexes of the drafts that the review does not show.
pub async fn missing(api: &Transport, review: &Review, drafts: &[Draft]) -> Result<Vec<usize>, Error> {
    let (mut comments, mut missing) = (all(api, review).await?, Vec::new());
    for (index, draft) in drafts.iter().enumerate() {
        match comments.iter().position(|comment| comment.has_text_of(draft) && comment.is_shown_for(draft)) {
            Some(found) => drop(comments.swap_remove(found)),
            None => missing.push(index),
        }
    }
    Ok(missing)
}

/// Adds a draft to a pending review that holds `held` comments so far, and says whether GitHub took it.
pub async fn add(api: &Transport, review: &Review, held: usize, draft: &Draft) -> Result<bool, Error> {
    let request = api.graphql(ADD_THREAD, json!({"input": for_graphql(review, draft)}));
    let write = || async {
        // A bad anchor may give a null thread and no error.
        let thread: Option<NewThread> = request.send().await?.parse_at("/data/addPullRequestReviewThread/thread")?;
        Ok(thread.and_then(|NewThread { line, is_outdated, comments }| {
            let id = comments.into_nodes().next()?.id;
            Some(Comment { id, body: draft.body.clone(), line, outdated: is_outdated })
        }))
    };
    let look = || async {
        let comments = all(api, review).await?;
        let has_grown = comments.len() > held;
        Ok(comments.into_iter().rfind(|comment| has_grown && comment.has_text_of(draft)).map(Some))
    };
    match write_once(write, look).await {
        Ok(Some(comment)) if comment.is_shown_for(draft) => Ok(true),
        // Left there, it would pass with later runs for the finding's thread.
        Ok(Some(unseen)) => delete(api, &unseen).await.map(|()| false),
        Ok(None) => Ok(false),
        // This includes an Enterprise Server too old to know threads on a whole file.
        Err(Error::Rejected(reason)) => {
            tracing::debug!("a comment was refused: {reason}");
            Ok(false)
        }
        Err(error) => Err(error),
    }
}

async fn delete(api: &Transport, comment: &Comment) -> Result<(), Error> {
    match api.graphql(DELETE_COMMENT, json!({"input": {"id": comment.id}})).send_with_retries().await {
        Ok(_) | Err(Error::NotFound(_)) => Ok(()),
        Err(error) => Err(error),
    }
}

pub fn for_rest(draft: &Draft) -> Value {
    let mut comment = json!({"path": draft.path, "body": draft.body, "line": draft.line, "side": draft.side});
    if let Some(start) = range_start(draft) {
        comment["start_line"] = json!(start);
        comment["start_side"] = json!(draft.side);
    }
    comment
}

fn for_graphql(review: &Review, draft: &Draft) -> Value {
    let mut input = json!({"pullRequestReviewId": review.node_id, "path": draft.path, "body": draft.body});
    match draft.line {
        Some(line) => {
            input["line"] = json!(line);
            input["side"] = json!(draft.side);
        }
        None => input["subjectType"] = json!("FILE"),
    }
    if let Some(start) = range_start(draft) {
        input["startLine"] = json!(start);
        input["startSide"] = json!(draft.side);
    }
    input
}

/// GitHub refuses a range of a single line.
fn range_start(draft: &Draft) -> Option<u32> {
    draft.start_line.filter(|&start| draft.line.is_some_and(|end| start < end))
}
