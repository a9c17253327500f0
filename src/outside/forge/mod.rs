//! Where pull requests live. The pipeline knows a forge only by `Forge` and its `Profile`.

mod api;
mod gitea;
mod github;
mod gitlab;
mod paging;
mod rest;
mod retry;
mod site;

use secrecy::SecretString;

pub use self::api::{Access, Comparison, Error, Forge, Outgoing, Update};
pub use self::site::{Clues, Site};
use super::net::Network;
use crate::config::{Environment, ForgeName};

/// `github_token` is the one given for GitHub. Must be called inside a Tokio runtime.
pub fn connect(
    site: &Site,
    environment: &Environment,
    github_token: Option<SecretString>,
    network: &Network,
) -> anyhow::Result<Box<dyn Forge>> {
    if site.forge == ForgeName::GitHub {
        return Ok(Box::new(github::GitHub::new(environment, github_token, network)?));
    }
    let server = site.server()?;
    let token = server.token(environment, github_token);
    Ok(match site.forge {
        ForgeName::GitLab => Box::new(gitlab::GitLab::new(server, token, server.job_token(environment), network)?),
        _ => Box::new(gitea::Gitea::new(server, token, network)?),
    })
}

/// The token that GitHub's own command line holds.
pub async fn stored_login(site: &Site, environment: &Environment) -> Option<SecretString> {
    if site.forge == ForgeName::GitHub { github::stored_login(environment).await } else { None }
}
