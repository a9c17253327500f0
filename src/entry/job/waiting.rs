//! Commands that started no job of their own, and wait for the next one. Our reaction is the record that one is done.

use crate::domain::command::Command;
use crate::domain::pull::PullRequest;
use crate::domain::thread::CommentId;
use crate::outside::forge::{Error, Forge};
use crate::review::history::threads::is_from_person;

/// Each costs a request or two.
const MAX_COMMENTS: usize = 20;

/// A comment that holds commands.
pub struct Asked {
    pub comment: CommentId,
    pub body: String,
}

/// Writers' comments that are `wanted` and have had no outcome, oldest first.
pub async fn commands(
    forge: &dyn Forge,
    pull: &PullRequest,
    wanted: impl Fn(CommentId) -> bool,
) -> Result<Vec<Asked>, Error> {
    let discussion = forge.discussion(pull).await?;
    let commands =
        discussion.posts().filter(|(post, _)| is_from_person(post) && !Command::all_in(&post.body).is_empty());
    let commands = commands.map(|(post, thread)| (post, CommentId { id: post.id, in_thread: thread.is_some() }));
    let mut commands: Vec<_> = commands.filter(|(_, comment)| wanted(*comment)).collect();
    commands.sort_by_key(|(post, _)| post.id);
    let mut waiting = Vec::new();
    for (post, comment) in commands.into_iter().rev().take(MAX_COMMENTS) {
        match forge.can_write(&pull.repo, &post.author).await {
            Ok(true) => {}
            Ok(false) | Err(Error::Forbidden(_)) => continue,
            Err(error) => return Err(error),
        }
        // Outcomes are given in order, so all before this one have had theirs.
        if !forge.is_waiting(pull, comment).await? {
            break;
        }
        waiting.insert(0, Asked { comment, body: post.body.clone() });
    }
    Ok(waiting)
}
