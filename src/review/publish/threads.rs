//! What is to be written in threads and in the conversation.

use crate::domain::delivery::Closing;
use crate::domain::fate::Why;
use crate::domain::marker::{self, Kind};
use crate::domain::thread::{Conversation, Thread};
use crate::report::defuse;
use crate::review::history::questions::{self, Question};
use crate::review::history::threads::{
    DISMISSED_LABEL, FIXED_LABEL, has_dismissal, is_from_writer, is_marked_fixed, thread_of,
};
use crate::review::read::claim::tidy;
use crate::review::recheck::{FollowUp, Reply};

const MAX_QUOTED_CHARS: usize = 300;

/// The replies that no run has sent yet.
pub(super) fn replies<'a>(
    now: &'a Conversation,
    instance: &str,
    follow_up: &FollowUp,
) -> Vec<(Option<&'a Thread>, String)> {
    let unsent = |reply: &Reply| {
        let (thread, to) = (thread_of(now, instance, &reply.fingerprint)?, reply.to.to_string());
        let answers_it =
            |post| [Kind::Reply, Kind::Closing].iter().any(|&kind| marker::ours(post, kind, instance) == Some(&to));
        let marker = marker::write(if reply.closes { Kind::Closing } else { Kind::Reply }, instance, &to);
        let text = format!("{}\n\n{marker}", defuse::markdown(&reply.text).trim_end());
        (!thread.replies.iter().any(answers_it)).then_some((Some(thread), text))
    };
    follow_up.replies.iter().filter_map(unsent).collect()
}

/// The answers to questions that still have none, each where it was asked.
pub(super) fn answers<'a>(
    now: &'a Conversation,
    instance: &str,
    follow_up: &FollowUp,
) -> Vec<(Option<&'a Thread>, String)> {
    let unsent = |question: Question<'a>| {
        let (_, answer) = follow_up.answers.iter().find(|(id, _)| *id == question.id())?;
        // The conversation has no threads, so there an answer quotes its question.
        let quoted = question
            .thread
            .is_none()
            .then(|| format!("> {}\n\n", defuse::line(&tidy(question.words, MAX_QUOTED_CHARS))));
        let marker = marker::write(Kind::Reply, instance, &question.post.id.to_string());
        Some((
            question.thread,
            format!("{}{}\n\n{marker}", quoted.unwrap_or_default(), defuse::markdown(answer).trim_end()),
        ))
    };
    questions::unanswered(&now.discussion).filter_map(unsent).collect()
}

/// The threads whose finding is closed, or was just dismissed, and that do not show it yet.
pub(super) fn closings<'a>(now: &'a Conversation, instance: &str, follow_up: &FollowUp) -> Vec<Closing<'a>> {
    let closing = |fingerprint: &String| {
        let thread = thread_of(now, instance, fingerprint)?;
        let is_dismissal = follow_up.newly_dismissed.contains(fingerprint);
        let (why, labelled) = match follow_up.closed.get(fingerprint) {
            _ if is_dismissal => ("Dismissed.".into(), labelled_as_dismissed(thread, now, instance)),
            Some(_) if thread.resolved => return None,
            Some(Why::Fixed(reason)) => {
                let labelled = format!("{FIXED_LABEL}{:.7}.**\n\n{}", now.pull.head_sha, thread.opening.body);
                (format!("Fixed: {reason}"), (!is_marked_fixed(thread)).then_some(labelled))
            }
            Some(why) => (format!("Closed: {why}."), None),
            None => return None,
        };
        let can_resolve = thread.can_resolve && !thread.resolved;
        (can_resolve || labelled.is_some()).then_some(Closing { thread, why, labelled, is_dismissal })
    };
    follow_up.tracked.iter().filter_map(|tracked| closing(&tracked.finding.fingerprint)).collect()
}

/// None if it has the label. A dismissal in plain words gets no marker here, since our reply to it has one.
fn labelled_as_dismissed(thread: &Thread, now: &Conversation, instance: &str) -> Option<String> {
    let command = thread.replies.iter().find(|post| has_dismissal(post) && is_from_writer(post, &now.writers));
    let marker = command.map(|post| format!("\n{}", marker::write(Kind::Dismissed, instance, &post.id.to_string())));
    let body = thread.opening.body.trim_end();
    (!body.starts_with(DISMISSED_LABEL)).then(|| format!("{DISMISSED_LABEL}\n\n{body}{}", marker.unwrap_or_default()))
}
