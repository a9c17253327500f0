//! Our findings that writers dismissed on other pull requests.

use std::collections::BTreeSet;

use super::threads::{DISMISSED_LABEL, has_dismissal, is_from_person};
use crate::domain::marker::{self, Kind};
use crate::domain::thread::{Post, Thread};
use crate::door::Door;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Precedent {
    /// Of the reply that dismissed it.
    pub url: String,
    pub path: String,
    /// The code as it stood, ending at the finding's line.
    pub hunk: String,
    /// What we said.
    pub comment: String,
    /// What the writer said.
    pub reason: String,
}

impl Precedent {
    /// None unless the thread is about a finding of ours, and a writer dismissed it.
    pub fn of(thread: &Thread, writers: &BTreeSet<String>) -> Option<Self> {
        let reply = heeded(thread).or_else(|| commands(thread).find(|post| writers.contains(&post.author)))?;
        Some(Self {
            url: reply.url.clone(),
            path: thread.path.clone(),
            hunk: thread.hunk.clone(),
            comment: thread.opening.words().trim_start_matches(DISMISSED_LABEL).trim_start().into(),
            reason: reply.words(),
        })
    }

    /// Those whose rights decide whether the thread is a precedent.
    pub fn claimants(thread: &Thread) -> impl Iterator<Item = &str> {
        commands(thread).filter(|_| heeded(thread).is_none()).map(|post| post.author.as_str())
    }
}

/// The reply that one of our runs took for a dismissal. That run knew its author to be a writer.
fn heeded(thread: &Thread) -> Option<&Post> {
    let closing = || thread.replies.iter().find_map(|post| marker::ours_anywhere(post, Kind::Closing));
    let id: u64 = marker::ours_anywhere(&thread.opening, Kind::Dismissed).or_else(closing)?.parse().ok()?;
    thread.replies.iter().find(|post| post.id == id)
}

fn commands(thread: &Thread) -> impl Iterator<Item = &Post> {
    let is_ours = marker::ours_anywhere(&thread.opening, Kind::Finding).is_some();
    thread.replies.iter().filter(move |post| is_ours && is_from_person(post) && has_dismissal(post))
}

impl Precedent {
    /// With its secrets masked. None if its file is excluded.
    pub fn through(self, door: &Door) -> Option<Self> {
        let hunk = door.hunk(&self.path, &self.hunk)?.to_string();
        let [comment, reason] = [&self.comment, &self.reason].map(|text| door.text(text).to_string());
        Some(Self { hunk, comment, reason, ..self })
    }
}
