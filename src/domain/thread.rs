//! What has been said on a pull request.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::diff::Side;
use super::pull::PullRequest;

/// A pull request and what has been said on it.
#[derive(Debug, Clone)]
pub struct Conversation {
    pub pull: PullRequest,
    pub discussion: Arc<Discussion>,
    /// Those who may write to the repository, of those whose rights matter to this run.
    pub writers: BTreeSet<String>,
}

/// The threads of one of a repository's pull requests, perhaps not all of them.
#[derive(Debug, Clone)]
pub struct PastReview {
    pub number: u64,
    pub threads: Vec<Thread>,
}

/// Everything is oldest first.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Discussion {
    /// The login that our token acts as; empty without a token.
    pub viewer: String,
    pub threads: Vec<Thread>,
    /// Submitted reviews that have a body.
    pub reviews: Vec<Post>,
    /// The conversation, apart from reviews.
    pub comments: Vec<Post>,
    /// Whether our identity has begun a review, and not submitted it.
    pub has_draft: bool,
    /// Whether the pull request's author can post as our identity, whose markers then prove nothing.
    pub is_forgeable: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Thread {
    /// The forge's name for it.
    pub id: String,
    pub path: String,
    /// The line today; none if the thread is outdated or about the whole file.
    pub line: Option<u32>,
    pub original_line: Option<u32>,
    pub side: Side,
    /// The code as it stood when the thread began.
    pub hunk: String,
    pub resolved: bool,
    /// Whether our token may resolve or reopen it.
    pub can_resolve: bool,
    pub opening: Post,
    pub replies: Vec<Post>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Post {
    pub id: u64,
    pub url: String,
    /// Empty for a deleted account.
    pub author: String,
    pub by_bot: bool,
    /// Written by the identity that our token acts as.
    pub by_viewer: bool,
    pub body: String,
}

/// A forge may number the comments in threads apart from those in the conversation.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct CommentId {
    pub id: u64,
    pub in_thread: bool,
}

impl Discussion {
    /// Each comment with its thread, unless it is in the conversation.
    pub fn posts(&self) -> impl Iterator<Item = (&Post, Option<&Thread>)> {
        let in_threads = self.threads.iter().flat_map(|thread| thread.posts().map(move |post| (post, Some(thread))));
        self.comments.iter().map(|post| (post, None)).chain(in_threads)
    }

    /// What follows a thread's opening or, with no thread, the conversation.
    pub fn replies_in<'a>(&'a self, thread: Option<&'a Thread>) -> &'a [Post] {
        thread.map_or(&self.comments, |thread| &thread.replies)
    }

    /// None for a comment in the conversation, and for one that is gone.
    pub fn thread_with(&self, comment: CommentId) -> Option<&Thread> {
        self.threads.iter().find(|thread| comment.in_thread && thread.posts().any(|post| post.id == comment.id))
    }
}

impl Post {
    /// The post as its readers see it, code included.
    pub fn words(&self) -> String {
        static HIDDEN: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?ms)^<!--.*?-->").expect("the pattern is valid"));
        HIDDEN.replace_all(&self.body, "").replace("\r\n", "\n").trim().into()
    }
}

impl Thread {
    pub fn posts(&self) -> impl Iterator<Item = &Post> {
        [&self.opening].into_iter().chain(&self.replies)
    }
    /// Where a comment is, such as `src/a.rs:7 (resolved)`.
    pub fn place(thread: Option<&Self>) -> String {
        let Some(thread) = thread else { return "The conversation".into() };
        let line = thread.line.or(thread.original_line).map(|line| format!(":{line}")).unwrap_or_default();
        let outdated = if thread.line.is_none() && thread.original_line.is_some() { " (outdated)" } else { "" };
        format!("{}{line}{outdated}{}", thread.path, if thread.resolved { " (resolved)" } else { "" })
    }
}
