//! Reads the discussion of a public pull request without a token, which GraphQL does not allow.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::error::Error;
use super::transport::Transport;
use crate::domain::diff::Side;
use crate::domain::pull::RepoName;
use crate::domain::thread::{Discussion, Post, Thread};

/// REST knows neither a thread's id nor whether it is resolved.
pub async fn public_discussion(api: &Transport, repo: &RepoName, number: u64) -> Result<Discussion, Error> {
    let inline = api.list(&format!("/repos/{repo}/pulls/{number}/comments")).await?;
    let reviews: Vec<RestPost> = api.list(&format!("/repos/{repo}/pulls/{number}/reviews")).await?;
    let comments: Vec<RestPost> = api.list(&format!("/repos/{repo}/issues/{number}/comments")).await?;
    Ok(Discussion {
        threads: threads(inline),
        reviews: reviews.into_iter().map(Post::from).filter(|review| !review.body.trim().is_empty()).collect(),
        comments: comments.into_iter().map(Post::from).collect(),
        ..Discussion::default()
    })
}

#[derive(Deserialize)]
struct RestPost {
    id: u64,

    html_url: String,
    user: Option<User>,
    body: Option<String>,
}

#[derive(Deserialize)]
struct User {
    login: String,
}

#[derive(Deserialize)]
struct InlineComment {
    #[serde(flatten)]
    post: RestPost,
    in_reply_to_id: Option<u64>,
    path: String,
    line: Option<u32>,
    original_line: Option<u32>,
    side: Option<Side>,
    subject_type: Option<String>,
    diff_hunk: Option<String>,
}

fn threads(comments: Vec<InlineComment>) -> Vec<Thread> {
    let mut threads = BTreeMap::<u64, Thread>::new();
    for comment in comments {
        let opening_id = comment.in_reply_to_id.unwrap_or(comment.post.id);
        if let Some(thread) = threads.get_mut(&opening_id) {
            thread.replies.push(comment.post.into());
            continue;
        }
        let on_a_line = comment.subject_type.as_deref() != Some("file");
        let thread = Thread {
            id: String::new(),
            path: comment.path,
            line: comment.line.filter(|_| on_a_line),
            original_line: comment.original_line.filter(|_| on_a_line),
            side: comment.side.unwrap_or_default(),
            hunk: comment.diff_hunk.unwrap_or_default(),
            resolved: false,
            can_resolve: false,
            opening: comment.post.into(),
            replies: Vec::new(),
        };
        threads.insert(opening_id, thread);
    }
    threads.into_values().collect()
}

impl From<RestPost> for Post {
    fn from(post: RestPost) -> Self {
        let author = post.user.map(|user| user.login).unwrap_or_default();
        Self {
            id: post.id,

            url: post.html_url,
            by_bot: author.ends_with("[bot]"),
            author,
            by_viewer: false,
            body: post.body.unwrap_or_default(),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn replies_join_their_thread_even_if_its_opening_was_deleted() {
        let comments = [(1, None), (3, Some(2)), (4, Some(1)), (5, Some(2))].map(|(id, parent)| {
            let comment = json!({"id": id, "in_reply_to_id": parent,  "html_url": "", "path": "a.rs"});
            serde_json::from_value(comment).unwrap()
        });
        let ids = |thread: &Thread| (thread.opening.id, thread.replies.iter().map(|reply| reply.id).collect());
        assert_eq!(threads(comments.into()).iter().map(ids).collect::<Vec<_>>(), [(1, vec![4]), (3, vec![5])]);
    }
}
