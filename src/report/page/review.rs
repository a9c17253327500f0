//! A review, its findings and earlier comments for the page, in the words that every other report uses.

use serde_json::{Value, json};

use super::markdown;
use crate::domain::coverage::FileCoverage;
use crate::domain::finding::Finding;
use crate::domain::review::Review;
use crate::domain::thread::{Post, Thread};
use crate::report::{defuse, wording};

/// All but the findings.
pub fn account(review: &Review) -> Value {
    let failures = wording::failed_agents(review).into_iter();
    let failures = failures.map(|agent| match &agent.reason {
        Some(reason) => format!("{} did not finish: {reason}", agent.name),
        None => format!("{} did not finish", agent.name),
    });
    json!({
        "verdict": wording::verdict(review),
        "isClean": review.is_clean(),
        "status": review.status,
        "reason": review.reason,
        "summary": prose(review.summary.as_deref().unwrap_or_default()),
        "walkthrough": review.walkthrough.iter().map(|part| prose(part)).collect::<Vec<_>>(),
        "coverage": wording::coverage(review),
        "spending": review.model.as_ref().map(|model| format!("{model}: {}.", wording::spending(review))),
        "cost": review.model.is_some().then(|| wording::cost_of(&review.usage)),
        "notes": failures.chain(review.notes.iter().cloned()).collect::<Vec<_>>(),
        "unread": wording::not_reviewed(review).into_iter().map(unread).collect::<Vec<_>>(),
        "url": review.url,
    })
}

pub fn finding(finding: &Finding) -> Value {
    let group = match finding {
        _ if finding.is_advice() => "advice",
        _ if finding.open => "open",
        _ => "aside",
    };
    json!({
        "group": group,
        "rule": finding.id,
        "agent": finding.agent,
        "file": finding.file,
        "line": finding.line,
        "side": finding.side,
        "severity": finding.severity,
        "issue": prose(&finding.issue),
        "comment": prose(finding.further_comment()),
        "fix": prose(&finding.fix),
        "quote": finding.quote,
        "suggestion": finding.suggestion.as_ref().map(|suggestion| &suggestion.text),
        "verdict": finding.verdict,
        "evidence": prose(&finding.evidence),
        "outcome": if finding.skipped { json!("skipped") } else { json!(finding.outcome) },
        "reason": finding.reason,
        "url": finding.url,
    })
}

/// A comment with its replies, and the code that it was made on.
pub fn comment(opening: &Post, thread: Option<&Thread>, code: &str) -> Value {
    let post = |post: &Post| json!({"author": post.author, "body": markdown::of_comment(&post.words())});
    let posts = [opening].into_iter().chain(thread.iter().flat_map(|thread| &thread.replies));
    json!({
        "kind": "comment",
        "title": Thread::place(thread),
        "place": thread.map(|thread| json!({"file": thread.path, "line": thread.line, "side": thread.side})),
        "hunk": code,
        "posts": posts.map(post).collect::<Vec<_>>(),
        "url": opening.url,
    })
}

pub(super) fn unread(file: &FileCoverage) -> Value {
    json!({"path": file.path, "state": file.state.label(), "reason": file.reason})
}

fn prose(text: &str) -> Vec<markdown::Piece> {
    markdown::of_model(&defuse::disclaimed(text))
}
