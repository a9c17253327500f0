//! People, reviews and comments as Gitea writes them.

use serde::Deserialize;

use crate::domain::diff::Side;
use crate::domain::thread::Post;

/// Every job of every repository acts as this user.
const JOB_USER: i64 = -2;

#[derive(Debug, Clone, Default, Deserialize)]
pub struct User {
    pub id: i64,
    pub login: String,
}

#[derive(Debug, Clone, Default, Deserialize)]
pub struct Comment {
    pub id: u64,
    pub html_url: String,
    pub user: Option<User>,
    pub body: String,
}

#[derive(Deserialize)]
pub struct Review {
    /// Its `id` is the review's, and its `body` stays as it was before any edit.
    #[serde(flatten)]
    pub first: Comment,
    state: String,
    pub comments_count: usize,
}

#[derive(Debug, Clone, Default, Deserialize)]
pub struct LineComment {
    #[serde(flatten)]
    pub comment: Comment,
    pub pull_request_review_id: u64,
    pub path: String,
    /// The line in the head when it was written, or 0.
    pub position: u32,
    /// The line in the base, or 0.
    pub original_position: u32,
    pub diff_hunk: String,
    pub resolver: Option<User>,
}

impl User {
    pub fn is_job(&self) -> bool {
        self.id == JOB_USER
    }
}

impl Comment {
    pub fn is_by(&self, viewer: &User) -> bool {
        self.user.as_ref().is_some_and(|user| user.id == viewer.id && !viewer.login.is_empty())
    }

    pub fn into_post(self, viewer: &User) -> Post {
        let by_viewer = self.is_by(viewer);
        // A deleted account and an imported comment have a placeholder, with no id of a real user.
        let user = self.user.filter(|user| user.id > 0 || user.is_job()).unwrap_or_default();
        Post { id: self.id, url: self.html_url, by_bot: user.is_job(), author: user.login, by_viewer, body: self.body }
    }
}

impl Review {
    pub fn is_pending(&self) -> bool {
        self.state == "PENDING"
    }

    /// Comments that the viewer's next review would publish.
    pub fn is_draft_of(&self, viewer: &User) -> bool {
        self.is_pending() && self.first.is_by(viewer) && self.comments_count > 0
    }

    /// The id of the timeline's entry, which holds the body that the page shows.
    pub fn entry(&self) -> Option<u64> {
        comment_id(&self.first.html_url)
    }
}

impl LineComment {
    pub fn place(&self) -> (&str, Side, u32) {
        match self.original_position {
            0 => (&self.path, Side::Right, self.position),
            line => (&self.path, Side::Left, line),
        }
    }
}

/// The comment that an address leads to.
pub fn comment_id(url: &str) -> Option<u64> {
    url.rsplit_once("#issuecomment-")?.1.parse().ok()
}
