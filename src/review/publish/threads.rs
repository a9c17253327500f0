//! What is to be written in our own earlier threads.

use crate::domain::delivery::Closing;
use crate::domain::fate::Why;
use crate::domain::marker::{self, Kind};
use crate::domain::thread::{Conversation, Thread};
use crate::report::defuse;
use crate::review::history::threads::{FIXED_LABEL, is_marked_fixed, thread_of};
use crate::review::recheck::{FollowUp, Reply};

/// The replies that no run has sent yet.
pub(super) fn replies<'a>(now: &'a Conversation, instance: &str, follow_up: &FollowUp) -> Vec<(&'a Thread, String)> {
    let unsent = |reply: &Reply| {
        let (thread, to) = (thread_of(now, instance, &reply.fingerprint)?, reply.to.to_string());
        let answers_it =
            |post| [Kind::Reply, Kind::Closing].iter().any(|&kind| marker::ours(post, kind, instance) == Some(&to));
        let marker = marker::write(if reply.closes { Kind::Closing } else { Kind::Reply }, instance, &to);
        let text = format!("{}\n\n{marker}", defuse::markdown(&reply.text).trim_end());
        (!thread.replies.iter().any(answers_it)).then_some((thread, text))
    };
    follow_up.replies.iter().filter_map(unsent).collect()
}

/// The open threads whose finding is closed, or was just dismissed.
pub(super) fn closings<'a>(now: &'a Conversation, instance: &str, follow_up: &FollowUp) -> Vec<Closing<'a>> {
    let closing = |fingerprint: &String| {
        let thread = thread_of(now, instance, fingerprint).filter(|thread| !thread.resolved)?;
        let (why, labelled) = match follow_up.closed.get(fingerprint) {
            Some(Why::Fixed(reason)) => {
                let labelled = format!("{FIXED_LABEL}{:.7}.**\n\n{}", now.pull.head_sha, thread.opening.body);
                (format!("Fixed: {reason}"), (!is_marked_fixed(thread)).then_some(labelled))
            }
            Some(why) => (format!("Closed: {why}."), None),
            None if follow_up.newly_dismissed.contains(fingerprint) => ("Dismissed.".into(), None),
            None => return None,
        };
        (thread.can_resolve || labelled.is_some()).then_some(Closing { thread, why, labelled })
    };
    follow_up.tracked.iter().filter_map(|tracked| closing(&tracked.finding.fingerprint)).collect()
}
