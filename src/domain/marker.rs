//! Hidden comments at the end of what we post: `<!-- reviewer:KIND v1 INSTANCE PAYLOAD -->`.

use super::thread::Post;

pub const VERSION: &str = "v1";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// On a review: the packed memory.
    State,
    /// On a review: a value unique to one attempt at posting it.
    Attempt,
    /// On an inline comment: its finding's fingerprint.
    Finding,
    /// On a reply: the id of the comment that it answers.
    Reply,
    /// On a reply that closes its finding: the same.
    Closing,
    /// On an inline comment whose finding was dismissed: the id of the reply in which a writer did so.
    Dismissed,
}

#[derive(Debug, Clone, Copy)]
pub struct Marker<'a> {
    kind: &'a str,
    pub version: &'a str,
    instance: &'a str,
    pub payload: &'a str,
}

pub fn write(kind: Kind, instance: &str, payload: &str) -> String {
    format!("<!-- reviewer:{} {VERSION} {instance} {payload} -->", kind.name())
}

pub fn find<'a>(body: &'a str, kind: Kind, instance: &str) -> Option<Marker<'a>> {
    trailing(body).find(|marker| marker.kind == kind.name() && marker.instance == instance)
}

/// The payload, if our own identity wrote the post.
pub fn ours<'a>(post: &'a Post, kind: Kind, instance: &str) -> Option<&'a str> {
    post.by_viewer.then(|| find(&post.body, kind, instance))?.map(|marker| marker.payload)
}

/// The same, whichever instance wrote it.
pub fn ours_anywhere(post: &Post, kind: Kind) -> Option<&str> {
    trailing(&post.body).find(|marker| post.by_viewer && marker.kind == kind.name()).map(|marker| marker.payload)
}

/// The same, also from a bot's identity. For what is harmless to believe.
pub fn ours_or_a_bots(post: &Post, kind: Kind) -> Option<&str> {
    let found = trailing(&post.body).find(|marker| (post.by_viewer || post.by_bot) && marker.kind == kind.name());
    found.map(|marker| marker.payload)
}

/// Whether any instance of this product wrote the post. With a personal token, the identity alone does not tell.
pub fn is_from_reviewer(post: &Post) -> bool {
    post.by_viewer && is_marked(&post.body)
}

pub fn is_marked(body: &str) -> bool {
    trailing(body).next().is_some()
}

/// Whether it ends in the state of any instance, whoever wrote it.
pub fn holds_state(body: &str) -> bool {
    trailing(body).any(|marker| marker.kind == Kind::State.name())
}

/// The body without its state, so that a new one can follow.
pub fn without_state(body: &str) -> &str {
    body.rfind("<!-- reviewer:state ").map_or(body, |start| &body[..start])
}

/// The body as its readers see it.
pub fn without_markers(body: &str) -> String {
    let lines: Vec<&str> = body.trim_end().lines().collect();
    lines[..lines.len() - trailing(body).count()].join("\n")
}

/// Only the last lines count. Text from a model or the change stands before them, and may quote a marker in code.
fn trailing(body: &str) -> impl Iterator<Item = Marker<'_>> {
    body.trim_end().lines().rev().map_while(|line| {
        let mut words = line.strip_prefix("<!-- reviewer:")?.strip_suffix(" -->")?.splitn(4, ' ');
        Some(Marker { kind: words.next()?, version: words.next()?, instance: words.next()?, payload: words.next()? })
    })
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::State => "state",
            Self::Attempt => "attempt",
            Self::Finding => "finding",
            Self::Reply => "reply",
            Self::Closing => "closing",
            Self::Dismissed => "dismissed",
        }
    }
}
