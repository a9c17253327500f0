//! GitLab as a forge. Its merge requests are pull requests to the rest of the program.

mod discussion;
mod members;
mod merge_request;
mod posting;
mod quick_actions;
mod routes;
mod signals;

use async_trait::async_trait;
use secrecy::SecretString;
use tokio::sync::OnceCell;

use self::discussion::Reader;
use self::merge_request::Pipeline;
use self::posting::Poster;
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
    name: "GitLab",
    max_body_chars: 65_000,
    suggestions: Suggestions::Counted { most: 100 },
    has_file_threads: true,
    publishes_together: false,
    shows_talk_to_all: false,
    pull_path: "-/merge_requests",
    commit_path: "-/commit",
    file_path: "-/blob",
    source_query: "plain=1",
    pull_refs: "refs/merge-requests",
    posting_right: "the scope `api` and the role Developer to a token in GITLAB_TOKEN",
    issues_right: "the scope `read_api` to a token in GITLAB_TOKEN",
    status_right: "the scope `api` and the role Developer",
    token_remedy: "set GITLAB_TOKEN to a valid one, and GITLAB_URL to the server that it is for",
};

pub struct GitLab {
    api: Client,
    server: Server,
    token: Option<SecretString>,
    /// It fetches the code and reads the merge request's own record, and nothing else that a review needs.
    job_token: Option<SecretString>,
    network: Network,
    reader: Reader,
    /// Read once, so that a status ends in the pipeline in which it began.
    pipeline: OnceCell<Option<Pipeline>>,
}

impl GitLab {
    pub fn new(
        server: &Server,
        token: Option<SecretString>,
        job_token: Option<SecretString>,
        network: &Network,
    ) -> anyhow::Result<Self> {
        let api = Client::new(&PROFILE, &server.api("/api/v4"), network)?;
        let api = match (&token, &job_token) {
            (Some(token), _) => api.with_token("private-token", "", token)?,
            (None, Some(token)) => api.with_token("job-token", "", token)?,
            (None, None) => api,
        };
        Ok(Self {
            api,
            server: server.clone(),
            token,
            job_token,
            network: network.clone(),
            reader: Reader::default(),
            pipeline: OnceCell::new(),
        })
    }

    /// The client, for what needs an access token.
    fn signed_in(&self) -> Result<&Client> {
        let lack = || Error::Forbidden(format!("GitLab allows this only with a token; {}", PROFILE.token_remedy));
        self.has_token().then_some(&self.api).ok_or_else(lack)
    }

    fn poster<'a>(&'a self, pull: &'a PullRequest) -> Result<Poster<'a>> {
        Ok(Poster { api: self.signed_in()?, reader: &self.reader, pull })
    }
}

#[async_trait(?Send)]
impl Forge for GitLab {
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
        let (user, token) =
            if self.has_token() { ("oauth2", &self.token) } else { ("gitlab-ci-token", &self.job_token) };
        Remote {
            url: format!("{}.git", self.repo_url(repo)),
            user,
            token: token.clone(),
            right: "the scope `read_repository` or `api`",
            network: self.network.clone(),
        }
    }

    fn repo_at(&self, remote: &str) -> Option<RepoName> {
        self.server.repo_at(remote)
    }

    fn locate(&self, address: &str) -> Result<(RepoName, u64)> {
        let example = format!("{}/GROUP/NAME/-/merge_requests/7", self.server.url());
        let remedy = format!("`{address}` is not a merge request; give its number, or its address like {example}");
        self.server.locate(address).ok_or(Error::Misuse(remedy))
    }

    async fn pull(&self, repo: &RepoName, number: u64) -> Result<PullRequest> {
        Ok(merge_request::pull(&self.api, repo, number).await?)
    }

    async fn previous_head(&self, pull: &PullRequest) -> Result<Option<String>> {
        Ok(merge_request::previous_head(self.signed_in()?, pull).await?)
    }

    async fn compare(&self, pull: &PullRequest) -> Result<Comparison> {
        let unready = || Error::Other("GitLab has not made the diff of this head yet".into());
        merge_request::compare(self.signed_in()?, pull).await?.ok_or_else(unready)
    }

    async fn discussion(&self, pull: &PullRequest) -> Result<Discussion> {
        match self.signed_in() {
            Ok(api) => Ok(self.reader.discussion(api, pull).await?),
            // Nothing is posted either, so nothing can be said twice.
            Err(_) => Ok(Discussion::default()),
        }
    }

    async fn past_reviews(&self, repo: &RepoName, batches: usize) -> Result<Vec<PastReview>> {
        Ok(self.reader.past_reviews(self.signed_in()?, repo, batches).await?)
    }

    async fn closed_issues(&self, pull: &PullRequest) -> Result<Vec<Issue>> {
        Ok(merge_request::closed_issues(self.signed_in()?, pull).await?)
    }

    async fn issue(&self, repo: &RepoName, number: u64) -> Result<Option<Issue>> {
        Ok(merge_request::issue(self.signed_in()?, repo, number).await?)
    }

    async fn can_write(&self, repo: &RepoName, login: &str) -> Result<bool> {
        Ok(members::can_write(self.signed_in()?, repo, login).await?)
    }

    async fn access(&self, repo: &RepoName) -> Result<Access> {
        let api = self.signed_in()?;
        let viewer = self.reader.viewer(api).await?.username.clone();
        Ok(Access { can_push: Some(members::can_write(api, repo, &viewer).await?), viewer, may_post: None })
    }

    async fn prepare_to_post(&self, then: &PullRequest, _instance: &str) -> Result<(PullRequest, Discussion)> {
        let api = self.signed_in()?;
        let pull = merge_request::pull(api, &then.repo, then.number).await?;
        let discussion = self.reader.discussion(api, &pull).await?;
        Ok((pull, discussion))
    }

    async fn submit(&self, pull: &PullRequest, outgoing: Outgoing<'_>) -> Result<Submitted> {
        Ok(self.poster(pull)?.submit(outgoing).await?)
    }

    async fn update(&self, pull: &PullRequest, update: &Update<'_>) -> Result<()> {
        let poster = self.poster(pull)?;
        Ok(match update {
            Update::Reply(thread, text) => poster.say(Some(thread), text).await,
            Update::Say(text) => poster.say(None, text).await,
            Update::Resolve(thread) => poster.set_resolved(thread, true).await,
            Update::Reopen(thread) => poster.set_resolved(thread, false).await,
            Update::EditComment(post, text) | Update::EditReview(post, text) => poster.edit(post, text).await,
        }?)
    }

    async fn react(&self, repo: &RepoName, number: u64, comment: CommentId, reaction: Reaction) -> Result<()> {
        Ok(signals::react(self.signed_in()?, repo, number, comment, reaction).await?)
    }

    async fn is_waiting(&self, pull: &PullRequest, comment: CommentId) -> Result<bool> {
        let api = self.signed_in()?;
        Ok(!signals::has_ended(api, pull, comment, self.reader.viewer(api).await?).await?)
    }

    async fn status(&self, repo: &RepoName, commit: &str, name: &str) -> Result<Option<CommitState>> {
        Ok(signals::status(self.signed_in()?, repo, commit, name).await?)
    }

    async fn set_status(&self, pull: &PullRequest, status: &CommitStatus) -> Result<()> {
        let api = self.signed_in()?;
        let pipeline = self.pipeline.get_or_try_init(|| merge_request::head_pipeline(api, pull)).await?;
        Ok(signals::set_status(api, pull, pipeline.as_ref(), status).await?)
    }
}
