//! A pull request: its facts from GitHub, and its code fetched by id.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use secrecy::SecretString;

use super::{Conversation, Revision, Scratch, Target, subject_of_today};
use crate::domain::misuse::misuse;
use crate::domain::pull::{PullRequest, RepoName};
use crate::domain::review::{Mode, Subject};
use crate::outside::forge::github::{self, Endpoints};
use crate::outside::git::{Checkout, Remote};
use crate::outside::net::Network;
use crate::review::recheck;

/// GitHub, as an API and as a git server.
pub struct Forge {
    pub client: github::Client,
    endpoints: Endpoints,
    token: Option<SecretString>,
    network: Network,
    may_fetch: bool,
}

impl Forge {
    pub fn new(endpoints: Endpoints, token: Option<SecretString>, network: Network) -> Result<Self> {
        let client = github::Client::new(&endpoints, token.as_ref(), network.client()?)?;
        Ok(Self { client, endpoints, token, network, may_fetch: true })
    }

    /// Commits must then be in the checkout that lends them.
    pub fn without_fetching(self) -> Self {
        Self { may_fetch: false, ..self }
    }

    pub fn has_token(&self) -> bool {
        self.token.is_some()
    }

    pub fn subject(&self, pull: &PullRequest) -> Subject {
        Subject {
            repo: Some(pull.repo.to_string()),
            pr_number: Some(pull.number),
            repo_url: Some(self.endpoints.repo_url(&pull.repo)),
            branch: Some(pull.head_branch.clone()),
            head_sha: Some(pull.head_sha.clone()),
            title: pull.title.clone(),
            description: pull.description.clone(),
            ..subject_of_today(Mode::Pr)
        }
    }

    /// The merge base against the head, whatever `lender` has checked out. It only saves fetching.
    pub async fn target(&self, pull: PullRequest, lender: Option<&Checkout>) -> Result<Target> {
        let scratch = Scratch::borrowing(lender)?;
        let code = async {
            let comparison = self.client.compare(&pull).await?;
            let commits = [pull.head_sha.clone(), comparison.merge_base.clone(), comparison.base_tip.clone()];
            self.fetch(&scratch, &pull.repo, commits.into()).await.map(|()| comparison)
        };
        let (comparison, conversation) = tokio::try_join!(code, self.conversation(&pull))?;
        Ok(Target {
            change: scratch.store.change(&comparison.merge_base, &pull.head_sha)?,
            head: scratch.revision(&pull.head_sha, &pull.head_sha, self.remote(&pull.repo))?,
            base: scratch.store.tree(&comparison.merge_base)?,
            policy: scratch.store.tree(&comparison.base_tip)?,
            subject: Subject {
                base_sha: Some(comparison.merge_base),
                commits: comparison.subjects,
                ..self.subject(&pull)
            },
            repos: vec![pull.repo],
            root: None,
            conversation: Some(conversation),
            notes: Vec::new(),
        })
    }

    /// One commit of a repository.
    pub async fn revision(&self, repo: &RepoName, commit: &str, lender: Option<&Checkout>) -> Result<Revision> {
        let scratch = Scratch::borrowing(lender)?;
        self.fetch(&scratch, repo, vec![commit.into()]).await?;
        scratch.revision(commit, commit, self.remote(repo))
    }

    async fn conversation(&self, pull: &PullRequest) -> Result<Conversation> {
        let discussion = self.client.discussion(&pull.repo, pull.number).await?;
        let lookups = stream::iter(recheck::speakers(&discussion)).map(|login| async move {
            self.client.can_write(&pull.repo, login).await.map(|writes| writes.then(|| login.to_owned()))
        });
        let writers: BTreeSet<Option<String>> = lookups.buffer_unordered(4).try_collect().await?;
        let writers = writers.into_iter().flatten().collect();
        Ok(Conversation { pull: pull.clone(), discussion: Arc::new(discussion), writers })
    }

    async fn fetch(&self, scratch: &Scratch, repo: &RepoName, commits: Vec<String>) -> Result<()> {
        let store = scratch.store.clone();
        let Some(remote) = self.remote(repo) else {
            let Some(missing) = commits.iter().find(|commit| !store.has(commit)) else { return Ok(()) };
            misuse!(
                "the commit {missing} is not here, and --no-clone forbids fetching it; `git fetch` the pull request and its base branch, or name a checkout that has them with --clone-repo"
            );
        };
        let fetch = move || store.fetch(&remote, &commits.iter().map(String::as_str).collect::<Vec<_>>());
        Ok(tokio::task::spawn_blocking(fetch).await??)
    }

    fn remote(&self, repo: &RepoName) -> Option<Remote> {
        let url = format!("{}.git", self.endpoints.repo_url(repo));
        self.may_fetch.then(|| Remote {
            url,
            user: "x-access-token".into(),
            token: self.token.clone(),
            network: self.network.clone(),
        })
    }
}
