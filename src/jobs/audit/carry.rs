//! Joins an audit's findings with the ledger's issues, so that each breach is recorded once and stays open until
//! someone closes it.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::ledger::{Issue, Status};
use crate::domain::finding::{Finding, Outcome};
use crate::domain::review::Review;
use crate::domain::severity::Severity;
use crate::domain::text;
use crate::review::Run;
use crate::review::judge::anchor;

const MAX_SUMMARY_CHARS: usize = 200;

/// Adds the unresolved issues to the review, and gives the findings that the ledger lacks.
///
/// `own` are the issues of an earlier audit of the same commit, which are among the `earlier` ones too.
pub(super) fn reconcile(run: &Run, review: &mut Review, earlier: &[Issue], own: &[Issue]) -> Vec<Issue> {
    let (mut new, mut found_again) = (Vec::new(), HashSet::new());
    // A breach that was called resolved, and is in a later commit all the same, is news.
    let standing: Vec<_> = earlier.iter().filter(|issue| issue.status != Status::Resolved).chain(own).collect();
    for finding in review.findings.iter_mut().filter(|finding| finding.open) {
        let same: Vec<_> = standing.iter().filter(|issue| is_same(issue, finding)).collect();
        found_again.extend(same.iter().map(|issue| &issue.id));
        match same.iter().min_by_key(|issue| issue.status != Status::Unresolved) {
            None => new.push(issue_of(finding)),
            Some(issue) if issue.status == Status::Unresolved => finding.set(Outcome::Carried, recorded_as(issue)),
            Some(issue) => finding.close(Outcome::Dropped, recorded_as(issue)),
        }
    }
    for issue in earlier.iter().filter(|issue| issue.status == Status::Unresolved && !found_again.contains(&issue.id)) {
        let mut finding = finding_of(issue);
        finding.line = finding.line.map(|line| anchor::locate(&run.code, &finding).unwrap_or(line));
        review.rules.extend(run.plan.rules.get(&issue.rule).map(|rule| (issue.rule.clone(), rule.note.clone())));
        review.findings.push(finding);
    }
    review.findings.sort_by_key(|finding| Reverse(finding.severity));
    new
}

fn is_same(issue: &Issue, finding: &Finding) -> bool {
    match issue.fingerprint.as_str() {
        "" => (&issue.rule, &issue.file, issue.line) == (&finding.id, &finding.file, finding.line),
        known => known == finding.fingerprint,
    }
}

fn recorded_as(issue: &Issue) -> String {
    format!("the ledger has it as {}, {}", issue.id, issue.status)
}

fn issue_of(finding: &Finding) -> Issue {
    Issue {
        rule: finding.id.clone(),
        is_error: finding.severity >= Severity::High,
        file: finding.file.clone(),
        line: finding.line,
        text: format!("{}\n\n{}", finding.comment, finding.fix),
        fingerprint: finding.fingerprint.clone(),
        ..Issue::default()
    }
}

fn finding_of(issue: &Issue) -> Finding {
    let severity = if issue.is_error { Severity::High } else { Severity::Medium };
    let opening = issue.text.split("\n\n").next().unwrap_or_default();
    Finding {
        line: issue.line.filter(|&line| line > 0),
        issue: text::shorten(&text::one_line(opening), MAX_SUMMARY_CHARS).into(),
        comment: issue.text.clone(),
        outcome: Outcome::Carried,
        reason: Some(recorded_as(issue)),
        fingerprint: if issue.fingerprint.is_empty() { text::digest([&issue.id]) } else { issue.fingerprint.clone() },
        ..Finding::new(&issue.rule, &issue.rule, &issue.file, severity)
    }
}
