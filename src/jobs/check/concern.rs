//! Whatever someone raised on a pull request, and what can be done about it.

use serde::Serialize;

use crate::domain::command::Command;
use crate::domain::diff::Side;
use crate::domain::marker;
use crate::domain::text::shorten;
use crate::domain::thread::{Discussion, Post, Thread};
use crate::door::Visible;
use crate::review::recheck::check::{Assessment, Item, Standing};

const MAX_OPENING_CHARS: usize = 6_000;
const MAX_REPLY_CHARS: usize = 1_500;
const MAX_REPLIES: usize = 12;
const SHOWN_LINES: usize = 4;
const MAX_LINE_CHARS: usize = 400;

/// A thread, a review's body, or a comment in the conversation.
#[derive(Clone, Copy)]
pub struct Concern<'a> {
    pub opening: &'a Post,
    pub thread: Option<&'a Thread>,
    /// A thread's replies. Other comments have none of their own, so the conversation stands in for them.
    responses: &'a [Post],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Resolve,
    Reply,
    /// Reply, and reopen the thread.
    Reopen,
    Leave,
}

impl<'a> Concern<'a> {
    /// Resolved and outdated threads are included, since neither proves a fix.
    pub fn all(discussion: &'a Discussion) -> Vec<Self> {
        let Discussion { threads, reviews, comments, .. } = discussion;
        let threads = threads.iter().filter(|thread| !is_command(&thread.opening)).map(|thread| Self {
            opening: &thread.opening,
            thread: Some(thread),
            responses: &thread.replies,
        });
        let reviews = reviews.iter().map(|opening| Self { opening, thread: None, responses: comments });
        let comments =
            (1..).zip(comments).map(|(next, opening)| Self { opening, thread: None, responses: &comments[next..] });
        threads.chain(reviews.chain(comments).filter(|concern| is_remark(concern.opening))).collect()
    }

    pub fn place(&self) -> String {
        Thread::place(self.thread)
    }

    /// The lines that a thread was begun on, masked as the diff is. Empty for an excluded file.
    pub fn code(&self, head: &Visible) -> String {
        let lines = |thread: &Thread| head.hunk_end(&thread.path, &thread.hunk, SHOWN_LINES, MAX_LINE_CHARS);
        self.thread.map(lines).unwrap_or_default()
    }

    pub fn item(&self) -> Item {
        let said = |post: &Post, limit| format!("{}: {}", post.author, shorten(&post.words(), limit));
        let mut lines = vec![format!("at: {}", self.place()), said(self.opening, MAX_OPENING_CHARS)];
        let label = if self.thread.is_some() { "reply" } else { "conversation" };
        // In a thread, our replies and a dismissal bear on the comment.
        let responses: Vec<_> = self.responses.iter().filter(|post| self.thread.is_some() || is_remark(post)).collect();
        let latest = &responses[responses.len().saturating_sub(MAX_REPLIES)..];
        lines.extend(latest.iter().map(|post| format!("{label}, {}", said(post, MAX_REPLY_CHARS))));
        match self.thread {
            Some(thread) => Item::new(&lines.join("\n"), &thread.hunk, Some(&thread.path), thread.side, thread.line),
            None => Item::new(&lines.join("\n"), "", None, Side::Right, None),
        }
    }

    /// The best first. Only a thread can be resolved or reopened.
    pub fn actions(&self, assessment: &Assessment) -> Vec<Action> {
        let mut actions = match self.thread {
            Some(_) => vec![Action::Resolve, Action::Reply, Action::Reopen, Action::Leave],
            None => vec![Action::Reply, Action::Leave],
        };
        actions.sort_by_key(|&action| action != self.best_action(assessment));
        actions
    }

    pub fn best_action(&self, assessment: &Assessment) -> Action {
        let has_draft = !assessment.reply.is_empty();
        match (assessment.state, self.thread) {
            (Standing::Fixed, Some(thread)) if !thread.resolved && thread.can_resolve => Action::Resolve,
            (Standing::Open, Some(thread)) if thread.resolved || has_draft => Action::Reopen,
            (Standing::Open | Standing::Discussion, _) if has_draft => Action::Reply,
            _ => Action::Leave,
        }
    }
}

/// Whether a post outside the threads can raise anything. Our own reviews and answers are known by their markers alone,
/// because whoever runs `check` is seldom the identity that posted them.
fn is_remark(post: &Post) -> bool {
    !post.words().is_empty() && !is_command(post) && !marker::is_marked(&post.body)
}

/// Words before a command may be a remark, so only a post that opens with one counts.
fn is_command(post: &Post) -> bool {
    !Command::all_in(post.body.trim_start().lines().next().unwrap_or_default()).is_empty()
}

impl Action {
    pub fn replies(self) -> bool {
        matches!(self, Self::Reply | Self::Reopen)
    }
}
