//! Takes part in the discussion: replies, edits and resolving.

use http::Method;
use serde_json::json;

use super::discussion::discussion;
use super::endpoints::pull_route;
use super::error::Error;
use super::transport::Transport;
use crate::domain::delivery::Draft;
use crate::domain::pull::PullRequest;
use crate::domain::thread::{Post, Thread};
use crate::outside::forge::api::newly_said;
use crate::outside::forge::retry::write_once;

const RESOLVE: &str = "mutation Resolve($input: ResolveReviewThreadInput!) {
    resolveReviewThread(input: $input) { thread { id } }
}";
const REOPEN: &str = "mutation Reopen($input: UnresolveReviewThreadInput!) {
    unresolveReviewThread(input: $input) { thread { id } }
}";

/// Edits a comment in a thread.
pub async fn edit_comment(api: &Transport, pull: &PullRequest, comment: &Post, body: &str) -> Result<(), Error> {
    let route = format!("/repos/{}/pulls/comments/{}", pull.repo, comment.id);
    api.rest(Method::PATCH, &route, Some(json!({"body": body}))).send_with_retries().await.map(drop)
}

/// Replies exactly once.
pub async fn reply(api: &Transport, pull: &PullRequest, thread: &Thread, body: &str) -> Result<(), Error> {
    let route = format!("{}/comments/{}/replies", pull_route(pull), thread.opening.id);
    let request = api.rest(Method::POST, &route, Some(json!({"body": body})));
    let look = || async {
        let threads = discussion(api, &pull.repo, pull.number).await?.threads;
        let now = threads.iter().find(|now| now.id == thread.id);
        Ok(now.is_some_and(|now| newly_said(body, &thread.replies, &now.replies)).then_some(()))
    };
    write_once(|| async { request.send().await.map(drop) }, look).await
}

/// Adds a comment to the conversation exactly once.
pub async fn say(api: &Transport, pull: &PullRequest, body: &str) -> Result<(), Error> {
    // The same words may have been said before, and must not pass for these.
    let before = discussion(api, &pull.repo, pull.number).await?.comments;
    let route = format!("/repos/{}/issues/{}/comments", pull.repo, pull.number);
    let request = api.rest(Method::POST, &route, Some(json!({"body": body})));
    let look = || async {
        let now = discussion(api, &pull.repo, pull.number).await?.comments;
        Ok(newly_said(body, &before, &now).then_some(()))
    };
    write_once(|| async { request.send().await.map(drop) }, look).await
}

/// Begins a thread on a whole file, exactly once and outside any review.
pub async fn comment_on_file(api: &Transport, pull: &PullRequest, draft: &Draft) -> Result<(), Error> {
    let comment = json!({"commit_id": pull.head_sha, "path": draft.path, "subject_type": "file", "body": draft.body});
    let request = api.rest(Method::POST, &format!("{}/comments", pull_route(pull)), Some(comment));
    let look = || async {
        let threads = discussion(api, &pull.repo, pull.number).await?.threads;
        let openings: Vec<Post> = threads.into_iter().map(|thread| thread.opening).collect();
        Ok(newly_said(&draft.body, &[], &openings).then_some(()))
    };
    write_once(|| async { request.send().await.map(drop) }, look).await
}

pub async fn set_resolved(api: &Transport, thread: &Thread, resolved: bool) -> Result<(), Error> {
    let mutation = if resolved { RESOLVE } else { REOPEN };
    let request = api.graphql(mutation, json!({"input": {"threadId": thread.id}}));
    request.send_with_retries().await.map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_new_post_of_ours_shows_that_a_write_arrived() {
        let post = |id, by_viewer| Post { id, by_viewer, body: "Fixed.".into(), ..Post::default() };
        let before = [post(1, true)];
        assert!(!newly_said("Fixed.", &before, &[post(1, true), post(2, false)]));
        assert!(newly_said("Fixed.\n", &before, &[post(1, true), post(2, true)]));
    }
}
