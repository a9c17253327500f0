//! The open findings as SARIF 2.1.0, in the form that GitHub's code scanning reads.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{defuse, layout, wording};
use crate::domain::finding::Finding;
use crate::domain::review::{Mode, Review, Status};
use crate::domain::severity::Severity;
use crate::domain::text::{digest, one_line, shorten};

/// Code scanning refuses a run with more.
const MAX_RESULTS: usize = 25_000;
/// Code scanning allows 1,024, and escaping can double a text.
const DESCRIPTION_CHARS: usize = 512;
const TEXT_CHARS: usize = 10_000;

/// `instance` keeps the alerts of two workflows apart, and may be empty.
pub fn render(review: &Review, instance: &str) -> String {
    let mut findings = wording::defects(review);
    findings.truncate(MAX_RESULTS);
    // Reversed, so that a rule's most severe finding is the one that stays.
    let by_rule: BTreeMap<_, _> = findings.iter().rev().map(|&finding| (rule_id(finding), finding)).collect();
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "reviewer",
                "version": env!("CARGO_PKG_VERSION"),
                "informationUri": env!("CARGO_PKG_REPOSITORY"),
                "rules": by_rule.values().map(|finding| rule(review, finding)).collect::<Vec<_>>(),
            }},
            "automationDetails": {"id": category(review, instance), "description": {"text": wording::verdict(review)}},
            "invocations": [{"executionSuccessful": review.status.is_finished()}],
            "results": findings.into_iter().map(result).collect::<Vec<_>>(),
        }],
    });
    defuse::json(&format!("{log:#}\n"))
}

/// An upload closes every alert of its category that it lacks, so runs that look for different things must not
/// share one. The category is what precedes the last slash.
fn category(review: &Review, instance: &str) -> String {
    let mode = if review.subject.mode == Mode::Audit { "-audit" } else { "" };
    let scope = if review.status == Status::Limited { "-built-in" } else { "" };
    let instance = if instance.is_empty() { String::new() } else { format!("{instance}/") };
    format!("reviewer{mode}{scope}/{instance}")
}

fn rule(review: &Review, finding: &Finding) -> Value {
    let note = review.rules.get(&finding.id);
    let given = |text: &&str| !text.trim().is_empty();
    let title = note.map(|note| note.title.as_str()).filter(given).unwrap_or(rule_id(finding));
    let guidance = note.map(|note| note.guidance.trim()).filter(given).unwrap_or(title);
    let severity = note.map_or(finding.severity, |note| note.severity);
    let mut properties = json!({"tags": [finding.agent]});
    if finding.agent == "security" {
        properties["security-severity"] = json!(security_score(severity));
    }
    let description = json!({"text": text(&one_line(title), DESCRIPTION_CHARS)});
    json!({
        "id": rule_id(finding),
        "shortDescription": description,
        "fullDescription": description,
        "help": {"text": text(guidance, TEXT_CHARS)},
        "defaultConfiguration": {"level": level(severity)},
        "properties": properties,
    })
}

fn result(finding: &Finding) -> Value {
    let mut location = json!({"artifactLocation": {"uri": layout::encode_path(&finding.file)}});
    // Without a region the result is about the file, and claims no line that is not its own.
    if let Some(line) = wording::head_line(finding) {
        location["region"] = json!({"startLine": line, "endLine": line});
    }
    let message = wording::explanation_at_head(finding);
    let message = if message.trim().is_empty() { rule_id(finding) } else { &message };
    let fingerprint = match finding.fingerprint.as_str() {
        "" => digest([&finding.id, &finding.file, &finding.quote]),
        given => given.into(),
    };
    json!({
        "ruleId": rule_id(finding),
        "level": level(finding.severity),
        "message": {"text": text(message, TEXT_CHARS)},
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {"primaryLocationLineHash": fingerprint},
        "properties": {"severity": finding.severity},
    })
}

/// One result without a rule would fail the whole upload.
fn rule_id(finding: &Finding) -> &str {
    if finding.id.trim().is_empty() { "unnamed" } else { &finding.id }
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Critical | Severity::High => "error",
        Severity::Medium => "warning",
        Severity::Low | Severity::Nit => "note",
    }
}

/// The middle of the band that GitHub shows under the same name.
fn security_score(severity: Severity) -> &'static str {
    match severity {
        Severity::Critical => "9.5",
        Severity::High => "8.0",
        Severity::Medium => "5.5",
        Severity::Low | Severity::Nit => "2.0",
    }
}

/// In SARIF, braces are placeholders and brackets make links.
fn text(raw: &str, limit: usize) -> String {
    let plain = defuse::terminal(&defuse::disclaimed(raw));
    let escaped = shorten(&plain, limit).replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    escaped.replace('{', "{{").replace('}', "}}")
}
