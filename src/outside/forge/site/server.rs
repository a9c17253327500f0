//! One server of Gitea's or GitLab's: its addresses, and the token that it may be sent.

use secrecy::SecretString;

use super::address::{Address, PullAddress};
use super::known::{self, Known};
use crate::config::{Environment, ForgeName};
use crate::domain::pull::RepoName;

#[derive(Debug, Clone)]
pub struct Server {
    pub(super) forge: ForgeName,
    pub(super) address: Address,
    /// What the caller's variables say of it.
    pub(super) known: Option<Known>,
    /// Whether the forge's token variable is meant for it.
    pub(super) is_trusted: bool,
}

impl Server {
    /// The server's web address, with no slash at its end.
    pub fn url(&self) -> String {
        self.address.url()
    }

    /// `usual` follows the server's address, unless the runner names the API.
    pub fn api(&self, usual: &str) -> String {
        self.known.as_ref().and_then(|known| known.api.clone()).unwrap_or_else(|| self.url() + usual)
    }

    /// The token for this server. Anyone can send a link or name a remote, so neither earns a server the token.
    pub fn token(&self, environment: &Environment, github_token: Option<SecretString>) -> Option<SecretString> {
        let (token_variable, server_variable) = known::variables(self.forge);
        // Gitea's runner gives its job's token by GitHub's name.
        if self.forge == ForgeName::Gitea && self.runs_this_job() && github_token.is_some() {
            return github_token;
        }
        let token = environment.get(token_variable)?;
        if !self.is_trusted {
            let server = self.url();
            tracing::warn!(
                "{token_variable} is not sent to {server}; if it is for that, set {server_variable}={server}"
            );
        }
        self.is_trusted.then(|| token.into())
    }

    /// What GitLab gives every job of its own.
    pub fn job_token(&self, environment: &Environment) -> Option<SecretString> {
        environment.get("CI_JOB_TOKEN").filter(|_| self.runs_this_job()).map(Into::into)
    }

    /// The repository at a remote's address, whose path may hold groups.
    pub fn repo_at(&self, remote: &str) -> Option<RepoName> {
        let remote = Address::parse(remote)?;
        remote.path_on(&self.address).unwrap_or(&remote.path).join("/").parse().ok()
    }

    /// The pull request at an address on this server.
    pub fn locate(&self, address: &str) -> Option<(RepoName, u64)> {
        let pull = PullAddress::parse(address).filter(|pull| pull.forge == self.forge)?;
        Some((pull.repo.path_on(&self.address)?.join("/").parse().ok()?, pull.number))
    }

    fn runs_this_job(&self) -> bool {
        self.known.as_ref().is_some_and(|known| known.runs_this_job)
    }
}
