//! All that a run writes to a pull request, as one value. The preview and the dry run show it, and posting sends it.

use super::diff::Side;
use super::review::Review;
use super::thread::{Post, Thread};

#[derive(Debug)]
pub struct Delivery<'a> {
    /// With the outcomes that its findings have once this is sent.
    pub review: Review,
    /// Each goes to its thread or, with none, to the conversation.
    pub replies: Vec<(Option<&'a Thread>, String)>,
    pub closings: Vec<Closing<'a>>,
    pub write: Write<'a>,
}

/// A thread whose finding is fixed or dismissed.
#[derive(Debug)]
pub struct Closing<'a> {
    pub thread: &'a Thread,
    pub why: String,
    /// Its opening comment, edited to say so, for a token that may not resolve it.
    pub labelled: Option<String>,
    /// A dismissal is labelled even if the thread is resolved, which anyone could do, so that later reviews learn from it.
    pub is_dismissal: bool,
}

/// What happens to our reviews. Each body ends in the markers.
#[derive(Debug)]
pub enum Write<'a> {
    Nothing,
    /// Only the hidden state changes: that of our latest review or, if there is none, of a new one.
    State {
        latest: Option<&'a Post>,
        body: String,
    },
    Edit {
        latest: &'a Post,
        body: String,
    },
    Post {
        drafts: Vec<Draft>,
        body: String,
    },
}

/// An inline or file-level comment, ready to send.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Draft {
    pub path: String,
    /// The file's path in the base.
    pub base_path: String,
    /// None for the whole file. The last line if the comment spans several.
    pub line: Option<u32>,
    pub start_line: Option<u32>,
    pub side: Side,
    pub body: String,
}

impl Delivery<'_> {
    pub fn body(&self) -> &str {
        match &self.write {
            Write::Nothing => "",
            Write::State { body, .. } | Write::Edit { body, .. } | Write::Post { body, .. } => body,
        }
    }
}
