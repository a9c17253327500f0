//! The open findings as GitLab's Code Quality report, which a merge request shows without any token.

use serde_json::{Value, json};

use super::{defuse, wording};
use crate::domain::finding::Finding;
use crate::domain::review::{Review, Status};
use crate::domain::severity::Severity;
use crate::domain::text::{digest, one_line, shorten};

const DESCRIPTION_CHARS: usize = 1_000;

pub fn render(review: &Review) -> String {
    let entries = caveat(review).into_iter().chain(wording::defects(review).into_iter().map(of_finding));
    defuse::json(&format!("{:#}\n", Value::from_iter(entries)))
}

/// GitLab shows an empty report as good news, so a review that left the change unread says so in an entry.
fn caveat(review: &Review) -> Option<Value> {
    let severity = match review.status {
        Status::Complete => return None,
        Status::Limited | Status::Skipped => "info",
        Status::Partial | Status::Failed | Status::OverBudget => "major",
    };
    let text = format!("{}. {}", wording::verdict(review), review.reason.as_deref().unwrap_or_default());
    let path = review.coverage.files.first().map_or(".", |file| &file.path);
    Some(entry(&text, "review-status", &digest([review.status.name()]), severity, path, 1))
}

fn of_finding(finding: &Finding) -> Value {
    let severity = match finding.severity {
        Severity::Critical => "blocker",
        Severity::High => "critical",
        Severity::Medium => "major",
        Severity::Low => "minor",
        Severity::Nit => "info",
    };
    let rule = if finding.id.trim().is_empty() { &finding.agent } else { &finding.id };
    // GitLab keeps one entry of a fingerprint, and two defects may share a rule and a line.
    let fingerprint = digest([&finding.fingerprint, &finding.file, &finding.place(), &finding.issue]);
    // An entry must have a line. Its text says so if the finding's own was removed.
    let line = wording::head_line(finding).unwrap_or(1);
    entry(&wording::explanation_at_head(finding), rule, &fingerprint, severity, &finding.file, line)
}

fn entry(text: &str, rule: &str, fingerprint: &str, severity: &str, path: &str, line: u32) -> Value {
    json!({
        "description": shorten(&one_line(&defuse::printable(&defuse::disclaimed(text))), DESCRIPTION_CHARS),
        "check_name": rule,
        "fingerprint": fingerprint,
        "severity": severity,
        "location": {"path": path, "lines": {"begin": line}},
    })
}
