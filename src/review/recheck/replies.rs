//! What writers say to our findings.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::check::code_now;
use super::follow_up::{FollowUp, Reply};
use super::named;
use crate::code::source::Code;
use crate::domain::command::Command;
use crate::domain::finding::Finding;
use crate::domain::marker::{self, Kind};
use crate::domain::thread::{Conversation, Post, Thread};
use crate::review::history::Tracked;
use crate::review::history::threads::{dismissals, has_dismissal, is_dismissed, is_from_writer};
use crate::review::plan::{Plan, Reach};
use crate::review::read::claim::tidy;
use crate::task::answer::{Answer, loose};
use crate::task::{Runner, Step, Task, prompts};

const MAX_ANSWERS_A_RUN: usize = 20;
const MAX_POSTS_SHOWN: usize = 12;

/// A writer's reply that we have not answered.
pub(super) struct Question<'a> {
    thread: &'a Thread,
    fingerprint: &'a str,
    post: &'a Post,
    writers: &'a BTreeSet<String>,
}

pub(super) enum Decision {
    Heard(u64),
    Reply(Reply),
}

#[derive(Serialize, Deserialize)]
struct Response {
    #[serde(default, deserialize_with = "loose")]
    action: Option<String>,
    #[serde(default, deserialize_with = "loose")]
    reply: Option<String>,
}

impl Answer for Response {
    const KEY: &'static str = "action";
}

/// A finding that is only listed has no thread, so `/review dismiss PATH:LINE` in the conversation names it.
/// Each comment is obeyed once, because lines move. Gives the ids of those that it read.
pub(super) fn dismiss_by_place(conversation: &Conversation, follow_up: &mut FollowUp) -> Vec<u64> {
    let mut read = Vec::new();
    for post in conversation.discussion.comments.iter().filter(|post| is_from_writer(post, &conversation.writers)) {
        if !has_dismissal(post) || follow_up.heard.contains(&post.id) {
            continue;
        }
        let as_they_stand =
            |each: &Tracked| Finding { open: each.finding.open && !each.dismissed, ..each.finding.clone() };
        let findings: Vec<Finding> = follow_up.tracked.iter().map(as_they_stand).collect();
        let named = dismissals(post).filter_map(|words| named::by(words, &Vec::from_iter(&findings)).ok());
        let named: BTreeSet<&String> = named.flatten().map(|finding| &finding.fingerprint).collect();
        for each in &mut follow_up.tracked {
            each.dismissed |= named.contains(&each.finding.fingerprint);
        }
        read.push(post.id);
    }
    read
}

pub(super) fn unanswered<'a>(
    plan: &'a Plan,
    conversation: &'a Conversation,
    heard: &'a [u64],
) -> impl Iterator<Item = Question<'a>> {
    let (instance, writers) = (plan.instance(), &conversation.writers);
    let question = move |thread: &'a Thread| {
        let fingerprint = marker::ours(&thread.opening, Kind::Finding, instance)?;
        let post = thread
            .replies
            .iter()
            .rfind(|post| is_from_writer(post, writers) && Command::all_in(&post.body).is_empty())?;
        let id = post.id.to_string();
        let answered = thread.replies.iter().any(|reply| marker::ours(reply, Kind::Reply, instance) == Some(&id));
        let settled = answered || heard.contains(&post.id) || is_dismissed(thread, conversation, instance);
        (!settled && plan.reach != Reach::ChecksOnly).then_some(Question { thread, fingerprint, post, writers })
    };
    conversation.discussion.threads.iter().filter_map(question).take(MAX_ANSWERS_A_RUN)
}

/// None if the task decided nothing, so that the next run asks again.
pub(super) async fn decide(
    plan: &Plan,
    code: &Code,
    runner: &Runner,
    question: Question<'_>,
    position: usize,
) -> Option<Decision> {
    let Question { thread, fingerprint, post, writers } = question;
    let block = |tag: &str, post: &Post| prompts::block(tag, None, &tidy(&post.words(), 4_000));
    let heeded =
        thread.replies.iter().filter(|reply| marker::is_from_reviewer(reply) || is_from_writer(reply, writers));
    let replies: Vec<_> =
        heeded.map(|reply| block(if marker::is_from_reviewer(reply) { "you" } else { "maintainer" }, reply)).collect();
    let prompt = [
        plan.statement(),
        code_now(code, &thread.path, thread.side, thread.line),
        block("you", &thread.opening),
        replies[replies.len().saturating_sub(MAX_POSTS_SHOWN)..].concat(),
        plan.language(),
    ];
    let task = Task::numbered(Step::Reply, position + 1, code.door().about(&thread.path, &prompt.concat())?);
    let Response { action, reply } = runner.run_within(&task, position).await.ok()?;
    let closes = match action?.trim().to_lowercase().as_str() {
        "dismiss" | "withdraw" => true,
        "answer" => false,
        "none" => return Some(Decision::Heard(post.id)),
        _ => return None,
    };
    let text = reply.or(closes.then(|| "This finding is closed.".into()))?;
    Some(Decision::Reply(Reply { fingerprint: fingerprint.into(), to: post.id, text: tidy(&text, 4_000), closes }))
}
