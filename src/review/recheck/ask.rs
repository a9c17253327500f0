//! Answers what writers ask about the change.

use std::cmp::Reverse;

use futures::future::join_all;
use serde::{Deserialize, Serialize};

use super::check::code_now;
use super::follow_up::FollowUp;
use crate::code::source::Code;
use crate::domain::marker;
use crate::domain::thread::{CommentId, Conversation, Post, Thread};
use crate::review::history::questions::{self, Question};
use crate::review::history::threads::is_from_writer;
use crate::review::plan::{self, Plan, Reach};
use crate::review::read::claim::tidy;
use crate::task::answer::{Answer, loose};
use crate::task::{Failure, Runner, Step, Task, prompts};

const MAX_QUESTIONS_A_RUN: usize = 10;
const MAX_POSTS_SHOWN: usize = 8;
const MAX_FINDINGS_SHOWN: usize = 30;
const MAX_POST_CHARS: usize = 4_000;
const MAX_ANSWER_CHARS: usize = 8_000;
const HUNK_LINES: usize = 12;
const EXCLUDED: &str = "This file is in `exclude`, so no model may see it or what is said of it.";

#[derive(Serialize, Deserialize)]
struct Response {
    #[serde(default, deserialize_with = "loose")]
    reply: Option<String>,
}

impl Answer for Response {
    const KEY: &'static str = "reply";
}

/// Each question whose task finished, with its answer if the model gave one. After a failure the next run asks again.
pub(super) async fn answer_all(
    plan: &Plan,
    code: &Code,
    runner: &Runner,
    conversation: &Conversation,
    known: &FollowUp,
) -> Vec<(CommentId, Option<String>)> {
    let is_due = |question: &Question| {
        plan.reach != Reach::ChecksOnly
            && is_from_writer(question.post, &conversation.writers)
            && !known.heard.contains(&question.post.id)
    };
    let mut due: Vec<Question> = questions::unanswered(&conversation.discussion).filter(is_due).collect();
    due.sort_by_key(|question| Reverse(question.post.id));
    let asked = due.into_iter().take(MAX_QUESTIONS_A_RUN).rev().enumerate().map(|(position, question)| async move {
        if question.thread.is_some_and(|thread| !code.door().admits(&thread.path)) {
            return Some((question.id(), Some(EXCLUDED.into())));
        }
        let reply = ask(plan, code, runner, &prompt(plan, code, conversation, known, question), position).await.ok()?;
        Some((question.id(), reply.map(|reply| tidy(&reply, MAX_ANSWER_CHARS))))
    });
    join_all(asked).await.into_iter().flatten().collect()
}

/// The change is only an aid, since the tools can read it too. So a small window costs it, and not the answer.
async fn ask(
    plan: &Plan,
    code: &Code,
    runner: &Runner,
    prompt: &str,
    position: usize,
) -> Result<Option<String>, Failure> {
    let change = code.door().text(&plan::overview(code, plan.frame(runner.model()).limit));
    let task = Task::numbered(Step::Ask, position + 1, code.door().text(prompt));
    let response: Response = match runner.run_within(&task.clone().with_aid(&change), position).await {
        Err(Failure::TooLong(_)) => {
            runner.run_within(&task, position).await.inspect(|response| runner.settle(&task, response))?
        }
        response => response?,
    };
    Ok(response.reply)
}

fn prompt(plan: &Plan, code: &Code, conversation: &Conversation, known: &FollowUp, question: Question) -> String {
    let mut blocks = vec![prompts::block("head", None, &conversation.pull.head_sha), plan.statement()];
    let open = known
        .tracked
        .iter()
        .filter(|each| each.finding.open && !each.dismissed && code.door().admits(&each.finding.file));
    let open: String = open
        .take(MAX_FINDINGS_SHOWN)
        .map(|each| format!("{} {}\n", each.finding.place(), each.finding.issue))
        .collect();
    blocks.extend((!open.is_empty()).then(|| prompts::block("your-open-findings", None, &open)));
    if let Some(thread) = question.thread {
        let place = format!("{}, side {}", Thread::place(Some(thread)), thread.side.word().to_uppercase());
        let shown = code.head.hunk_end(&thread.path, &thread.hunk, HUNK_LINES, 300);
        blocks.push(code_now(code, &thread.path, thread.side, thread.line));
        blocks.push(prompts::block("asked-on", None, &format!("{place}\n{shown}")));
    }
    let here = conversation
        .discussion
        .posts()
        .filter(|(_, thread)| thread.map(|it| it.opening.id) == question.thread.map(|it| it.opening.id));
    let before = here.map(|(post, _)| post).take_while(|post| post.id != question.post.id);
    let is_heeded = |post: &&Post| marker::is_from_reviewer(post) || is_from_writer(post, &conversation.writers);
    let before: Vec<&Post> = before.filter(is_heeded).collect();
    for post in &before[before.len().saturating_sub(MAX_POSTS_SHOWN)..] {
        let speaker = if marker::is_from_reviewer(post) { "you" } else { "earlier-comment" };
        blocks.push(prompts::block(speaker, None, &tidy(&post.words(), MAX_POST_CHARS / 2)));
    }
    // What stands above the command, such as a quotation, is part of the question.
    blocks.push(prompts::block("question", None, &tidy(&question.post.words(), MAX_POST_CHARS)));
    blocks.concat() + &plan.language()
}
