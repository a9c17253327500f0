//! What was said before this run: our own findings, and anyone's comments.

use crate::domain::candidate::{Candidate, Verdict};
use crate::domain::diff::Side;
use crate::domain::marker::{self, Kind};
use crate::domain::thread::{Conversation, Post, Thread};
use crate::review::history::questions::is_inquiry;
use crate::review::history::{Tracked, threads};
use crate::review::judge::matcher::{self, Remark};
use std::collections::HashSet;

/// Findings this close together may be one defect seen from two lines.
pub(super) const NEAR_LINES: u32 = 3;

pub struct Earlier {
    pub source: Source,
    pub(super) file: Option<String>,
    pub(super) line: Option<u32>,
    pub(super) text: String,
    pub(super) wording: Wording,
    fingerprint: Option<String>,
    followed: Option<Followed>,
}

/// What else is known of one of our findings, once it has been followed to the new head.
struct Followed {
    rule: String,
    side: Side,
    quote: String,
    pinned: bool,
    by_model: bool,
}

/// Ours come first in the order, so that one of them wins over a comment that says the same.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    /// An index into the tracked findings.
    Tracked(usize),
    Comment {
        url: String,
        resolved: bool,
        dismissed: bool,
    },
}

/// A text prepared for the matcher. A finding has two: its comment and its issue.
pub struct Wording(pub(super) Vec<Remark>);

impl Earlier {
    /// Our findings come first, so that one of them wins over a comment that says the same.
    pub fn all(tracked: &[Tracked], conversation: Option<&Conversation>, instance: &str) -> Vec<Self> {
        let mut all: Vec<Self> = tracked.iter().enumerate().map(Self::of_tracked).collect();
        let Some(conversation) = conversation else { return all };
        let discussion = &conversation.discussion;
        let ours: HashSet<&String> = tracked.iter().map(|tracked| &tracked.finding.fingerprint).collect();
        for thread in discussion.threads.iter().filter(|thread| !is_inquiry(&thread.opening)) {
            let mut earlier = Self::of_thread(thread, instance);
            if earlier.fingerprint.as_ref().is_none_or(|fingerprint| !ours.contains(fingerprint)) {
                if let (Source::Comment { dismissed, .. }, Some(_)) = (&mut earlier.source, &earlier.fingerprint) {
                    *dismissed = threads::is_dismissed(thread, conversation, instance);
                }
                all.push(earlier);
            }
        }
        let general = discussion.reviews.iter().chain(&discussion.comments);
        all.extend(
            general
                .filter(|post| !marker::is_from_reviewer(post) && !is_inquiry(post))
                .map(|post| Self::of_post(post, None, None, false)),
        );
        all
    }

    pub fn of_thread(thread: &Thread, instance: &str) -> Self {
        let closed = thread.resolved || threads::is_marked_fixed(thread);
        let earlier = Self::of_post(&thread.opening, Some(&thread.path), thread.line.or(thread.original_line), closed);
        Self { fingerprint: marker::ours(&thread.opening, Kind::Finding, instance).map(Into::into), ..earlier }
    }

    /// The same rule on the line to which one of our findings was followed, even through a rename or a move.
    pub(super) fn stands_at(&self, finding: &Candidate) -> bool {
        self.followed.as_ref().is_some_and(|ours| ours.rule == finding.id && ours.side == finding.side)
            && self.file.as_ref() == Some(&finding.file)
            && self.line.is_some_and(|line| finding.line == Some(line))
    }

    /// Whether a linter's result is on the line of an agent's earlier finding, which may have stood for it since.
    pub(super) fn may_stand_for(&self, result: &Candidate) -> bool {
        result.is_from_linter()
            && self.is_by_model()
            && self.file.as_ref() == Some(&result.file)
            && self.line == result.line
    }

    fn is_by_model(&self) -> bool {
        self.followed.as_ref().is_some_and(|ours| ours.by_model)
    }

    /// The same rule on a line with the same text.
    pub fn is_exactly(&self, finding: &Candidate) -> bool {
        !finding.quote.is_empty()
            && self.fingerprint.as_ref() == Some(&finding.fingerprint)
            && !self.is_apart_from(finding)
    }

    /// A built-in check words all its findings alike, so for those the place must agree, and ours must be exact.
    pub fn says(&self, finding: &Candidate, wording: &Wording) -> bool {
        let beside_theirs = || {
            (self.fingerprint.is_none() || (finding.is_from_linter() && self.is_by_model()))
                && self.file.as_ref().is_some_and(|file| is_near(finding, file, self.line))
        };
        (finding.verdict != Verdict::BuiltIn || beside_theirs())
            && !self.is_apart_from(finding)
            && wording.is_same(&self.wording)
    }

    /// While our finding stands where it did, the same mistake in another file or in a copy of its line is a second one.
    fn is_apart_from(&self, finding: &Candidate) -> bool {
        self.followed.as_ref().filter(|ours| ours.pinned && finding.line.is_some()).is_some_and(|ours| {
            let is_copy = ours.quote == finding.quote && ours.side == finding.side && self.line != finding.line;
            is_copy || self.file.as_ref() != Some(&finding.file)
        })
    }

    fn of_tracked((index, Tracked { finding, pinned, .. }): (usize, &Tracked)) -> Self {
        Self {
            source: Source::Tracked(index),
            file: Some(finding.file.clone()),
            line: finding.line,
            text: finding.comment.clone(),
            wording: Wording::of(&finding.candidate()),
            fingerprint: Some(finding.fingerprint.clone()),
            followed: Some(Followed {
                rule: finding.id.clone(),
                side: finding.side,
                quote: finding.quote.clone(),
                pinned: *pinned,
                by_model: finding.verdict != Verdict::BuiltIn,
            }),
        }
    }

    fn of_post(post: &Post, file: Option<&str>, line: Option<u32>, resolved: bool) -> Self {
        Self {
            source: Source::Comment { url: post.url.clone(), resolved, dismissed: false },
            file: file.map(Into::into),
            line,
            text: post.body.clone(),
            wording: Wording(vec![Remark::new(&post.body, file, line)]),
            fingerprint: None,
            followed: None,
        }
    }
}

impl Wording {
    pub fn of(finding: &Candidate) -> Self {
        Self([&finding.comment, &finding.issue].map(|text| Remark::new(text, Some(&finding.file), finding.line)).into())
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        self.pairs(other).any(|(ours, theirs)| matcher::is_same(theirs, ours))
    }

    pub(super) fn likeness(&self, other: &Self) -> f64 {
        self.pairs(other).map(|(ours, theirs)| matcher::likeness(theirs, ours)).fold(0.0, f64::max)
    }

    /// Comment with comment and issue with issue. A lone text meets both.
    fn pairs<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (&'a Remark, &'a Remark)> {
        self.0.iter().zip(other.0.iter().cycle())
    }
}

pub(super) fn is_near(finding: &Candidate, file: &str, line: Option<u32>) -> bool {
    finding.file == file && finding.line.zip(line).is_none_or(|(ours, theirs)| ours.abs_diff(theirs) <= NEAR_LINES)
}
