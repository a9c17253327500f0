//! Posts a review exactly once, whatever faults and refused anchors come between.

use http::Method;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::comments::comment_on_file;
use super::endpoints::pull_route;
use super::error::Error;
use super::transport::{Transport, write_once};
use crate::domain::delivery::Draft;
use crate::domain::pull::PullRequest;
use crate::domain::thread::Post;
use crate::outside::forge::api::Submitted;

const ADD_THREAD: &str = "mutation AddThread($input: AddPullRequestReviewThreadInput!) {
    addPullRequestReviewThread(input: $input) { thread { id } }
}";

/// Posts one `COMMENT` review. `Outgoing` explains the arguments.
pub async fn submit_review(
    api: &Transport,
    pull: &PullRequest,
    stamp: &str,
    drafts: &[Draft],
    body: &dyn Fn(&[usize]) -> String,
) -> Result<Submitted, Error> {
    let comments: Vec<Value> = drafts.iter().filter(|draft| draft.line.is_some()).map(rest_comment).collect();
    // REST takes no comment on a whole file, so those are added to a pending review. Until it is submitted
    // its body is the stamp alone, because the full body records what counts as said.
    let request = if comments.len() == drafts.len() {
        json!({"commit_id": pull.head_sha, "event": "COMMENT", "body": body(&[]), "comments": comments})
    } else {
        json!({"commit_id": pull.head_sha, "body": stamp, "comments": comments})
    };
    let (review, holds_lines) = match create_review(api, pull, stamp, request).await {
        Ok(review) if !review.is_pending() => return Ok(Submitted { url: review.html_url, refused: Vec::new() }),
        Ok(review) => (review, true),
        // GitHub does not say which anchor it refused. Adding them one by one shows it.
        Err(Error::Rejected(reason)) if !comments.is_empty() => {
            tracing::debug!("adding comments one by one: {reason}");
            (create_review(api, pull, stamp, json!({"commit_id": pull.head_sha, "body": stamp})).await?, false)
        }
        Err(error) => return Err(error),
    };
    let missing = drafts.iter().enumerate().filter(|(_, draft)| !holds_lines || draft.line.is_none()).collect();
    let submitted = match add_threads(api, pull, &review, drafts.len(), missing).await {
        Ok(refused) if refused.iter().any(|&index| drafts[index].line.is_none()) => {
            delete_review(api, pull, review.id).await?;
            return Box::pin(submit_apart(api, pull, stamp, drafts, &refused, body)).await;
        }
        Ok(refused) => submit_pending(api, pull, &review, &body(&refused)).await.map(|url| Submitted { url, refused }),
        Err(error) => Err(error),
    };
    // If this fails too, the next run finds the stamp and deletes the review.
    if submitted.is_err()
        && let Err(error) = delete_review(api, pull, review.id).await
    {
        tracing::debug!("left a pending review behind: {error}");
    }
    submitted
}

pub async fn edit_review(api: &Transport, pull: &PullRequest, review: &Post, body: &str) -> Result<(), Error> {
    let request = api.rest(Method::PUT, &review_route(pull, review.id), Some(json!({"body": body})));
    request.send_with_retries().await.map(drop)
}

async fn create_review(api: &Transport, pull: &PullRequest, stamp: &str, content: Value) -> Result<Review, Error> {
    let route = format!("{}/reviews", pull_route(pull));
    let request = api.rest(Method::POST, &route, Some(content));
    let look = || async {
        let reviews: Vec<Review> = api.list(&route).await?;
        match reviews.into_iter().find(|review| review.body.as_ref().is_some_and(|body| body.contains(stamp))) {
            // A write that broke off may have left only some of its comments, so it starts again.
            Some(review) if review.is_pending() => delete_review(api, pull, review.id).await.map(|()| None),
            found => Ok(found),
        }
    };
    write_once(|| async { request.send().await?.parse() }, look).await
}

