//! What has been said on a pull request.

use serde::{Deserialize, Serialize};

use super::diff::Side;

/// Everything is oldest first.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Discussion {
    /// The login that our token acts as; empty without a token.
    pub viewer: String,
    pub threads: Vec<Thread>,
    /// Submitted reviews that have a body.
    pub reviews: Vec<Post>,
    /// The conversation, apart from reviews.
    pub comments: Vec<Post>,
    /// The viewer's unsubmitted review. Its threads are not in `threads`.
    pub pending: Option<Post>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Thread {
    pub node_id: String,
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

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Post {
    /// The REST id.
    pub id: u64,
    pub node_id: String,
    pub url: String,
    /// Empty for a deleted account.
    pub author: String,
    pub by_bot: bool,
    /// Written by the identity that our token acts as.
    pub by_viewer: bool,
    pub body: String,
}

/// An inline or file-level comment, ready to send.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Draft {
    pub path: String,
    /// None for the whole file. The last line if the comment spans several.
    pub line: Option<u32>,
    pub start_line: Option<u32>,
    pub side: Side,
    pub body: String,
}
