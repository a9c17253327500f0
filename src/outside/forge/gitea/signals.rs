//! Reactions and commit statuses. Either may arrive twice without harm.

use http::Method;
use serde::Deserialize;
use serde_json::json;

use super::records::User;
use crate::domain::pull::RepoName;
use crate::domain::signal::{CommitState, CommitStatus, Reaction};
use crate::domain::thread::CommentId;
use crate::outside::forge::rest::{Client, Result, encode};

#[derive(Deserialize)]
struct Given {
    user: User,
    content: String,
}

#[derive(Deserialize)]
struct Status {
    id: u64,
    context: String,
    status: String,
}

pub async fn react(api: &Client, repo: &RepoName, comment: CommentId, reaction: Reaction) -> Result<()> {
    api.set(Method::POST, &reactions(repo, comment), &json!({"content": reaction.name()})).await
}

/// Whether we have given the comment one of the reactions that end a command.
pub async fn has_ended(api: &Client, repo: &RepoName, comment: CommentId, viewer: &User) -> Result<bool> {
    let given: Vec<Given> = api.page(&reactions(repo, comment), 1).await?;
    let endings = Reaction::ENDINGS.map(Reaction::name);
    Ok(given.iter().any(|each| each.user.id == viewer.id && endings.contains(&each.content.as_str())))
}

/// The list holds every state that each status has had.
pub async fn status(api: &Client, repo: &RepoName, commit: &str, name: &str) -> Result<Option<CommitState>> {
    let all: Vec<Status> = api.list(&format!("/repos/{repo}/statuses/{}", encode(commit))).await?;
    let latest = all.into_iter().filter(|each| each.context == name).max_by_key(|each| each.id);
    Ok(latest.and_then(|latest| CommitState::named(&latest.status)))
}

pub async fn set_status(api: &Client, repo: &RepoName, commit: &str, status: &CommitStatus) -> Result<()> {
    let CommitStatus { name, state, description, link } = status;
    let body = json!({"context": name, "state": state.name(), "description": description, "target_url": link});
    api.set(Method::POST, &format!("/repos/{repo}/statuses/{}", encode(commit)), &body).await
}

fn reactions(repo: &RepoName, comment: CommentId) -> String {
    format!("/repos/{repo}/issues/comments/{}/reactions", comment.id)
}
