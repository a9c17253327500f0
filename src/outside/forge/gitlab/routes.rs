//! Where a project and a merge request are in the API.

use crate::domain::pull::{PullRequest, RepoName};
use crate::outside::forge::rest::encode;

/// A project's whole path is one part of the route.
pub fn project(repo: &RepoName) -> String {
    format!("/projects/{}", encode(&repo.to_string()))
}

pub fn numbered(repo: &RepoName, number: u64) -> String {
    format!("{}/merge_requests/{number}", project(repo))
}

pub fn of(pull: &PullRequest) -> String {
    numbered(&pull.repo, pull.number)
}
