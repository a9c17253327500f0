//! What people wrote that started no job of its own, and waits for the next one.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::domain::command::Command;
use crate::domain::marker;
use crate::domain::pull::PullRequest;
use crate::domain::thread::{CommentId, Discussion, Post};
use crate::outside::forge::{Error, Forge};
use crate::review::gather::writers_among;
use crate::review::history::threads::is_from_person;

/// Each costs a request.
const MAX_AUTHORS: usize = 50;
const MAX_COMMENTS: usize = 20;

/// A comment that holds commands.
pub struct Asked {
    pub comment: CommentId,
    pub body: String,
}

/// Writers' comments that are `wanted` and have had no outcome, oldest first. Our reaction is the record of one.
pub async fn commands(
    forge: &dyn Forge,
    pull: &PullRequest,
    discussion: &Discussion,
    wanted: impl Fn(&Post, CommentId) -> bool,
) -> Result<Vec<Asked>, Error> {
    let commands = discussion.posts().filter(|(post, _)| is_from_person(post) && holds_commands(post));
    let commands = commands.map(|(post, thread)| (post, CommentId { id: post.id, in_thread: thread.is_some() }));
    let mut commands: Vec<_> = commands.filter(|(post, comment)| wanted(post, *comment)).collect();
    commands.sort_by_key(|(post, _)| Reverse(post.id));
    let mut seen = BTreeSet::new();
    let authors = commands.iter().map(|(post, _)| post.author.as_str()).filter(|author| seen.insert(*author));
    let writers = match writers_among(forge, &pull.repo, authors.take(MAX_AUTHORS).collect()).await {
        Err(Error::Forbidden(_)) => BTreeSet::new(),
        writers => writers?,
    };
    let mut waiting = Vec::new();
    for (post, comment) in commands.into_iter().filter(|(post, _)| writers.contains(&post.author)).take(MAX_COMMENTS) {
        if forge.is_waiting(pull, comment).await? {
            waiting.insert(0, Asked { comment, body: post.body.clone() });
        }
    }
    Ok(waiting)
}

/// Whether someone's plain words are the last in a thread of ours.
pub fn has_reply(discussion: &Discussion) -> bool {
    let ours = discussion.threads.iter().filter(|thread| marker::is_from_reviewer(&thread.opening));
    ours.filter_map(|thread| thread.replies.last()).any(|last| is_from_person(last) && !holds_commands(last))
}

fn holds_commands(post: &Post) -> bool {
    !Command::all_in(&post.body).is_empty()
}
