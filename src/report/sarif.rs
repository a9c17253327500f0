//! The open findings as SARIF 2.1.0, in the form that GitHub's code scanning reads.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::{defuse, layout, wording};
use crate::domain::candidate::Verdict;
use crate::domain::finding::Finding;
use crate::domain::review::{Mode, Review, Status};
use crate::domain::severity::Severity;
use crate::domain::text::{digest, one_line, shorten};

/// Code scanning refuses a run with more.
const MAX_RESULTS: usize = 25_000;
/// Code scanning allows 1,024, and escaping can double a text.
const DESCRIPTION_CHARS: usize = 512;
const TEXT_CHARS: usize = 10_000;

/// A rule as code scanning knows it.
struct Rule<'a> {
    id: String,
    /// The most severe of its findings.
    finding: &'a Finding,
    /// Whether it is a security rule, whose alerts show its score in place of their own level.
    is_scored: bool,
}

/// `instance` keeps the alerts of two workflows apart, and may be empty.
pub fn render(review: &Review, instance: &str) -> String {
    let mut findings = wording::defects(review);
    findings.truncate(MAX_RESULTS);
    let scored: BTreeSet<&str> =
        findings.iter().filter(|finding| finding.agent == "security").map(|finding| rule_name(finding)).collect();
    let (mut rules, mut results) = (BTreeMap::new(), Vec::new());
    for finding in findings {
        let rule = Rule::of(review, finding, scored.contains(rule_name(finding)));
        results.push(result(finding, &rule.id));
        rules.entry(rule.id.clone()).or_insert(rule);
    }
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": tool(review),
                "version": env!("CARGO_PKG_VERSION"),
                "informationUri": env!("CARGO_PKG_REPOSITORY"),
                "rules": rules.values().map(|rule| rule.render(review)).collect::<Vec<_>>(),
            }},
            "automationDetails": {"id": category(review, instance), "description": {"text": wording::verdict(review)}},
            "invocations": [{"executionSuccessful": review.status.is_finished()}],
            "results": results,
        }],
    });
    defuse::json(&format!("{log:#}\n"))
}

/// A pull request's check expects every category that its tool has on the base branch, where audits upload theirs.
fn tool(review: &Review) -> &'static str {
    if review.subject.mode == Mode::Audit { "reviewer-audit" } else { "reviewer" }
}

/// An upload closes every alert of its category that it lacks, so runs that look for different things must not
/// share one. The category is what precedes the last slash.
fn category(review: &Review, instance: &str) -> String {
    let scope = if review.status == Status::Limited { "-built-in" } else { "" };
    let instance = if instance.is_empty() { String::new() } else { format!("{instance}/") };
    format!("{}{scope}/{instance}", tool(review))
}

impl<'a> Rule<'a> {
    /// Findings of different severity cannot share a score. One that departs from its rule's gets a rule of its own.
    fn of(review: &Review, finding: &'a Finding, is_scored: bool) -> Self {
        let usual = review.rules.get(&finding.id).map(|note| note.severity);
        let id = match is_scored && usual != Some(finding.severity) {
            true => format!("{}/{}", rule_name(finding), finding.severity.to_string().to_lowercase()),
            false => rule_name(finding).into(),
        };
        Self { id, finding, is_scored }
    }

    fn render(&self, review: &Review) -> Value {
        let Self { id, finding, is_scored } = self;
        let note = review.rules.get(&finding.id);
        let title = note.map(|note| one_line(&note.title)).filter(|title| !title.is_empty());
        let title = title.unwrap_or_else(|| rule_name(finding).into());
        let severity = note.filter(|_| !is_scored).map_or(finding.severity, |note| note.severity);
        let mut properties = json!({"tags": [finding.agent]});
        if *is_scored {
            properties["security-severity"] = json!(security_score(severity));
        }
        let description = json!({"text": text(&title, DESCRIPTION_CHARS)});
        json!({
            "id": id,
            "shortDescription": description,
            "fullDescription": description,
            "help": {"text": text(&help(review, finding, &title), TEXT_CHARS)},
            "defaultConfiguration": {"level": level(severity)},
            "properties": properties,
        })
    }
}

/// For whoever opens an alert. A rule's own text instructs a model, and is no help to them.
fn help(review: &Review, finding: &Finding, title: &str) -> String {
    let name = rule_name(finding);
    let source = match finding.verdict {
        Verdict::BuiltIn => format!("The built-in check {name} found this, without a model."),
        _ => format!("A language model reported this under {name}. It can be wrong, so check it against the code."),
    };
    let dismissal = match review.subject.mode {
        Mode::Pr => "close the finding on the pull request with `/review dismiss`, or ",
        Mode::Audit => "change its status in the audit's RESOLUTION.md, or ",
        Mode::Local | Mode::Diff => "",
    };
    let more = match review.rules.contains_key(&finding.id) {
        true => format!(" `reviewer rules show {name}` prints the rule."),
        false => String::new(),
    };
    format!(
        "{}.\n\n{source} The alert's message says what is wrong at that place.\n\n\
         If the code is as it should be, {dismissal}put the comment `reviewer:ignore {name} REASON` above the line.{more}",
        title.trim_end_matches('.')
    )
}

fn result(finding: &Finding, rule_id: &str) -> Value {
    let mut location = json!({"artifactLocation": {"uri": layout::encode_path(&finding.file)}});
    // Without a region the result is about the file, and claims no line that is not its own.
    if let Some(line) = wording::head_line(finding) {
        location["region"] = json!({"startLine": line, "startColumn": 1, "endLine": line});
    }
    let message = wording::explanation_at_head(finding);
    let message = if message.trim().is_empty() { rule_id } else { &message };
    let fingerprint = match finding.fingerprint.as_str() {
        "" => digest([&finding.id, &finding.file, &finding.quote]),
        given => given.into(),
    };
    json!({
        "ruleId": rule_id,
        "level": level(finding.severity),
        "message": {"text": text(message, TEXT_CHARS)},
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {"primaryLocationLineHash": fingerprint},
        "properties": {"severity": finding.severity},
    })
}

/// One result without a rule would fail the whole upload.
fn rule_name(finding: &Finding) -> &str {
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
