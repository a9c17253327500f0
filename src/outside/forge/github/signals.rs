//! Reactions and commit statuses. Either may arrive twice without harm.

use http::Method;
use serde::Deserialize;
use serde_json::json;

use super::endpoints::encode;
use super::error::Error;
use super::transport::Transport;
use crate::domain::pull::RepoName;
use crate::domain::signal::{CommitState, CommitStatus, Reaction};
use crate::domain::text::shorten;
use crate::domain::thread::CommentId;

/// GitHub refuses a longer one.
const MAX_DESCRIPTION_CHARS: usize = 140;

pub async fn react(api: &Transport, repo: &RepoName, comment: CommentId, reaction: Reaction) -> Result<(), Error> {
    let kind = if comment.in_thread { "pulls" } else { "issues" };
    let route = format!("/repos/{repo}/{kind}/comments/{}/reactions", comment.id);
    api.rest(Method::POST, &route, Some(json!({"content": reaction.name()}))).send_with_retries().await.map(drop)
}

pub async fn status(api: &Transport, repo: &RepoName, commit: &str, name: &str) -> Result<Option<CommitState>, Error> {
    #[derive(Deserialize)]
    struct Listed {
        context: String,
        state: String,
    }
    let newest_first: Vec<Listed> = api.list(&format!("/repos/{repo}/commits/{}/statuses", encode(commit))).await?;
    let latest = newest_first.into_iter().find(|status| status.context.eq_ignore_ascii_case(name));
    Ok(latest.map(|status| CommitState::named(&status.state).unwrap_or(CommitState::Error)))
}

pub async fn set_status(api: &Transport, repo: &RepoName, commit: &str, status: &CommitStatus) -> Result<(), Error> {
    let description = shorten(&status.description, MAX_DESCRIPTION_CHARS);
    let body = json!({"context": status.name, "state": status.state.name(), "description": description, "target_url": status.link});
    let route = format!("/repos/{repo}/statuses/{}", encode(commit));
    api.rest(Method::POST, &route, Some(body)).send_with_retries().await.map(drop)
}
