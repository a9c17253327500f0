//! What became of the earlier findings.

use std::collections::{HashMap, HashSet};

use crate::domain::fate::Why;
use crate::domain::thread::CommentId;
use crate::review::history::Tracked;

#[derive(Debug, Default)]
pub struct FollowUp {
    /// Every earlier finding, at its place in the new head.
    pub tracked: Vec<Tracked>,
    /// Those that are fixed, suppressed or switched off, by fingerprint.
    pub closed: HashMap<String, Why>,
    /// Fingerprints. A thread that someone reopens after its dismissal is left open.
    pub newly_dismissed: HashSet<String>,
    pub replies: Vec<Reply>,
    /// What we say to each question that was asked with `/review`.
    pub answers: Vec<(CommentId, String)>,
    /// Comments that were read and called for no reply.
    pub heard: Vec<u64>,
}

/// What we say in one of our own threads.
#[derive(Debug)]
pub struct Reply {
    pub fingerprint: String,
    /// The comment that it answers.
    pub to: u64,
    pub text: String,
    pub closes: bool,
}
