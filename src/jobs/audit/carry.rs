//! Between the ledger's issues and findings, so that each breach is recorded once and stays open until someone closes it.

use super::ledger::{self, Issue, Status};
use crate::code::source::Code;
use crate::domain::candidate::Candidate;
use crate::domain::text;
use crate::review::judge::{Recorded, anchor};

const MAX_SUMMARY_CHARS: usize = 200;

/// The issues that a finding may repeat. `own` is an earlier audit of the same commit.
pub(super) fn recorded(code: &Code, issues: &[Issue], own: Option<&ledger::AuditRun>) -> Vec<Recorded> {
    // A breach that was called resolved, and is in a later commit all the same, is news.
    let is_own = |issue: &Issue| own.is_some_and(|own| own.issues.iter().any(|each| each.id == issue.id));
    let standing = issues.iter().filter(|issue| issue.status != Status::Resolved || is_own(issue));
    let recorded = standing.map(|issue| Recorded {
        candidate: candidate_of(code, issue),
        by_place: issue.fingerprint.is_empty(),
        unresolved: issue.status == Status::Unresolved,
        remark: format!("the ledger has it as {}, {}", issue.id, issue.status),
    });
    recorded.collect()
}

pub(super) fn issue_of(finding: &Candidate) -> Issue {
    let fix = if finding.comment.contains(&finding.fix) { "" } else { &finding.fix };
    Issue {
        rule: finding.id.clone(),
        file: finding.file.clone(),
        line: finding.line,
        text: format!("{}\n\n{fix}", finding.comment),
        fingerprint: finding.fingerprint.clone(),
        ..Issue::of_severity(finding.severity)
    }
}

/// At the line where it now is, if that can be told.
fn candidate_of(code: &Code, issue: &Issue) -> Candidate {
    let opening = issue.text.split("\n\n").next().unwrap_or_default();
    let candidate = Candidate {
        issue: text::shorten(&text::one_line(opening), MAX_SUMMARY_CHARS).into(),
        comment: issue.text.clone(),
        fingerprint: if issue.fingerprint.is_empty() { text::digest([&issue.id]) } else { issue.fingerprint.clone() },
        ..Candidate::new(&issue.rule, &issue.rule, &issue.file, issue.severity())
    };
    let line = issue.line.filter(|&line| line > 0).map(|line| anchor::locate(code, &candidate).unwrap_or(line));
    Candidate { line, ..candidate }
}
