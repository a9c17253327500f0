//! Reads everything that was said on a pull request, through GraphQL.

use serde::Deserialize;
use serde_json::json;

use super::connection::Connection;
use super::discussion_rest::public_discussion;
use super::error::Error;
use super::transport::{Transport, too_many_pages};
use crate::domain::diff::Side;
use crate::domain::pull::RepoName;
use crate::domain::thread::{Discussion, Post, Thread};
use crate::outside::forge::paging::MAX_PAGES;

const DISCUSSION: &str = include_str!("discussion.graphql");
const LATER_REPLIES: &str = "query Replies($id: ID!, $after: String) { node(id: $id) { ... on PullRequestReviewThread {
    comments(first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes { ...Post fullDatabaseId url state }
    }
} } }";
pub const POST: &str = "fragment Post on Comment {
    id body viewerDidAuthor lastEditedAt author { __typename login } editor { __typename login }
}";

/// One request, unless a list has more than a hundred entries.
pub async fn discussion(api: &Transport, repo: &RepoName, number: u64) -> Result<Discussion, Error> {
    if !api.has_token() {
        return public_discussion(api, repo, number).await;
    }
    let mut lists = Lists::default();
    for _ in 0..MAX_PAGES {
        let variables = json!({
            "owner": repo.owner, "name": repo.name, "number": number,
            "withThreads": lists.review_threads.has_more(), "threadsAfter": lists.review_threads.cursor(),
            "withReviews": lists.reviews.has_more(), "reviewsAfter": lists.reviews.cursor(),
            "withComments": lists.comments.has_more(), "commentsAfter": lists.comments.cursor(),
        });
        let answer = api.graphql(&format!("{DISCUSSION}{POST}"), variables).send_with_retries().await?;
        lists.append(answer.parse_at("/data/repository/pullRequest")?);
        if !lists.has_more() {
            for thread in lists.review_threads.nodes.iter_mut().flatten() {
                thread.comments.read_to_end(api, &format!("{LATER_REPLIES}\n{POST}"), &thread.id).await?;
            }
            return Ok(lists.into_domain(answer.parse_at("/data/viewer/login")?));
        }
    }
    Err(too_many_pages())
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Lists {
    review_threads: Connection<ThreadNode>,
    reviews: Connection<PostNode>,
    comments: Connection<PostNode>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ThreadNode {
    id: String,
    path: String,
    line: Option<u32>,
    original_line: Option<u32>,
    diff_side: Option<Side>,
    subject_type: Option<String>,
    is_resolved: bool,
    viewer_can_resolve: bool,
    viewer_can_unresolve: bool,
    comments: Connection<PostNode>,
}

/// A review, a comment in a thread or a comment in the conversation.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PostNode {
    full_database_id: Option<String>,
    url: String,
    body: String,
    state: Option<String>,
    diff_hunk: Option<String>,
    viewer_did_author: bool,
    last_edited_at: Option<String>,
    author: Option<Actor>,
    editor: Option<Actor>,
}

#[derive(Deserialize, PartialEq)]
struct Actor {
    #[serde(rename = "__typename")]
    kind: String,
    login: String,
}

impl Lists {
    fn has_more(&self) -> bool {
        self.review_threads.has_more() || self.reviews.has_more() || self.comments.has_more()
    }

    fn append(&mut self, page: Self) {
        self.review_threads.append(page.review_threads);
        self.reviews.append(page.reviews);
        self.comments.append(page.comments);
    }

    fn into_domain(self, viewer: String) -> Discussion {
        // GitHub shows a pending review to its author alone.
        let (pending, submitted): (Vec<_>, Vec<_>) = self.reviews.into_nodes().partition(PostNode::is_pending);
        Discussion {
            viewer,
            threads: self.review_threads.into_nodes().filter_map(ThreadNode::into_domain).collect(),
            reviews: submitted.into_iter().filter(|review| !review.body.trim().is_empty()).map(Post::from).collect(),
            comments: self.comments.into_nodes().map(Post::from).collect(),
            has_draft: !pending.is_empty(),
            is_forgeable: false,
        }
    }
}

impl ThreadNode {
    /// None if the thread exists only in a pending review.
    pub fn into_domain(self) -> Option<Thread> {
        let mut comments = self.comments.into_nodes().filter(|comment| !comment.is_pending());
        let mut opening = comments.next()?;
        // GitHub may place a comment on a whole file at line 1.
        let on_a_line = self.subject_type.as_deref() != Some("FILE");
        Some(Thread {
            id: self.id,
            path: self.path,
            line: self.line.filter(|_| on_a_line),
            original_line: self.original_line.filter(|_| on_a_line),
            side: self.diff_side.unwrap_or_default(),
            hunk: opening.diff_hunk.take().unwrap_or_default(),
            resolved: self.is_resolved,
            can_resolve: self.viewer_can_resolve || self.viewer_can_unresolve,
            opening: opening.into(),
            replies: comments.map(Post::from).collect(),
        })
    }
}

impl PostNode {
    fn is_pending(&self) -> bool {
        self.state.as_deref() == Some("PENDING")
    }
}

impl From<PostNode> for Post {
    fn from(node: PostNode) -> Self {
        // Any writer can edit our posts, and could so forge the state that they carry.
        let edited = node.last_edited_at.is_some() || node.editor.is_some();
        let by_viewer = node.viewer_did_author && (!edited || node.editor == node.author);
        let by_bot = node.author.as_ref().is_some_and(|author| author.kind == "Bot");
        let mut author = node.author.map(|author| author.login).unwrap_or_default();
        // GraphQL leaves out the suffix that tells an app from a person of the same name.
        if by_bot && !author.ends_with("[bot]") {
            author.push_str("[bot]");
        }
        let id = node.full_database_id.and_then(|id| id.parse().ok()).unwrap_or_default();
        Self { id, url: node.url, author, by_bot, by_viewer, body: node.body }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    fn ours(changes: Value) -> Value {
        let mut node = json!({
            "id": "C_1", "fullDatabaseId": "5000000001", "url": "u", "body": "text", "viewerDidAuthor": true,
            "author": {"__typename": "Bot", "login": "github-actions"},
        });
        node.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        node
    }

    fn post(changes: Value) -> Post {
        serde_json::from_value::<PostNode>(ours(changes)).unwrap().into()
    }

    #[test]
    fn a_post_that_someone_else_edited_is_not_ours() {
        let edited_by = |editor: Value| post(json!({"lastEditedAt": "2026-01-01", "editor": editor})).by_viewer;
        assert!(post(json!({})).by_viewer);
        assert!(edited_by(json!({"__typename": "Bot", "login": "github-actions"})));
        assert!(!edited_by(json!({"__typename": "User", "login": "github-actions"})));
        assert!(!edited_by(Value::Null));
    }

    #[test]
    fn authors_and_ids_are_as_rest_gives_them() {
        let post = post(json!({}));
        assert_eq!((post.id, post.author.as_str(), post.by_bot), (5_000_000_001, "github-actions[bot]", true));
    }

    #[test]
    fn nothing_pending_counts_as_said() {
        let thread = |comments: Value| {
            json!({
                "id": "T", "path": "a.rs", "line": 1, "subjectType": "FILE", "isResolved": false,
                "viewerCanResolve": true, "viewerCanUnresolve": false, "comments": {"nodes": comments},
            })
        };
        let (pending, said) = (ours(json!({"state": "PENDING"})), ours(json!({})));
        let lists = json!({
            "reviewThreads": {"nodes": [thread(json!([pending])), thread(json!([said, pending])), null]},
            "reviews": {"nodes": [ours(json!({"body": ""})), said, pending]},
        });
        let discussion = serde_json::from_value::<Lists>(lists).unwrap().into_domain(String::new());
        let [thread] = &discussion.threads[..] else { panic!("{discussion:?}") };
        assert_eq!((thread.line, thread.replies.len()), (None, 0));
        assert_eq!((discussion.reviews.len(), discussion.has_draft), (1, true));
    }
}
