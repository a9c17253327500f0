//! Sends the decisions about earlier comments together, and only if what they rest on still stands.

use anyhow::{Context, Result, bail};

use super::concern::{Action, Concern};
use crate::domain::marker::{self, Kind};
use crate::domain::thread::{Conversation, Discussion};
use crate::outside::forge::{Forge, Update};
use crate::report::defuse;
use crate::review::history::threads::is_dismissed;
use crate::review::recheck::check::Assessment;

/// One write about a concern.
pub struct Decision<'a> {
    concern: Concern<'a>,
    update: Update<'a>,
}

/// With nobody to ask, only our own threads are touched, a dismissal is respected, and we never answer ourselves.
pub fn unattended<'a>(
    then: &Conversation,
    instance: &str,
    assessed: &[(Concern<'a>, Assessment)],
) -> Vec<Decision<'a>> {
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
        Some(Decision::for_action(*concern, action, reply))
    });
    updates.flatten().collect()
}

/// Gives the number sent. It stops at the first failure, whose error says how far it got.
pub async fn send(
    forge: &dyn Forge,
    then: &Conversation,
    assessed: &[Concern<'_>],
    updates: &[Decision<'_>],
) -> Result<usize> {
    if updates.is_empty() {
        return Ok(0);
    }
    let (repo, number) = (&then.pull.repo, then.pull.number);
    let (pull, discussion) = tokio::try_join!(forge.pull(repo, number), forge.discussion(&then.pull))
        .context("nothing was sent, as the pull request could not be read again")?;
    if pull.head_sha != then.pull.head_sha {
        bail!("nothing was sent, as the head has moved since the comments were assessed; run `check` again");
    }
    if let Some(changed) = assessed.iter().find(|concern| has_changed(concern, &then.discussion, &discussion)) {
        bail!("nothing was sent, as {} has changed since it was assessed; run `check` again", changed.opening.url);
    }
    for (sent, update) in updates.iter().enumerate() {
        if let Err(error) = forge.update(&pull, &update.update).await {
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

impl<'a> Decision<'a> {
    pub fn for_action(concern: Concern<'a>, action: Action, reply: Option<String>) -> Vec<Self> {
        let resolution = concern.thread.filter(|thread| thread.can_resolve).and_then(|thread| match action {
            Action::Resolve if !thread.resolved => Some(Update::Resolve(thread)),
            Action::Reopen if thread.resolved => Some(Update::Reopen(thread)),
            _ => None,
        });
        let reply = reply.map(|text| match concern.thread {
            Some(thread) => Update::Reply(thread, text),
            None => Update::Say(format!("In reply to {}\n\n{text}", concern.opening.url)),
        });
        reply.into_iter().chain(resolution).map(|update| Self { concern, update }).collect()
    }

    fn describe(&self) -> String {
        let verb = match self.update {
            Update::Resolve(_) => "resolve",
            Update::Reopen(_) => "reopen",
            _ => "reply to",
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
