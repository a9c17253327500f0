//! A writer's command, and what they see of it: a reaction at once, and then its outcome.

use crate::config::Settings;
use crate::domain::command::Command;
use crate::domain::marker::{self, Kind};
use crate::domain::pull::RepoName;
use crate::domain::review::{Review, Status};
use crate::domain::signal::Reaction;
use crate::domain::thread::{CommentId, Discussion};
use crate::outside::forge::{Error, Forge, Update};
use crate::outside::ui::log;
use crate::report::defuse;
use crate::review::history::{questions, threads};
use crate::review::publish::NOT_UPDATED;
use crate::review::recheck::FollowUp;

pub const HELP: &str = include_str!("../../templates/help.md");
const NOT_POSTED: &str = "**No review was posted.**";
const NOT_ANSWERED: &str = "**That could not be answered.**";
const NOT_DISMISSED: &str = "**Nothing was dismissed.**";
const HOW_TO_DISMISS: &str = "Write `/review dismiss` in a finding's thread, or `/review dismiss PATH:LINE` in the \
                              conversation with the place that the latest review gives. If that line has several findings, add the rule's id.";

/// A failure here is only logged, because the run's own result is the one to report.
pub struct Order<'a> {
    pub forge: &'a dyn Forge,
    pub repo: &'a RepoName,
    pub number: u64,
    pub comment: CommentId,
    pub command: Command<'a>,
    /// The address of the job's log.
    pub log: String,
}

pub enum Response {
    Done,
    /// It is done by saying this.
    Say(&'static str),
    /// A review was posted that did not finish, for this reason.
    Incomplete(String),
    /// With the reason, which may be empty. The log says more.
    Failed(String),
    /// With a reason that says all.
    Refused(String),
}

impl Order<'_> {
    pub async fn acknowledge(&self, settings: &Settings) {
        if !settings.dry_run {
            self.react(Reaction::Seen).await;
        }
    }

    /// What came of the command in a run that began with this discussion.
    pub fn response(&self, review: &Review, follow_up: &FollowUp, then: &Discussion) -> Response {
        let reason = review.reason.clone().unwrap_or_default();
        let is_lost = matches!(review.status, Status::Failed | Status::OverBudget) && review.url.is_none();
        let unsent = review.notes.iter().find(|note| note.starts_with(NOT_UPDATED));
        match self.command {
            _ if is_lost => Response::Failed(reason),
            Command::Ask(_) if follow_up.answers.iter().any(|(to, _)| *to == self.comment) => {
                unsent.cloned().map_or(Response::Done, Response::Failed)
            }
            Command::Ask(_) if questions::is_answered(then, self.comment) => Response::Done,
            Command::Ask(_) => {
                let failure = review.agents.iter().find(|step| step.name == "ask").and_then(|step| step.reason.clone());
                Response::Failed(
                    failure.map_or("The model gave no answer.".into(), |cause| format!("The cause: {cause}.")),
                )
            }
            Command::Dismiss(words) if !self.names_a_finding(words, review, then) => {
                Response::Refused(HOW_TO_DISMISS.into())
            }
            Command::Dismiss(_) => Response::Done,
            // A review that is only edited notifies nobody.
            _ if review.status == Status::Partial => Response::Incomplete(reason),
            _ if review.status == Status::Skipped && review.url.is_none() => Response::Refused(reason),
            _ => Response::Done,
        }
    }

    pub async fn respond(&self, settings: &Settings, response: Response) {
        if settings.dry_run {
            return;
        }
        let heading = match self.command {
            Command::Ask(_) | Command::Help => NOT_ANSWERED,
            Command::Dismiss(_) => NOT_DISMISSED,
            _ if matches!(response, Response::Incomplete(_)) => "**The review is incomplete.**",
            _ => NOT_POSTED,
        };
        let because = |reason: &str| format!("{heading} {}", defuse::line(&log::redact(reason))).trim_end().to_owned();
        let (reaction, text) = match response {
            Response::Done => (Reaction::Done, None),
            Response::Say(text) => (Reaction::Done, Some(text.into())),
            Response::Failed(reason) | Response::Incomplete(reason) => {
                (Reaction::NotDone, Some(format!("{} See [the job's log]({}).", because(&reason), self.log)))
            }
            Response::Refused(reason) => (Reaction::NotDone, Some(because(&reason))),
        };
        if let Some(text) = text
            && let Err(error) = self.say_once(settings, &text).await
        {
            tracing::warn!("the comment could not be answered: {error}");
        }
        self.react(reaction).await;
    }

    /// A thread of another instance counts, since that one obeys the command.
    fn names_a_finding(&self, words: &str, review: &Review, discussion: &Discussion) -> bool {
        match discussion.thread_with(self.comment) {
            Some(thread) => {
                marker::ours_anywhere(&thread.opening, Kind::Finding).is_some()
                    && !threads::names_another_place(words, thread)
            }
            None => review.findings.iter().any(|finding| !finding.open && threads::names_place(words, finding)),
        }
    }

    /// Where the command was given. A job that is run again finds what it said before.
    async fn say_once(&self, settings: &Settings, text: &str) -> Result<(), Error> {
        let pull = self.forge.pull(self.repo, self.number).await?;
        let discussion = self.forge.discussion(&pull).await?;
        let (thread, instance) = (discussion.thread_with(self.comment), settings.instance.name());
        // Not the bare id, by which a question would count as answered.
        let key = format!("notice-{}", self.comment.id);
        if discussion.replies_in(thread).iter().any(|post| marker::ours(post, Kind::Reply, instance) == Some(&key)) {
            return Ok(());
        }
        let text = format!("{}\n\n{}", text.trim_end(), marker::write(Kind::Reply, instance, &key));
        self.forge.update(&pull, &Update::in_place(thread, text)).await
    }

    async fn react(&self, reaction: Reaction) {
        if let Err(error) = self.forge.react(self.repo, self.number, self.comment, reaction).await {
            tracing::info!("the comment got no reaction: {error}");
        }
    }
}
