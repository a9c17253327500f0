//! The commit status on a pull request's head. A job's own result stays as it ended, whereas any later run can
//! change this, so a dismissal opens the gate with no new push.

use std::cell::Cell;

use crate::config::Settings;
use crate::domain::coverage::FileState;
use crate::domain::marker::{self, Kind};
use crate::domain::pull::PullRequest;
use crate::domain::review::{Review, Status};
use crate::domain::signal::{CommitState, CommitStatus};
use crate::domain::thread::{Conversation, Post};
use crate::outside::forge::{Error, Forge};
use crate::report::wording;

/// A review stands without its status, so a failure to set it is only logged.
pub struct Indicator<'a> {
    forge: &'a dyn Forge,
    pull: PullRequest,
    settings: &'a Settings,
    /// The job's log, for a status that has no review to link.
    log: Option<String>,
    is_off: Cell<bool>,
}

impl<'a> Indicator<'a> {
    /// A terminal, which has no `log`, leaves a workflow's status alone: it does not know what that holds open.
    pub fn new(forge: &'a dyn Forge, then: &Conversation, settings: &'a Settings, log: Option<String>) -> Self {
        let has_state = |review: &&Post| marker::find(&review.body, Kind::State, settings.instance.name()).is_some();
        let is_a_workflows =
            then.discussion.reviews.iter().filter(has_state).any(|review| review.by_bot && !review.by_viewer);
        let is_off = settings.dry_run || !then.pull.open || is_a_workflows && log.is_none();
        Self { forge, pull: then.pull.clone(), settings, log, is_off: Cell::new(is_off) }
    }

    pub async fn begin(&self) {
        self.set(CommitState::Pending, "Reviewing".into(), None).await;
    }

    /// Agrees with the exit code. `review` is none if the run ended in an error.
    pub async fn end(&self, review: Option<&Review>) {
        let Some(review) = review else { return self.set(CommitState::Error, "Review failed".into(), None).await };
        // Only a run that was overtaken is skipped after it had something to read.
        if review.status == Status::Skipped && review.coverage.files.iter().any(|file| !file.state.is_set_aside()) {
            return self.set(CommitState::Error, "Review not posted".into(), None).await;
        }
        self.show(review).await;
    }

    async fn show(&self, review: &Review) {
        let state = match review.status {
            Status::Partial | Status::Failed | Status::OverBudget => CommitState::Error,
            _ if review.fails(self.settings.fail_on.0) => CommitState::Failure,
            _ => CommitState::Success,
        };
        self.set(state, wording::verdict(review), review.url.clone()).await;
    }

    /// After a run that only read comments. It can move the gate, but cannot vouch for a head that still lacks its
    /// review, unless the settings say that it `needs_none`.
    pub async fn end_replies(&self, review: &Review, needs_none: bool) {
        let is_unread =
            review.coverage.files.iter().any(|file| file.state == FileState::Incomplete || file.state.is_gap());
        let status = match review.status {
            Status::Failed | Status::OverBudget => return,
            _ if is_unread && !needs_none => return,
            _ if is_unread => Status::Skipped,
            // An answer that ran out of money takes nothing from the review.
            Status::Partial => Status::Complete,
            status => status,
        };
        self.show(&Review { status, ..review.clone() }).await;
    }

    async fn set(&self, state: CommitState, description: String, link: Option<String>) {
        if self.is_off.get() {
            return;
        }
        let name = match self.settings.instance.category() {
            "" => "reviewer".into(),
            instance => format!("reviewer/{instance}"),
        };
        let status = CommitStatus { name, state, description, link: link.or(self.log.clone()) };
        match self.forge.set_status(&self.pull.repo, &self.pull.head_sha, &status).await {
            Ok(()) => {}
            Err(Error::Forbidden(_) | Error::Misuse(_)) => {
                self.is_off.set(true);
                tracing::info!("no commit status is set; that needs {}", self.forge.profile().status_right);
            }
            Err(error) => tracing::warn!("the commit status could not be set: {error}"),
        }
    }
}
