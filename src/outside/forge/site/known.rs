//! The servers that the caller's own variables name. A token is for one of these, and for no other.

use super::address::Address;
use crate::config::{Environment, ForgeName};

#[derive(Debug, Clone)]
pub struct Known {
    pub forge: ForgeName,
    pub server: Address,
    /// Whether this process is a job of that server.
    pub runs_this_job: bool,
    /// The API's address, if the runner names it.
    pub api: Option<String>,
}

/// The runner's comes first.
pub fn servers(environment: &Environment) -> Vec<Known> {
    // Gitea's and Forgejo's runners fill in GitHub's variables.
    let is_gitea = ["GITEA_ACTIONS", "FORGEJO_ACTIONS"].iter().any(|name| environment.get(name).is_some())
        || environment.get("GITHUB_API_URL").is_some_and(|api| api.trim_end_matches('/').ends_with("/api/v1"));
    let variables = [
        (ForgeName::GitLab, "CI_SERVER_URL", Some("CI_API_V4_URL")),
        (if is_gitea { ForgeName::Gitea } else { ForgeName::GitHub }, "GITHUB_SERVER_URL", Some("GITHUB_API_URL")),
        (ForgeName::Gitea, "GITEA_URL", None),
        (ForgeName::GitLab, "GITLAB_URL", None),
        (ForgeName::GitLab, "GITLAB_HOST", None),
    ];
    let read = |(forge, server, api): (ForgeName, &str, Option<&str>)| {
        let server = Address::of_server(environment.get(server)?)?;
        let runs_this_job = api.is_some() && forge != ForgeName::GitHub;
        let api = api.and_then(|api| environment.get(api)).map(|api| api.trim_end_matches('/').into());
        Some(Known { forge, server, runs_this_job, api })
    };
    variables.into_iter().filter_map(read).collect()
}

/// The forge's variables for its token, and for the server that the token is for.
pub fn variables(forge: ForgeName) -> (&'static str, &'static str) {
    match forge {
        ForgeName::GitHub => ("GITHUB_TOKEN", "GITHUB_SERVER_URL"),
        ForgeName::Gitea => ("GITEA_TOKEN", "GITEA_URL"),
        ForgeName::GitLab => ("GITLAB_TOKEN", "GITLAB_URL"),
    }
}

/// Where a forge is unless the caller says otherwise. Gitea has no such server.
pub fn public_server(forge: ForgeName) -> Option<Address> {
    match forge {
        ForgeName::GitHub => Address::of_server("github.com"),
        ForgeName::Gitea => None,
        ForgeName::GitLab => Address::of_server("gitlab.com"),
    }
}
