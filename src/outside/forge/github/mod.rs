//! GitHub as a forge, through its REST and GraphQL APIs.

mod access;
mod comments;
mod connection;
mod discussion;
mod discussion_rest;
mod endpoints;
mod error;
mod issues;
mod login;
mod pace;
mod past;
mod pending;
mod pull;
mod refusal;
mod review_comments;
mod reviews;
mod scanning;
mod signals;
mod submission;
mod transport;

use async_trait::async_trait;
use secrecy::SecretString;

use self::endpoints::Endpoints;
use self::submission::Submission;
use self::transport::Transport;
use super::api::{Access, Comparison, Error, Forge, Outgoing, Result, Submitted, Update};
use crate::config::Environment;
use crate::domain::intent::Issue;
use crate::domain::profile::{Profile, Suggestions};
use crate::domain::pull::{PullRequest, RepoName};
use crate::domain::signal::{CommitState, CommitStatus, Reaction};
use crate::domain::thread::{CommentId, Discussion, PastReview};
use crate::outside::net::{Network, Remote};

static PROFILE: Profile = Profile {
    name: "GitHub",
    max_body_chars: 65_000,
    suggestions: Suggestions::OverRange,
    has_file_threads: true,
    publishes_together: true,
    shows_talk_to_all: true,
    pull_path: "pull",
    commit_path: "commit",
    file_path: "blob",
    source_query: "plain=1",
    pull_refs: "refs/pull",
    posting_right: "`pull-requests: write`",
    issues_right: "`issues: read`",
    status_right: "`statuses: write`",
    token_remedy: "give --github-token, set GITHUB_TOKEN, or run `gh auth login`",
};

pub struct GitHub {
    api: Transport,
    endpoints: Endpoints,
    token: Option<SecretString>,
    network: Network,
}

pub async fn stored_login(environment: &Environment) -> Option<SecretString> {
    login::from_gh(&Endpoints::from_environment(environment)).await
}

impl GitHub {
    pub fn new(environment: &Environment, token: Option<SecretString>, network: &Network) -> anyhow::Result<Self> {
        let endpoints = Endpoints::from_environment(environment);
        let api = Transport::new(&endpoints, token.as_ref(), network.client()?)?;
        Ok(Self { api, endpoints, token, network: network.clone() })
    }
}

#[async_trait(?Send)]
impl Forge for GitHub {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn has_token(&self) -> bool {
        self.api.has_token()
    }

    fn repo_url(&self, repo: &RepoName) -> String {
        self.endpoints.repo_url(repo)
    }

    fn remote(&self, repo: &RepoName) -> Remote {
        let url = format!("{}.git", self.repo_url(repo));
        Remote {
            url,
            user: "x-access-token",
            token: self.token.clone(),
            right: "`contents: read`",
            network: self.network.clone(),
        }
    }

    fn locate(&self, address: &str) -> Result<(RepoName, u64)> {
        self.endpoints.locate(address).map_err(Error::Misuse)
    }

    async fn pull(&self, repo: &RepoName, number: u64) -> Result<PullRequest> {
        Ok(pull::pull(&self.api, repo, number).await?)
    }

    async fn pulls_from(&self, repo: &RepoName, owner: &str, branch: &str) -> Result<Vec<PullRequest>> {
        Ok(pull::pulls_from(&self.api, repo, owner, branch).await?)
    }

    async fn compare(&self, pull: &PullRequest) -> Result<Comparison> {
        Ok(pull::compare(&self.api, pull).await?)
    }

    async fn discussion(&self, pull: &PullRequest) -> Result<Discussion> {
        Ok(discussion::discussion(&self.api, &pull.repo, pull.number).await?)
    }

    async fn past_reviews(&self, repo: &RepoName, requests: usize) -> Result<Vec<PastReview>> {
        Ok(past::reviews(&self.api, repo, requests).await?)
    }

    async fn closed_issues(&self, pull: &PullRequest) -> Result<Vec<Issue>> {
        Ok(issues::closed_by(&self.api, pull).await?)
    }

    async fn issue(&self, repo: &RepoName, number: u64) -> Result<Option<Issue>> {
        Ok(issues::issue(&self.api, repo, number).await?)
    }

    async fn can_write(&self, repo: &RepoName, login: &str) -> Result<bool> {
        Ok(access::can_write(&self.api, repo, login).await?)
    }

    async fn access(&self, repo: &RepoName) -> Result<Access> {
        Ok(access::access(&self.api, repo).await?)
    }

    async fn login_of(&self, email: &str) -> Option<String> {
        access::login_of(&self.api, email).await
    }

    async fn check_posting(&self, pull: &PullRequest, discussion: &Discussion) -> Result<()> {
        if discussion.has_draft {
            pending::check(&self.api, pull).await?;
        }
        Ok(())
    }

    async fn prepare_to_post(&self, then: &PullRequest, instance: &str) -> Result<(PullRequest, Discussion)> {
        let api = &self.api;
        let read = || async {
            tokio::try_join!(pull::read_again(api, then), discussion::discussion(api, &then.repo, then.number))
        };
        let (pull, discussion) = read().await?;
        if !discussion.has_draft {
            return Ok((pull, discussion));
        }
        match pending::clear(api, &pull, Some(instance)).await {
            // Someone else's draft blocks a new review, and not an edit.
            Ok(()) | Err(error::Error::PendingReview | error::Error::AbandonedDraft(_)) => Ok(read().await?),
            Err(error) => Err(error.into()),
        }
    }

    async fn submit(&self, pull: &PullRequest, outgoing: Outgoing<'_>) -> Result<Submitted> {
        Ok(Submission { api: &self.api, pull, outgoing }.send().await?)
    }

    async fn update(&self, pull: &PullRequest, update: &Update<'_>) -> Result<()> {
        Ok(match update {
            Update::Reply(thread, text) => comments::reply(&self.api, pull, thread, text).await,
            Update::Say(text) => comments::say(&self.api, pull, text).await,
            Update::Resolve(thread) => comments::set_resolved(&self.api, thread, true).await,
            Update::Reopen(thread) => comments::set_resolved(&self.api, thread, false).await,
            Update::EditComment(comment, text) => comments::edit_comment(&self.api, pull, comment, text).await,
            Update::EditReview(review, text) => reviews::edit(&self.api, pull, review.id, text).await,
        }?)
    }

    async fn react(&self, repo: &RepoName, _number: u64, comment: CommentId, reaction: Reaction) -> Result<()> {
        Ok(signals::react(&self.api, repo, comment, reaction).await?)
    }

    async fn status(&self, repo: &RepoName, commit: &str, name: &str) -> Result<Option<CommitState>> {
        Ok(signals::status(&self.api, repo, commit, name).await?)
    }

    async fn set_status(&self, pull: &PullRequest, status: &CommitStatus) -> Result<()> {
        Ok(signals::set_status(&self.api, &pull.repo, &pull.head_sha, status).await?)
    }

    async fn upload_sarif(&self, repo: &RepoName, commit: &str, git_ref: &str, sarif: &str) -> Result<()> {
        Ok(scanning::upload_sarif(&self.api, repo, commit, git_ref, sarif).await.map_err(error::Error::in_scanning)?)
    }
}
