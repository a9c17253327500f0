//! Replies in our own threads, and closes those whose finding is fixed or dismissed.

use crate::domain::marker::{self, Kind};
use crate::domain::thread::Thread;
use crate::outside::forge::github::{Client, Error};
use crate::report::defuse;
use crate::review::gather::Conversation;
use crate::review::recheck::{self, FIXED_LABEL, FollowUp, Reply};
use crate::review::{Judged, Run};

/// Runs before the review is updated, so that after a kill the next run still knows these threads.
/// A thread that cannot be written costs a note, and not the review.
pub async fn answer(client: &Client, now: &Conversation, instance: &str, follow_up: &FollowUp) -> Option<String> {
    let thread_of = |fingerprint: &str| recheck::thread_of(now, instance, fingerprint);
    let mut results = Vec::new();
    for reply in &follow_up.replies {
        if let Some(thread) = thread_of(&reply.fingerprint) {
            results.push(send(client, now, instance, thread, reply).await);
        }
    }
    for tracked in &follow_up.tracked {
        let Some(thread) = thread_of(&tracked.finding.fingerprint).filter(|thread| !thread.resolved) else { continue };
        if follow_up.fixed.contains_key(&tracked.finding.fingerprint) {
            results.push(close_as_fixed(client, now, thread).await);
        } else if follow_up.newly_dismissed.contains(&tracked.finding.fingerprint) && thread.can_resolve {
            results.push(client.set_resolved(thread, true).await);
        }
    }
    results.into_iter().find_map(Result::err).map(|error| format!("A thread could not be updated: {error}."))
}

impl Judged {
    /// What publishing will do in earlier threads, as titles and texts for a person to confirm.
    pub fn thread_updates(&self, run: &Run) -> Vec<(String, String)> {
        let FollowUp { replies, fixed, newly_dismissed, tracked, .. } = &self.follow_up;
        let thread_of =
            |fingerprint| recheck::thread_of(run.plan.conversation.as_ref()?, run.plan.instance(), fingerprint);
        let replies = replies.iter().filter_map(|reply| {
            Some((format!("Reply to {}", thread_of(&reply.fingerprint)?.opening.url), defuse::markdown(&reply.text)))
        });
        let closings = tracked.iter().filter_map(|tracked| {
            let fingerprint = &tracked.finding.fingerprint;
            let why = fixed.get(fingerprint).map(|reason| format!("Fixed: {reason}"));
            let why = why.or_else(|| newly_dismissed.contains(fingerprint).then(|| "Dismissed.".into()))?;
            Some((format!("Close {}", thread_of(fingerprint).filter(|thread| !thread.resolved)?.opening.url), why))
        });
        replies.chain(closings).collect()
    }
}

async fn send(
    client: &Client,
    now: &Conversation,
    instance: &str,
    thread: &Thread,
    reply: &Reply,
) -> Result<(), Error> {
    let to = reply.to.to_string();
    let answers_it =
        |post| [Kind::Reply, Kind::Closing].iter().any(|&kind| marker::ours(post, kind, instance) == Some(&to));
    if thread.replies.iter().any(answers_it) {
        return Ok(());
    }
    let marker = marker::write(if reply.closes { Kind::Closing } else { Kind::Reply }, instance, &to);
    client.reply(&now.pull, thread, &format!("{}\n\n{marker}", defuse::markdown(&reply.text).trim_end())).await
}

/// Resolving needs `contents: write`. Without it, the comment itself says so.
async fn close_as_fixed(client: &Client, now: &Conversation, thread: &Thread) -> Result<(), Error> {
    if thread.can_resolve {
        match client.set_resolved(thread, true).await {
            Err(Error::Forbidden(_)) => {}
            done => return done,
        }
    }
    if recheck::is_marked_fixed(thread) {
        return Ok(());
    }
    let body = format!("{FIXED_LABEL}{:.7}.**\n\n{}", now.pull.head_sha, thread.opening.body);
    client.edit_comment(&now.pull, &thread.opening, &body).await
}
