//! Our own threads, and who has a say in them. Strangers and bots are not listened to, so no loop can start.

use std::collections::BTreeSet;

use super::state;
use super::tracked::Tracked;
use crate::domain::command::Command;
use crate::domain::finding::{Finding, Outcome};
use crate::domain::marker::{self, Kind};
use crate::domain::thread::{Conversation, Discussion, Post, Thread};

/// Opens a comment whose finding is fixed, where the token may not resolve the thread.
pub const FIXED_LABEL: &str = "**Fixed in ";
/// Opens a comment whose finding is dismissed.
pub const DISMISSED_LABEL: &str = "**Dismissed.**";
/// Each costs a request to the forge.
const MAX_SPEAKERS: usize = 100;

/// Our own thread about a finding.
pub fn thread_of<'a>(conversation: &'a Conversation, instance: &str, fingerprint: &str) -> Option<&'a Thread> {
    let mut threads = conversation.discussion.threads.iter();
    threads.rfind(|thread| marker::ours(&thread.opening, Kind::Finding, instance) == Some(fingerprint))
}

pub fn is_marked_fixed(thread: &Thread) -> bool {
    thread.opening.by_viewer && thread.opening.body.starts_with(FIXED_LABEL)
}

/// The people whose rights must be looked up.
pub fn speakers(discussion: &Discussion) -> BTreeSet<&str> {
    let ours = discussion.threads.iter().filter(|thread| marker::is_from_reviewer(&thread.opening));
    let commands = discussion.comments.iter().filter(|post| has_dismissal(post));
    let people = ours.flat_map(|thread| &thread.replies).chain(commands).filter(|post| is_from_person(post));
    people.map(|post| post.author.as_str()).collect::<BTreeSet<_>>().into_iter().take(MAX_SPEAKERS).collect()
}

/// By a writer's command, or by our own reply to their refusal.
pub fn is_dismissed(thread: &Thread, conversation: &Conversation, instance: &str) -> bool {
    let commanded = |post: &Post| {
        dismissals(post).any(|words| !names_another_place(words, thread)) && is_from_writer(post, &conversation.writers)
    };
    thread.replies.iter().any(|post| commanded(post) || marker::ours(post, Kind::Closing, instance).is_some())
}

/// What follows each `/review dismiss`.
pub fn dismissals(post: &Post) -> impl Iterator<Item = &str> {
    Command::all_in(&post.body).into_iter().filter_map(|command| match command {
        Command::Dismiss(words) => Some(words),
        _ => None,
    })
}

pub fn has_dismissal(post: &Post) -> bool {
    dismissals(post).next().is_some()
}

/// Whether the words after `/review dismiss` begin with a `PATH:LINE` that is not the thread's.
pub fn names_another_place(words: &str, thread: &Thread) -> bool {
    let first = words.split_whitespace().next().unwrap_or_default().trim_matches(['`', ',']);
    let Some((path, Ok(line))) = first.rsplit_once(':').map(|(path, line)| (path, line.parse::<u32>())) else {
        return false;
    };
    !thread.path.ends_with(path) || thread.line.is_some_and(|own| own != line)
}

pub fn is_from_writer(post: &Post, writers: &BTreeSet<String>) -> bool {
    is_from_person(post) && writers.contains(&post.author)
}

pub fn is_from_person(post: &Post) -> bool {
    !post.by_bot && !post.author.is_empty() && !marker::is_from_reviewer(post)
}

/// The findings that our latest review left open and nobody has dismissed since, for a run that reviews nothing.
pub fn still_open(conversation: &Conversation, instance: &str) -> Vec<Finding> {
    let memory = state::recall(&conversation.discussion, instance).0.unwrap_or_default();
    let open = memory.findings.into_iter().filter(|tracked| tracked.finding.open && !tracked.dismissed);
    let open = open.chain(state::hearsay(&conversation.discussion, instance));
    let carried = open.filter_map(|Tracked { finding, .. }| {
        let thread = thread_of(conversation, instance, &finding.fingerprint);
        let url = thread.map(|thread| thread.opening.url.clone()).or(finding.url.clone());
        (!thread.is_some_and(|thread| is_dismissed(thread, conversation, instance))).then_some(Finding {
            outcome: Outcome::Carried,
            url,
            ..finding
        })
    });
    carried.collect()
}
