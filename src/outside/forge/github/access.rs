//! Who may do what in a repository.

use http::Method;
use serde::Deserialize;
use serde_json::json;

use super::endpoints::encode;
use super::error::Error;
use super::transport::Transport;
use crate::domain::pull::RepoName;
use crate::outside::forge::api::Access;

pub async fn can_write(api: &Transport, repo: &RepoName, login: &str) -> Result<bool, Error> {
    // A deleted account has no login.
    if login.is_empty() {
        return Ok(false);
    }
    if !api.has_token() {
        return Err(Error::Forbidden("none was given".into()));
    }
    let route = format!("/repos/{repo}/collaborators/{}/permission", encode(login));
    match api.get::<Collaborator>(&route).await {
        Ok(collaborator) => Ok(matches!(collaborator.permission.as_str(), "admin" | "write")),
        Err(Error::NotFound(_)) => Ok(false),
        Err(error) => Err(error),
    }
}

pub async fn access(api: &Transport, repo: &RepoName) -> Result<Access, Error> {
    let answer = api.rest(Method::GET, &format!("/repos/{repo}"), None).send_with_retries().await?;
    let permissions: Option<Permissions> = answer.parse_at("/permissions")?;
    let posts = |scope: &str| matches!(scope.trim(), "repo" | "public_repo");
    // Only classic and OAuth tokens have scopes.
    let may_post = answer.header("x-oauth-scopes").map(|scopes| match scopes.split(',').any(posts) {
        true => Ok(()),
        false => Err("the `repo` or `public_repo` scope"),
    });
    let viewer = viewer(api).await?;
    // These are a person's rights, and say nothing about an app's token.
    let can_push = permissions.filter(|_| !viewer.ends_with("[bot]")).map(|may| may.push);
    Ok(Access { viewer, can_push, may_post })
}

/// The login in a noreply address, or of the one account that shows the address. Any failure means unknown.
pub async fn login_of(api: &Transport, email: &str) -> Option<String> {
    let (name, domain) = email.trim().split_once('@')?;
    if domain.to_lowercase().starts_with("users.noreply.") {
        return name.rsplit('+').next().map(Into::into);
    }
    let route = format!("/search/users?q={}", encode(&format!("\"{}\" in:email", email.trim())));
    let found: serde_json::Value = api.get(&route).await.ok()?;
    found["items"][0]["login"].as_str().filter(|_| found["total_count"] == 1).map(Into::into)
}

/// REST's `/user` refuses a workflow's token.
async fn viewer(api: &Transport) -> Result<String, Error> {
    if !api.has_token() {
        return Ok(String::new());
    }
    let request = api.graphql("query { viewer { login } }", json!({}));
    request.send_with_retries().await?.parse_at("/data/viewer/login")
}

#[derive(Deserialize)]
struct Collaborator {
    permission: String,
}

#[derive(Deserialize)]
struct Permissions {
    push: bool,
}
