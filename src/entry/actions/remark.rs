//! What a comment's event asks of us.

use anyhow::Result;

use super::event::{Call, Called, Event};
use crate::config::ForgeName;
use crate::domain::command::Command;
use crate::domain::marker;
use crate::domain::thread::{CommentId, Post};
use crate::entry::job::waiting::{self, Asked};
use crate::entry::job::{Occasion, Step};
use crate::outside::forge::{Error, Forge};

const ASKS_NOTHING: &str = "The comment asks nothing of the reviewer.";

pub async fn call(event: &Event, step: &Step) -> Result<Called> {
    let on_issue = event.name == "issue_comment";
    if on_issue && event.get("/issue/pull_request").is_none() {
        return Ok(Err("The comment is on an issue.".into()));
    }
    let number = event.number(if on_issue { "/issue/number" } else { "/pull_request/number" })?;
    let words = [event.text("/comment/body"), event.text("/review/content")];
    if event.text("/comment/user/type") == "Bot" || words.into_iter().any(marker::is_marked) {
        return Ok(Err("The comment is a bot's.".into()));
    }
    let (called, author) = match event.text("/action") {
        "created" => (of_comment(event, step, number).await?, event.text("/comment/user/login")),
        "reviewed" => (Ok(of_review(event, &*step.forge, number).await?), event.text("/sender/login")),
        _ => return Ok(Err("Only a new comment is acted on.".into())),
    };
    if called.is_err() {
        return Ok(called);
    }
    Ok(match step.forge.can_write(&event.repo, author).await {
        Ok(true) => called,
        Ok(false) => Err("Only someone with write access can direct the reviewer.".into()),
        Err(Error::Forbidden(_)) => {
            Err("The token may not ask who has write access, so comments cannot direct the reviewer.".into())
        }
        Err(error) => return Err(error.into()),
    })
}

async fn of_comment(event: &Event, step: &Step, number: u64) -> Result<Called> {
    let (body, id) =
        (event.text("/comment/body"), event.get("/comment/id").and_then(|id| id.as_u64()).unwrap_or_default());
    let mut comment = CommentId { id, in_thread: event.name == "pull_request_review_comment" };
    let mut is_reply = event.get("/comment/in_reply_to_id").is_some();
    // Gitea sends a reply in a thread as it does a comment in the conversation.
    if step.forge_name == ForgeName::Gitea {
        let discussion = step.forge.discussion(&step.forge.pull(&event.repo, number).await?).await?;
        is_reply = discussion.thread_with(CommentId { id, in_thread: true }).is_some();
        comment.in_thread = is_reply;
        // In this event alone, these rights are the commenter's.
        if event.name == "issue_comment" && event.get("/repository/permissions/push").is_some_and(|may| *may == true) {
            step.forge.note_writer(event.text("/comment/user/login"));
        }
    }
    Ok(match Command::all_in(body).into_iter().map(Occasion::of).min() {
        Some(occasion) => Ok(Call { number, occasion, asked: vec![Asked { comment, body: body.into() }] }),
        None if is_reply => Ok(Call::new(number, Occasion::Reply)),
        None => Err(ASKS_NOTHING.into()),
    })
}

/// Gitea tells only that a review was submitted. Its body and its comments on lines may hold replies and commands.
async fn of_review(event: &Event, forge: &dyn Forge, number: u64) -> Result<Call> {
    let pull = forge.pull(&event.repo, number).await?;
    let body = event.text("/review/content").trim();
    // Other comments in the conversation start jobs of their own.
    let is_of_a_review = |post: &Post, comment: CommentId| comment.in_thread || post.body.trim() == body;
    let asked = waiting::commands(forge, &pull, &forge.discussion(&pull).await?, is_of_a_review).await?;
    Ok(Call { number, occasion: Occasion::Reply, asked })
}
