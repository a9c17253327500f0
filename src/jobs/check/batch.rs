//! Sends the decisions about earlier comments together, and only if what they rest on still stands.

use anyhow::{Context, Result, bail};

use super::concern::{Action, Concern};
use crate::domain::marker::{self, Kind};
use crate::domain::pull::PullRequest;
use crate::domain::thread::{Discussion, Thread};
use crate::outside::forge::github::{self, Client};
use crate::report::defuse;
use crate::review::gather::Conversation;
use crate::review::recheck::check::Assessment;
use crate::review::recheck::is_dismissed;

/// One write to GitHub.
pub struct Update<'a> {
    concern: Concern<'a>,
    change: Change<'a>,
}

enum Change<'a> {
    Reply(String),
    Resolve(&'a Thread),
    Reopen(&'a Thread),
}

/// With nobody to ask, only our own threads are touched, a dismissal is respected, and we never answer ourselves.
pub fn unattended<'a>(then: &Conversation, instance: &str, assessed: &[(Concern<'a>, Assessment)]) -> Vec<Update<'a>> {
    let updates = assessed.iter().filter_map(|(concern, assessment)| {
        let thread = concern.thread.filter(|thread| !is_dismissed(thread, then, instance))?;
        marker::ours(&thread.opening, Kind::Finding, instance)?;
        let action = concern.best_action(assessment);
        let last = thread.replies.last().unwrap_or(&thread.opening);
        let is_unheeded = |post| marker::is_from_reviewer(post) || post.by_bot || !then.writers.contains(&post.author);
        let is_our_turn = thread.replies.is_empty() || !is_unheeded(last);
        let reply = (action.replies() && is_our_turn && !assessment.reply.is_empty()).then(|| {
            let marker = marker::write(Kind::Reply, instance, &last.id.to_string());
            format!("{}\n\n{marker}", defuse::markdown(&assessment.reply).trim_end())
        });
        Some(Update::for_action(*concern, action, reply))
    });
    updates.flatten().collect()
}

/// Gives the number sent. It stops at the first failure, whose error says how far it got.
pub async fn send(
    client: &Client,
    then: &Conversation,
    assessed: &[Concern<'_>],
    updates: &[Update<'_>],
) -> Result<usize> {
    if updates.is_empty() {
        return Ok(0);
    }
    let (repo, number) = (&then.pull.repo, then.pull.number);
    let (pull, discussion) = tokio::try_join!(client.pull(repo, number), client.discussion(repo, number))
        .context("nothing was sent, as the pull request could not be read again")?;
    if pull.head_sha != then.pull.head_sha {
        bail!("nothing was sent, as the head has moved since the comments were assessed; run `check` again");
    }
    if let Some(changed) = assessed.iter().find(|concern| has_changed(concern, &then.discussion, &discussion)) {
        bail!("nothing was sent, as {} has changed since it was assessed; run `check` again", changed.opening.url);
    }
    for (sent, update) in updates.iter().enumerate() {
        if let Err(error) = update.send(client, &pull).await {
            let lines = updates.iter().enumerate().map(|(index, update)| {
                let fate = if index < sent {
                    "sent"
                } else if index == sent {
                    "failed"
                } else {
                    "not tried"
                };
                format!("\n  {fate}: {}", update.describe())
            });
            bail!("sent {sent} of {} updates, then stopped: {error}{}", updates.len(), lines.collect::<String>());
        }
    }
    Ok(updates.len())
}

impl<'a> Update<'a> {
    pub fn for_action(concern: Concern<'a>, action: Action, reply: Option<String>) -> Vec<Self> {
        let resolution = concern.thread.and_then(|thread| match action {
            Action::Resolve if !thread.resolved => Some(Change::Resolve(thread)),
            Action::Reopen if thread.resolved => Some(Change::Reopen(thread)),
            _ => None,
        });
        reply.map(Change::Reply).into_iter().chain(resolution).map(|change| Self { concern, change }).collect()
    }

    async fn send(&self, client: &Client, pull: &PullRequest) -> Result<(), github::Error> {
        match (&self.change, self.concern.thread) {
            (Change::Reply(text), Some(thread)) => client.reply(pull, thread, text).await,
            (Change::Reply(text), None) => {
                client.say(pull, &format!("In reply to {}\n\n{text}", self.concern.opening.url)).await
            }
            (Change::Resolve(thread), _) => client.set_resolved(thread, true).await,
            (Change::Reopen(thread), _) => client.set_resolved(thread, false).await,
        }
    }

    fn describe(&self) -> String {
        let verb = match self.change {
            Change::Reply(_) => "reply to",
            Change::Resolve(_) => "resolve",
            Change::Reopen(_) => "reopen",
        };
        format!(
            "{verb} {}",
            self.concern.thread.map_or_else(|| self.concern.opening.url.clone(), |_| self.concern.place())
        )
    }
}

/// A comment outside a thread was judged with the whole conversation.
fn has_changed(concern: &Concern, then: &Discussion, now: &Discussion) -> bool {
    match concern.thread {
        Some(thread) => !now.threads.contains(thread),
        None => {
            now.comments != then.comments
                || !now.reviews.iter().chain(&now.comments).any(|post| post == concern.opening)
        }
    }
}
