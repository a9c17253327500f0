//! The commit status on a pull request's head. A job's own result stays as it ended, whereas any later run can
//! change this, so a dismissal opens the gate with no new push.
//!
//! Success and failure both say that the head lacks no review that was due. A run that reviews knows this itself. Any
//! other takes it from what the last complete review covered, or from the status that stands.

use std::cell::Cell;

use crate::config::{Settings, When};
use crate::domain::coverage::FileState;
use crate::domain::marker::{self, Kind};
use crate::domain::pull::PullRequest;
use crate::domain::review::{Review, Status};
use crate::domain::severity::Severity;
use crate::domain::signal::{CommitState, CommitStatus};
use crate::domain::thread::{Conversation, Post};
use crate::outside::forge::{Error, Forge};
use crate::report::wording;

const STILL_UNFINISHED: &str = "The last review did not finish; comment /review";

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

    /// After a run that reviewed. Agrees with the exit code. `review` is none if the run ended in an error.
    pub async fn end(&self, review: Option<&Review>) {
        let Some(review) = review else { return self.set(CommitState::Error, "Review failed".into(), None).await };
        // Only a run that was overtaken is skipped after it had something to read.
        if review.status == Status::Skipped && review.coverage.files.iter().any(|file| !file.state.is_set_aside()) {
            return self.set(CommitState::Error, "Review not posted".into(), None).await;
        }
        self.show(review).await;
    }

    /// After a push that the settings skip. `previous_head` is the head before it, if that is known.
    pub async fn end_skipped(&self, review: &Review, previous_head: Option<&str>) {
        let Ok(standing) = self.standing(&self.pull.head_sha).await else { return };
        if is_unfinished(standing) {
            return;
        }
        // Where pushes are not reviewed, none makes up for a review that did not finish.
        if let Some(previous) = previous_head.filter(|_| standing.is_none() && self.settings.mode != When::EveryPush) {
            let Ok(earlier) = self.standing(previous).await else { return };
            if is_unfinished(earlier) {
                return self.set(CommitState::Error, STILL_UNFINISHED.into(), None).await;
            }
        }
        self.show(review).await;
    }

    /// After a run that a reply or a question started. It can move the gate, but reviews nothing. `needs_none` tells
    /// whether the settings skip this head.
    pub async fn end_replies(&self, review: &Review, needs_none: bool) {
        let states = || review.coverage.files.iter().map(|file| file.state);
        let is_reviewed = states().all(|state| state.is_reviewed() || state.is_set_aside());
        let is_unread = states().any(|state| state == FileState::Incomplete || state.is_gap());
        let status = match review.status {
            Status::Failed | Status::OverBudget => return,
            _ if is_unread && !needs_none => return,
            _ if is_unread => Status::Skipped,
            // An answer that ran out of money takes nothing from the review.
            Status::Partial => Status::Complete,
            status => status,
        };
        if is_reviewed
            || matches!(self.standing(&self.pull.head_sha).await, Ok(Some(CommitState::Success | CommitState::Failure)))
        {
            self.show(&Review { status, ..review.clone() }).await;
        }
    }

    async fn show(&self, review: &Review) {
        let state = match review.status {
            Status::Partial | Status::Failed | Status::OverBudget => CommitState::Error,
            _ if review.fails(self.settings.fail_on.0) => CommitState::Failure,
            _ => CommitState::Success,
        };
        // What closes the gate is counted, even if the review does not show it.
        let bar = self.settings.fail_on.0.unwrap_or(Severity::Critical).min(self.settings.min_severity);
        self.set(state, wording::verdict_from(bar, review), review.url.clone()).await;
    }

    async fn standing(&self, commit: &str) -> Result<Option<CommitState>, Error> {
        if self.is_off.get() {
            return Ok(None);
        }
        self.forge.status(&self.pull.repo, commit, &self.name()).await.inspect_err(|error| self.log_failure(error))
    }

    async fn set(&self, state: CommitState, description: String, link: Option<String>) {
        if self.is_off.get() {
            return;
        }
        let status = CommitStatus { name: self.name(), state, description, link: link.or(self.log.clone()) };
        if let Err(error) = self.forge.set_status(&self.pull, &status).await {
            self.log_failure(&error);
        }
    }

    fn name(&self) -> String {
        match self.settings.instance.category() {
            "" => "reviewer".into(),
            instance => format!("reviewer/{instance}"),
        }
    }

    fn log_failure(&self, error: &Error) {
        match error {
            Error::Forbidden(_) | Error::Misuse(_) => {
                self.is_off.set(true);
                tracing::info!("no commit status is set; that needs {}", self.forge.profile().status_right);
            }
            error => tracing::warn!("the commit status could not be set: {error}"),
        }
    }
}

fn is_unfinished(state: Option<CommitState>) -> bool {
    matches!(state, Some(CommitState::Pending | CommitState::Error))
}
