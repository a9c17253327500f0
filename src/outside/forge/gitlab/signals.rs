//! Reactions and commit statuses. GitLab refuses to repeat either, which is as good as doing it.

use http::Method;
use serde::Deserialize;
use serde_json::json;

use super::members::User;
use super::merge_request::Pipeline;
use super::routes;
use crate::domain::pull::{PullRequest, RepoName};
use crate::domain::signal::{CommitState, CommitStatus, Reaction};
use crate::domain::text::shorten;
use crate::domain::thread::CommentId;
use crate::outside::forge::rest::{Client, Result, encode};

/// GitLab refuses a longer one.
const MAX_DESCRIPTION_CHARS: usize = 255;
/// GitLab has one state for a closed gate and for a review that did not finish, so the description tells them apart.
const ERROR_LEAD: &str = "Error: ";

#[derive(Deserialize)]
struct Status {
    id: u64,
    status: String,
    description: Option<String>,
}

#[derive(Deserialize)]
struct Award {
    name: String,
    user: User,
}

pub async fn react(api: &Client, repo: &RepoName, number: u64, comment: CommentId, reaction: Reaction) -> Result<()> {
    let route = format!("{}/notes/{}/award_emoji", routes::numbered(repo, number), comment.id);
    match api.set(Method::POST, &route, &json!({"name": emoji(reaction)})).await {
        Err(error) if error.message.contains("already been taken") => Ok(()),
        done => done,
    }
}

/// Whether we have given the comment one of the reactions that end a command.
pub async fn has_ended(api: &Client, pull: &PullRequest, comment: CommentId, viewer: &User) -> Result<bool> {
    let awards: Vec<Award> = api.list(&format!("{}/notes/{}/award_emoji", routes::of(pull), comment.id)).await?;
    let endings = Reaction::ENDINGS.map(emoji);
    Ok(awards.iter().any(|award| award.user.id == viewer.id && endings.contains(&award.name.as_str())))
}

pub async fn status(api: &Client, repo: &RepoName, commit: &str, name: &str) -> Result<Option<CommitState>> {
    let route =
        format!("{}/repository/commits/{}/statuses?name={}", routes::project(repo), encode(commit), encode(name));
    let latest = api.list::<Status>(&route).await?.into_iter().max_by_key(|each| each.id);
    Ok(latest.map(|Status { status, description, .. }| match status.as_str() {
        "success" => CommitState::Success,
        "failed" if !description.is_some_and(|text| text.starts_with(ERROR_LEAD)) => CommitState::Failure,
        "pending" | "running" => CommitState::Pending,
        _ => CommitState::Error,
    }))
}

/// A status is a job in a pipeline. A new pipeline that held only ours could pass for the merge request's, and hide
/// failed tests.
pub async fn set_status(
    api: &Client,
    pull: &PullRequest,
    pipeline: Option<&Pipeline>,
    status: &CommitStatus,
) -> Result<()> {
    if pipeline.is_some_and(|pipeline| pipeline.sha != pull.head_sha) {
        tracing::info!("no commit status is set, since the merge request's pipeline is for another commit");
        return Ok(());
    }
    let (state, lead) = match status.state {
        CommitState::Pending => ("running", ""),
        CommitState::Success => ("success", ""),
        CommitState::Failure => ("failed", ""),
        CommitState::Error => ("failed", ERROR_LEAD),
    };
    let description = shorten(&format!("{lead}{}", status.description), MAX_DESCRIPTION_CHARS).into_owned();
    let mut body = json!({"name": status.name, "state": state, "description": description, "target_url": status.link});
    if let Some(pipeline) = pipeline {
        body["pipeline_id"] = pipeline.id.into();
    }
    match api.set(Method::POST, &format!("{}/statuses/{}", routes::project(&pull.repo), pull.head_sha), &body).await {
        // A killed run left it so.
        Err(error) if status.state == CommitState::Pending && error.message.contains("Cannot transition") => Ok(()),
        done => done,
    }
}

fn emoji(reaction: Reaction) -> &'static str {
    match reaction {
        Reaction::Done => "thumbsup",
        other => other.name(),
    }
}
