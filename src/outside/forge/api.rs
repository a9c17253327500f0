//! What the product asks of a forge.

use async_trait::async_trait;

use crate::domain::delivery::Draft;
use crate::domain::intent::{Issue, Message};
use crate::domain::profile::Profile;
use crate::domain::pull::{PullRequest, RepoName};
use crate::domain::signal::{CommitState, CommitStatus, Reaction};
use crate::domain::text::one_line;
use crate::domain::thread::{CommentId, Discussion, PastReview, Post, Thread};
use crate::outside::net::Remote;

pub type Result<T> = std::result::Result<T, Error>;

/// Every write arrives once, whatever faults come between. The pipeline runs on one thread, so nothing is `Send`.
#[async_trait(?Send)]
pub trait Forge {
    fn profile(&self) -> &'static Profile;
    fn has_token(&self) -> bool;
    /// The repository's web address.
    fn repo_url(&self, repo: &RepoName) -> String;
    fn remote(&self, repo: &RepoName) -> Remote;
    /// The repository at a remote's address.
    fn repo_at(&self, remote: &str) -> Option<RepoName> {
        RepoName::from_remote(remote)
    }
    /// The pull request at a web address.
    fn locate(&self, address: &str) -> Result<(RepoName, u64)>;

    async fn pull(&self, repo: &RepoName, number: u64) -> Result<PullRequest>;
    /// The open pull requests whose head is this owner's branch.
    async fn pulls_from(&self, _repo: &RepoName, _owner: &str, _branch: &str) -> Result<Vec<PullRequest>> {
        Err(Error::Misuse(format!("{} has no `workflow_run` event; review on its own event", self.profile().name)))
    }
    /// The head before the last push, for a runner that does not tell.
    async fn previous_head(&self, _pull: &PullRequest) -> Result<Option<String>> {
        Ok(None)
    }
    /// May fail for a heavy change. Git then finds the same, more slowly.
    async fn compare(&self, pull: &PullRequest) -> Result<Comparison>;
    async fn discussion(&self, pull: &PullRequest) -> Result<Discussion>;
    /// The threads of the pull requests that were last active, newest first. A forge chooses a batch's size by what it costs.
    async fn past_reviews(&self, repo: &RepoName, batches: usize) -> Result<Vec<PastReview>>;

    /// The first few issues that the forge itself says the pull request closes. Empty where it does not tell.
    async fn closed_issues(&self, _pull: &PullRequest) -> Result<Vec<Issue>> {
        Ok(Vec::new())
    }

    /// None if the repository has no issue of that number.
    async fn issue(&self, repo: &RepoName, number: u64) -> Result<Option<Issue>>;

    /// `Forbidden` if the token may not ask.
    async fn can_write(&self, repo: &RepoName, login: &str) -> Result<bool>;
    /// Notes that the forge's own event says that this person may write. It helps where the token cannot find out.
    fn note_writer(&self, _login: &str) {}
    async fn access(&self, repo: &RepoName) -> Result<Access>;
    /// Who has this email address, if that can be told.
    async fn login_of(&self, _email: &str) -> Option<String> {
        None
    }

    /// Fails if a new review is already known to be impossible, so that none is paid for. Writes nothing.
    async fn check_posting(&self, _pull: &PullRequest, _discussion: &Discussion) -> Result<()> {
        Ok(())
    }
    /// Reads the pull request afresh, and clears away whatever a killed run of `instance` left half posted.
    async fn prepare_to_post(&self, pull: &PullRequest, instance: &str) -> Result<(PullRequest, Discussion)>;
    /// Posts the comments, and last the body, whose state says that they were posted. Then reads them back.
    async fn submit(&self, pull: &PullRequest, review: Outgoing<'_>) -> Result<Submitted>;
    async fn update(&self, pull: &PullRequest, update: &Update<'_>) -> Result<()>;
    /// Reacts to a comment on the pull request of that number. Doing so twice changes nothing.
    async fn react(&self, repo: &RepoName, number: u64, comment: CommentId, reaction: Reaction) -> Result<()>;

    /// Whether a command still lacks the reaction that ends it. Only one that starts no job of its own can wait.
    async fn is_waiting(&self, _pull: &PullRequest, _comment: CommentId) -> Result<bool> {
        Ok(false)
    }

    /// The state of the commit's status of that name, if it has one.
    async fn status(&self, repo: &RepoName, commit: &str, name: &str) -> Result<Option<CommitState>>;
    /// Replaces the head's status of the same name.
    async fn set_status(&self, pull: &PullRequest, status: &CommitStatus) -> Result<()>;

    async fn upload_sarif(&self, _repo: &RepoName, _commit: &str, _git_ref: &str, _sarif: &str) -> Result<()> {
        Err(Error::Other(format!("{} takes no upload; turn upload-sarif off", self.profile().name)))
    }
}

/// Each message names the forge, the cause and the remedy.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The token or the name that the caller gave is wrong.
    #[error("{0}")]
    Misuse(String),
    /// The token may not do this.
    #[error("{0}")]
    Forbidden(String),
    #[error("{0}")]
    Other(String),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Comparison {
    /// The base branch's tip today.
    pub base_tip: String,
    pub merge_base: String,
    /// The first hundred, oldest first.
    pub commits: Vec<Message>,
}

/// What our token is known to allow.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Access {
    /// Empty without a token.
    pub viewer: String,
    /// Unknown for a workflow's or an app's token.
    pub can_push: Option<bool>,
    /// Unknown unless the forge lists the token's scopes. The error is what it lacks.
    pub may_post: Option<std::result::Result<(), &'static str>>,
}

pub struct Outgoing<'a> {
    /// A hidden comment, unique to this attempt, by which the review is recognised after a fault.
    pub stamp: &'a str,
    /// The most severe first.
    pub drafts: &'a [Draft],
    /// Gives the body, which holds the stamp, from the indexes of the drafts that were refused.
    pub body: &'a dyn Fn(&[usize]) -> String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Submitted {
    pub url: String,
    /// Indexes of the drafts that people cannot see, and that the body therefore lists.
    pub refused: Vec<usize>,
    /// A sentence on what went wrong after the review was published.
    pub note: Option<String>,
}

/// One write to the discussion.
pub enum Update<'a> {
    Reply(&'a Thread, String),
    /// A comment in the conversation.
    Say(String),
    Resolve(&'a Thread),
    Reopen(&'a Thread),
    /// A new text for a comment in a thread.
    EditComment(&'a Post, String),
    EditReview(&'a Post, String),
}

impl<'a> Update<'a> {
    /// A reply in the thread or, with none, a comment in the conversation.
    pub fn in_place(thread: Option<&'a Thread>, text: String) -> Self {
        match thread {
            Some(thread) => Self::Reply(thread, text),
            None => Self::Say(text),
        }
    }
}

/// Whether we have said this since `before`. Spacing is ignored, because forges trim what they store.
pub fn newly_said(body: &str, before: &[Post], now: &[Post]) -> bool {
    let is_new = |post: &Post| before.iter().all(|old| old.id != post.id);
    now.iter().any(|post| post.by_viewer && one_line(&post.body) == one_line(body) && is_new(post))
}