/// An older Enterprise Server takes a comment on a whole file only outside a review, so those that were refused
/// go one by one. They go first, because the body must list any that are refused again.
async fn submit_apart(
    api: &Transport,
    pull: &PullRequest,
    stamp: &str,
    drafts: &[Draft],
    refused_inside: &[usize],
    body: &dyn Fn(&[usize]) -> String,
) -> Result<Submitted, Error> {
    let mut refused = Vec::new();
    for &index in refused_inside {
        if drafts[index].line.is_some() || !comment_on_file(api, pull, &drafts[index]).await? {
            refused.push(index);
        }
    }
    let (indexes, rest): (Vec<usize>, Vec<Draft>) =
        drafts.iter().cloned().enumerate().filter(|(index, _)| !refused_inside.contains(index)).unzip();
    let all_refused =
        |of_rest: &[usize]| -> Vec<usize> { of_rest.iter().map(|&at| indexes[at]).chain(refused.clone()).collect() };
    let submitted = submit_review(api, pull, stamp, &rest, &|of_rest| body(&all_refused(of_rest))).await?;
    Ok(Submitted { refused: all_refused(&submitted.refused), ..submitted })
}

/// Adds the `missing` ones of `total` drafts to a pending review, and gives the indexes of those refused.
async fn add_threads(
    api: &Transport,
    pull: &PullRequest,
    review: &Review,
    total: usize,
    missing: Vec<(usize, &Draft)>,
) -> Result<Vec<usize>, Error> {
    let mut held = total - missing.len();
    let mut refused = Vec::new();
    for (index, draft) in missing {
        if add_thread(api, pull, review, held, draft).await? {
            held += 1;
        } else {
            refused.push(index);
        }
    }
    Ok(refused)
}

/// Gives the review's address.
async fn submit_pending(api: &Transport, pull: &PullRequest, review: &Review, body: &str) -> Result<String, Error> {
    let route = review_route(pull, review.id);
    let request = api.rest(Method::POST, &format!("{route}/events"), Some(json!({"event": "COMMENT", "body": body})));
    let look = || async { Ok(Some(api.get::<Review>(&route).await?).filter(|now| !now.is_pending())) };
    Ok(write_once(|| async { request.send().await?.parse() }, look).await?.html_url)
}

/// Whether GitHub took the draft. The review holds `held` comments so far.
async fn add_thread(
    api: &Transport,
    pull: &PullRequest,
    review: &Review,
    held: usize,
    draft: &Draft,
) -> Result<bool, Error> {
    let request = api.graphql(ADD_THREAD, json!({"input": thread_input(review, draft)}));
    let write = || async {
        // A bad anchor may give a null thread and no error.
        let thread: Option<IgnoredAny> = request.send().await?.parse_at("/data/addPullRequestReviewThread/thread")?;
        Ok(thread.is_some())
    };
    let route = format!("{}/comments", review_route(pull, review.id));
    let look = || async { Ok((api.list::<IgnoredAny>(&route).await?.len() > held).then_some(true)) };
    match write_once(write, look).await {
        // This includes an Enterprise Server too old to know threads on a whole file.
        Err(Error::Rejected(reason)) => {
            tracing::debug!("a comment was refused: {reason}");
            Ok(false)
        }
        taken => taken,
    }
}

pub async fn delete_review(api: &Transport, pull: &PullRequest, id: u64) -> Result<(), Error> {
    match api.rest(Method::DELETE, &review_route(pull, id), None).send_with_retries().await {
        Ok(_) | Err(Error::NotFound(_)) => Ok(()),
        Err(error) => Err(error),
    }
}

#[derive(Deserialize)]
struct Review {
    id: u64,
    node_id: String,
    html_url: String,
    state: String,
    body: Option<String>,
}

impl Review {
    fn is_pending(&self) -> bool {
        self.state == "PENDING"
    }
}

fn review_route(pull: &PullRequest, id: u64) -> String {
    format!("{}/reviews/{id}", pull_route(pull))
}

fn rest_comment(draft: &Draft) -> Value {
    let mut comment = json!({"path": draft.path, "body": draft.body, "line": draft.line, "side": draft.side});
    if let Some(start) = range_start(draft) {
        comment["start_line"] = json!(start);
        comment["start_side"] = json!(draft.side);
    }
    comment
}

fn thread_input(review: &Review, draft: &Draft) -> Value {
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
