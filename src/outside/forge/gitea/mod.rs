//! Gitea and Forgejo as a forge. They share the routes that are used here.

mod discussion;
mod posting;
mod pull;
mod records;
mod signals;
mod threads;
mod writers;

use async_trait::async_trait;
use secrecy::SecretString;

use self::discussion::Reader;
use self::posting::Poster;
use self::writers::Writers;
use super::api::{Access, Comparison, Error, Forge, Outgoing, Result, Submitted, Update};
use super::rest::Client;
use super::site::Server;
use crate::domain::intent::Issue;
use crate::domain::profile::{Profile, Suggestions};
use crate::domain::pull::{PullRequest, RepoName};
use crate::domain::signal::{CommitState, CommitStatus, Reaction};
use crate::domain::thread::{CommentId, Discussion, PastReview};
use crate::outside::net::{Network, Remote};

static PROFILE: Profile = Profile {
    name: "Gitea",
    max_body_chars: 65_000,
    suggestions: Suggestions::Plain,
    has_file_threads: false,
    publishes_together: true,
    shows_talk_to_all: true,
    pull_path: "pulls",
    commit_path: "commit",
    file_path: "src/commit",
    source_query: "display=source",
    pull_refs: "refs/pull",
    posting_right: "the scopes `write:repository`, `write:issue` and `read:user`",
    issues_right: "the scope `read:issue`",
    status_right: "write access, and the scope `write:repository`",
    token_remedy: "set GITEA_TOKEN to a valid one, and GITEA_URL to the server that it is for; in a job, correct `github-token`",
};

pub struct Gitea {
    api: Client,
    server: Server,
    token: Option<SecretString>,
    network: Network,
    reader: Reader,
    writers: Writers,
}

impl Gitea {
    pub fn new(server: &Server, token: Option<SecretString>, network: &Network) -> anyhow::Result<Self> {
        let mut api = Client::new(&PROFILE, &server.api("/api/v1"), network)?;
        if let Some(token) = &token {
            api = api.with_token("authorization", "token ", token)?;
        }
        let (reader, writers) = (Reader::new(token.is_some()), Writers::default());
        Ok(Self { api, server: server.clone(), token, network: network.clone(), reader, writers })
    }

    fn poster<'a>(&'a self, pull: &'a PullRequest) -> Poster<'a> {
        Poster { api: &self.api, reader: &self.reader, pull }
    }
}

#[async_trait(?Send)]
impl Forge for Gitea {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn has_token(&self) -> bool {
        self.token.is_some()
    }

    fn repo_url(&self, repo: &RepoName) -> String {
        format!("{}/{repo}", self.server.url())
    }

    fn remote(&self, repo: &RepoName) -> Remote {
        let url = format!("{}.git", self.repo_url(repo));
        Remote {
            url,
            user: "oauth2",
            token: self.token.clone(),
            right: "the scope `read:repository`",
            network: self.network.clone(),
        }
    }

    fn locate(&self, address: &str) -> Result<(RepoName, u64)> {
        let example = format!("{}/OWNER/NAME/pulls/7", self.server.url());
        let remedy = format!("`{address}` is not a pull request; give its number, or its address like {example}");
        self.server.locate(address).ok_or(Error::Misuse(remedy))
    }

    async fn pull(&self, repo: &RepoName, number: u64) -> Result<PullRequest> {
        Ok(pull::pull(&self.api, repo, number).await?)
    }

    async fn pulls_from(&self, repo: &RepoName, owner: &str, branch: &str) -> Result<Vec<PullRequest>> {
        Ok(pull::pulls_from(&self.api, repo, owner, branch).await?)
    }

    async fn compare(&self, pull: &PullRequest) -> Result<Comparison> {
        let unsure = || Error::Other("Gitea's list of the change's commits does not show where it begins".into());
        pull::compare(&self.api, pull).await?.ok_or_else(unsure)
    }

    async fn discussion(&self, pull: &PullRequest) -> Result<Discussion> {
        Ok(self.reader.discussion(&self.api, pull).await?)
    }

    async fn past_reviews(&self, repo: &RepoName, batches: usize) -> Result<Vec<PastReview>> {
        Ok(self.reader.past_reviews(&self.api, repo, batches).await?)
    }

    async fn issue(&self, repo: &RepoName, number: u64) -> Result<Option<Issue>> {
        Ok(pull::issue(&self.api, repo, number).await?)
    }

    async fn can_write(&self, repo: &RepoName, login: &str) -> Result<bool> {
        Ok(self.writers.include(&self.api, repo, login).await?)
    }

    fn note_writer(&self, login: &str) {
        self.writers.note(login);
    }

    async fn access(&self, repo: &RepoName) -> Result<Access> {
        let (viewer, can_push) = tokio::try_join!(self.reader.viewer(&self.api), writers::can_push(&self.api, repo))?;
        Ok(Access { viewer: viewer.login.clone(), can_push: can_push.filter(|_| !viewer.is_job()), may_post: None })
    }

    async fn check_posting(&self, pull: &PullRequest, discussion: &Discussion) -> Result<()> {
        if discussion.has_draft {
            self.poster(pull).leftover().await?;
        }
        Ok(())
    }

    async fn prepare_to_post(&self, then: &PullRequest, _instance: &str) -> Result<(PullRequest, Discussion)> {
        let pull = self.pull(&then.repo, then.number).await?;
        let discussion = self.discussion(&pull).await?;
        Ok((pull, discussion))
    }

    async fn submit(&self, pull: &PullRequest, outgoing: Outgoing<'_>) -> Result<Submitted> {
        Ok(self.poster(pull).submit(outgoing).await?)
    }

    async fn update(&self, pull: &PullRequest, update: &Update<'_>) -> Result<()> {
        let poster = self.poster(pull);
        Ok(match update {
            Update::Reply(thread, text) => poster.reply(thread, text).await,
            Update::Say(text) => poster.say(text).await,
            Update::EditComment(post, text) | Update::EditReview(post, text) => poster.edit(post, text).await,
            Update::Resolve(_) | Update::Reopen(_) => {
                return Err(Error::Forbidden("on Gitea a thread is resolved and reopened on its page".into()));
            }
        }?)
    }

    async fn react(&self, repo: &RepoName, _number: u64, comment: CommentId, reaction: Reaction) -> Result<()> {
        Ok(signals::react(&self.api, repo, comment, reaction).await?)
    }

    async fn is_waiting(&self, pull: &PullRequest, comment: CommentId) -> Result<bool> {
        Ok(!signals::has_ended(&self.api, &pull.repo, comment, self.reader.viewer(&self.api).await?).await?)
    }

    async fn status(&self, repo: &RepoName, commit: &str, name: &str) -> Result<Option<CommitState>> {
        Ok(signals::status(&self.api, repo, commit, name).await?)
    }

    async fn set_status(&self, pull: &PullRequest, status: &CommitStatus) -> Result<()> {
        Ok(signals::set_status(&self.api, &pull.repo, &pull.head_sha, status).await?)
    }
}
