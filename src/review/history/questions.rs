//! What people ask with `/review`, in the conversation or on a line.

use super::threads::is_from_person;
use crate::domain::command::Command;
use crate::domain::marker::{self, Kind};
use crate::domain::thread::{CommentId, Discussion, Post, Thread};

#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub post: &'a Post,
    /// None in the conversation.
    pub thread: Option<&'a Thread>,
    pub words: &'a str,
}

impl Question<'_> {
    pub fn id(&self) -> CommentId {
        CommentId { id: self.post.id, in_thread: self.thread.is_some() }
    }
}

/// Whoever asked them. One answer is enough, so that of any instance counts.
pub fn unanswered(discussion: &Discussion) -> impl Iterator<Item = Question<'_>> {
    discussion.posts().filter(|(post, _)| is_from_person(post)).filter_map(|(post, thread)| {
        // The model sees the whole comment, so one answer serves all its questions.
        let words = Command::all_in(&post.body).into_iter().find_map(|command| match command {
            Command::Ask(words) => Some(words),
            _ => None,
        })?;
        let question = Question { post, thread, words };
        (!is_answered(discussion, question.id())).then_some(question)
    })
}

pub fn is_answered(discussion: &Discussion, question: CommentId) -> bool {
    let (id, replies) = (question.id.to_string(), discussion.replies_in(discussion.thread_with(question)));
    replies.iter().any(|reply| marker::ours_or_a_bots(reply, Kind::Reply) == Some(&id))
}

/// A question or a focus may name a defect without raising it, so it must not keep a finding from being posted.
pub fn is_inquiry(post: &Post) -> bool {
    Command::all_in(&post.body).iter().any(|command| matches!(command, Command::Ask(_) | Command::Focus(_)))
}
