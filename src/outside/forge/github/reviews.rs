//! A pull request's reviews, as REST lists and changes them.

use http::Method;
use serde::Deserialize;
use serde_json::json;

use super::endpoints::pull_route;
use super::error::Error;
use super::transport::Transport;
use crate::domain::pull::PullRequest;

#[derive(Deserialize)]
pub struct Review {
    pub id: u64,
    pub node_id: String,
    pub html_url: String,
    state: String,
    body: Option<String>,
    user: Option<User>,
}

#[derive(Deserialize)]
struct User {
    login: String,
}

impl Review {
    pub fn is_pending(&self) -> bool {
        self.state == "PENDING"
    }

    pub fn is_by_bot(&self) -> bool {
        self.user.as_ref().is_some_and(|user| user.login.ends_with("[bot]"))
    }

    pub fn body(&self) -> &str {
        self.body.as_deref().unwrap_or_default()
    }
}

/// The first that is wanted. A pending review is listed for its author alone.
pub async fn find(
    api: &Transport,
    pull: &PullRequest,
    wanted: impl Fn(&Review) -> bool,
) -> Result<Option<Review>, Error> {
    Ok(api.list(&route(pull)).await?.into_iter().find(wanted))
}

pub async fn edit(api: &Transport, pull: &PullRequest, id: u64, body: &str) -> Result<(), Error> {
    api.rest(Method::PUT, &route_of(pull, id), Some(json!({"body": body}))).send_with_retries().await.map(drop)
}

/// False if the review has been submitted meanwhile, and so stays.
pub async fn delete_pending(api: &Transport, pull: &PullRequest, id: u64) -> Result<bool, Error> {
    match api.rest(Method::DELETE, &route_of(pull, id), None).send_with_retries().await {
        Ok(_) | Err(Error::NotFound(_)) => Ok(true),
        Err(Error::Rejected(_)) => Ok(false),
        Err(error) => Err(error),
    }
}

pub fn route(pull: &PullRequest) -> String {
    format!("{}/reviews", pull_route(pull))
}

pub fn route_of(pull: &PullRequest, id: u64) -> String {
    format!("{}/{id}", route(pull))
}
