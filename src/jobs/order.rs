//! The commands in a writer's comment, and what they see of them: a reaction at once, and then each one's outcome.

use super::dismissal;
use crate::config::Settings;
use crate::domain::command::Command;
use crate::domain::marker::{self, Kind};
use crate::domain::pull::RepoName;
use crate::domain::review::{Review, Status};
use crate::domain::signal::Reaction;
use crate::domain::text;
use crate::domain::thread::{CommentId, Discussion};
use crate::outside::forge::{Error, Forge, Update};
use crate::outside::ui::log;
use crate::report::defuse;
use crate::report::layout::Room;
use crate::review::history::questions;
use crate::review::publish::NOT_UPDATED;
use crate::review::recheck::FollowUp;

const HELP: &str = include_str!("../../templates/help.md");
pub const NEEDS_A_MODEL: &str = "A question needs a model, and this run has none.";
const NOT_POSTED: &str = "**No review was posted.**";
const NOT_ANSWERED: &str = "**That could not be answered.**";
const NOT_DISMISSED: &str = "**Nothing was dismissed.**";
const NOT_REMEMBERED: &str = "A fork's job can post as the same user as this one, so no dismissal can be kept here. \
    Give `github-token` the token of an account of its own.";
const EMPTY_FOCUS: &str =
    "`/review focus` needs a subject, as in `/review focus the locking`. For none, write `/review full`.";
/// With these, a reply stays within what any forge takes.
const MAX_OUTCOMES: usize = 50;
const MAX_OUTCOME_CHARS: usize = 1_000;
const MAX_ECHO_CHARS: usize = 80;

/// A failure here is only logged, because the run's own result is the one to report.
pub struct Order<'a> {
    pub forge: &'a dyn Forge,
    pub repo: &'a RepoName,
    pub number: u64,
    pub comment: CommentId,
    /// Never empty.
    pub commands: Vec<Command<'a>>,
    /// The address of the job's log.
    pub log: String,
}

#[derive(Clone)]
pub enum Response {
    Done,
    /// A review was posted that did not finish, for this reason.
    Incomplete(String),
    /// With the reason, which may be empty. The log says more.
    Failed(String),
    /// With a reason that says all.
    Refused(String),
    /// One for each command. Any other response is for them all.
    Each(Vec<Response>),
}

impl Order<'_> {
    pub async fn acknowledge(&self, settings: &Settings) {
        if !settings.dry_run {
            self.react(Reaction::Seen).await;
        }
    }

    /// All that the agents are asked to look at most.
    pub fn focus(&self) -> Option<String> {
        let subjects = self.commands.iter().filter_map(|command| match command {
            Command::Focus(subject) => Some(*subject),
            _ => None,
        });
        Some(Vec::from_iter(subjects).join("\n")).filter(|focus| !focus.is_empty())
    }

    /// What came of the commands in a run that began with this discussion.
    pub fn response(&self, review: &Review, follow_up: &FollowUp, then: &Discussion) -> Response {
        let reason = || review.reason.clone().unwrap_or_default();
        if matches!(review.status, Status::Failed | Status::OverBudget) && review.url.is_none() {
            return Response::Failed(reason());
        }
        let response = |command: &Command| match command {
            Command::Ask(_) => self.response_to_question(review, follow_up, then),
            Command::Dismiss(_) if then.is_forgeable => Response::Refused(NOT_REMEMBERED.into()),
            Command::Dismiss(words) => dismissal::refusal(words, then.thread_with(self.comment), review)
                .map_or(Response::Done, Response::Refused),
            // A review that is only edited notifies nobody.
            _ if review.status == Status::Partial => Response::Incomplete(reason()),
            _ if review.status == Status::Skipped && review.url.is_none() => Response::Refused(reason()),
            _ => Response::Done,
        };
        Response::Each(self.commands.iter().map(response).collect())
    }

    fn response_to_question(&self, review: &Review, follow_up: &FollowUp, then: &Discussion) -> Response {
        if follow_up.answers.iter().any(|(to, _)| *to == self.comment) {
            let unsent = review.notes.iter().find(|note| note.starts_with(NOT_UPDATED));
            return unsent.cloned().map_or(Response::Done, Response::Failed);
        }
        if questions::is_answered(then, self.comment) {
            return Response::Done;
        }
        if review.model.is_none() {
            return Response::Refused(NEEDS_A_MODEL.into());
        }
        let failure = review.agents.iter().find(|step| step.name == "ask").and_then(|step| step.reason.clone());
        Response::Failed(failure.map_or("The model gave no answer.".into(), |cause| format!("The cause: {cause}.")))
    }

    pub async fn respond(&self, settings: &Settings, response: Response) {
        if settings.dry_run {
            return;
        }
        let responses = match response {
            Response::Each(responses) => responses,
            for_all => vec![for_all; self.commands.len()],
        };
        let complaints: Vec<Option<String>> =
            self.commands.iter().zip(responses).map(|(command, response)| self.complaint(command, response)).collect();
        // One reaction cannot speak for several commands.
        let outcomes = match complaints.as_slice() {
            [only] => only.clone(),
            several => Some(self.outcomes(several)),
        };
        let help = self.commands.contains(&Command::Help).then(|| HELP.to_owned());
        let text = Vec::from_iter(outcomes.into_iter().chain(help)).join("\n\n");
        if !text.is_empty()
            && let Err(error) = self.say_once(settings, &text).await
        {
            tracing::warn!("the comment could not be answered: {error}");
        }
        self.react(if complaints.iter().all(Option::is_none) { Reaction::Done } else { Reaction::NotDone }).await;
    }

    /// One line of Markdown, or none if the command was done.
    fn complaint(&self, command: &Command, response: Response) -> Option<String> {
        let (heading, response) = match command {
            Command::Help => return None,
            Command::EmptyFocus => (NOT_POSTED, Response::Refused(EMPTY_FOCUS.into())),
            Command::MistypedDismiss(word) => {
                (NOT_DISMISSED, Response::Refused(format!("`{word}` is no command. Write `/review dismiss`.")))
            }
            Command::Ask(_) => (NOT_ANSWERED, response),
            Command::Dismiss(_) => (NOT_DISMISSED, response),
            _ if matches!(response, Response::Incomplete(_)) => ("**The review is incomplete.**", response),
            _ => (NOT_POSTED, response),
        };
        let because = |reason: &str| {
            let reason = defuse::line(&text::shorten(&log::redact(reason), MAX_OUTCOME_CHARS));
            format!("{heading} {reason}").trim_end().to_owned()
        };
        match response {
            Response::Done | Response::Each(_) => None,
            Response::Failed(reason) | Response::Incomplete(reason) => {
                Some(format!("{} See [the job's log]({}).", because(&reason), self.log))
            }
            Response::Refused(reason) => Some(because(&reason)),
        }
    }

    /// A line for each command. If there are too many, those that were done are left out first.
    fn outcomes(&self, complaints: &[Option<String>]) -> String {
        let mut outcomes = Vec::from_iter(self.commands.iter().zip(complaints));
        if outcomes.len() > MAX_OUTCOMES {
            outcomes.sort_by_key(|(_, complaint)| complaint.is_none());
        }
        let line = |(command, complaint): &(&Command, &Option<String>)| {
            let echo = text::shorten(&log::redact(&command.to_string()), MAX_ECHO_CHARS).into_owned();
            format!("{}: {}", defuse::code(&echo), complaint.as_deref().unwrap_or("Done."))
        };
        Room::UNLIMITED.at_most(MAX_OUTCOMES).list(&outcomes, line)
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
