//! A reviewing agent's answer, before anything in it is believed. No field's flaw loses its finding, or any other.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::domain::candidate::{Candidate, Suggestion};
use crate::domain::diff::Side;
use crate::domain::severity::Severity;
use crate::domain::text;
use crate::door::secrets;
use crate::task::answer::Answer;

const MAX_FINDINGS: usize = 2_000;
const MAX_COMMENT_CHARS: usize = 10_000;
const MAX_SENTENCE_CHARS: usize = 1_000;
/// The names that models give a finding's text when no schema binds them, ours first.
const TEXT_FIELDS: [&str; 9] =
    ["issue", "comment", "message", "description", "title", "summary", "body", "explanation", "fix"];

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "Map<String, Value>")]
pub struct Claims {
    pub findings: Vec<Claim>,
}

/// One finding's fields as they were written, under names in lower case.
#[derive(Debug, Clone, Serialize)]
pub struct Claim(Map<String, Value>);

impl Answer for Claims {
    const KEY: &'static str = "findings";
    const EMPTY_IS_A_VERDICT: bool = true;
    const ENTRY_KEYS: &'static [&'static str] = &["file", "severity"];
}

impl TryFrom<Map<String, Value>> for Claims {
    type Error = String;

    fn try_from(mut answer: Map<String, Value>) -> Result<Self, String> {
        let entries = match answer.remove("findings") {
            Some(list @ (Value::Array(_) | Value::Object(_))) => flattened(list),
            _ => return Err("`findings` is not a list".into()),
        };
        if entries.len() > MAX_FINDINGS {
            return Err(format!("it holds more than {MAX_FINDINGS} findings"));
        }
        // Outside agents sometimes admit that they did not finish.
        let rest = Claim::of(Value::Object(answer));
        let status = rest.text(&["status"]).to_lowercase();
        if ["partial", "failed", "incomplete", "error", "refused"].contains(&status.as_str()) {
            return Err(format!("it says that the review is {status}"));
        }
        let written = entries.len();
        let findings: Vec<Claim> =
            entries.into_iter().map(Claim::of).filter(|claim| !claim.issue().is_empty()).collect();
        match (findings.is_empty(), rest.excuse()) {
            (true, _) if written > 0 => Err("no finding has any text".into()),
            (true, Some(excuse)) => Err(excuse),
            _ => Ok(Self { findings }),
        }
    }
}

impl Claim {
    fn of(entry: Value) -> Self {
        Self(match entry {
            Value::Object(fields) => fields.into_iter().map(|(name, value)| (name.to_lowercase(), value)).collect(),
            sentence => Map::from_iter([("issue".into(), sentence)]),
        })
    }

    pub fn into_candidate(self, agent: &str) -> Candidate {
        let id =
            Some(text::one_line(&self.text(&["id", "rule"]))).filter(|id| !id.is_empty()).unwrap_or("DEFECT".into());
        let file = self.text(&["file", "path", "filename", "file_path"]);
        let line = self.number(&["line", "start_line", "line_number", "lines"]);
        let suggestion = self.0.get("suggestion").and_then(Value::as_str).filter(|text| !text.trim().is_empty());
        let (issue, fix) = (self.issue(), self.text(&["fix"]));
        let mut comment = self.text(&["comment", "message", "description", "body"]);
        if comment.is_empty() {
            comment = joined(issue.trim(), fix.trim());
        }
        Candidate {
            line,
            side: if self.text(&["side"]).trim().eq_ignore_ascii_case("left") { Side::Left } else { Side::Right },
            issue: tidy(&issue, MAX_SENTENCE_CHARS),
            comment: tidy(&comment, MAX_COMMENT_CHARS),
            fix: tidy(&fix, MAX_SENTENCE_CHARS),
            quote: tidy(&self.text(&["quote"]), MAX_COMMENT_CHARS),
            labels: self.text(&["labels"]).lines().take(5).map(|label| tidy(label, 40)).collect(),
            suggestion: suggestion
                .zip(self.number(&["end_line"]).or(line))
                .map(|(text, end_line)| Suggestion { end_line, text: text.into() }),
            ..Candidate::new(&text::shorten(&id, 120), agent, &text::shorten(&file, 4096), self.severity())
        }
    }

    /// Under a name that we know, or else the longest text under one that we do not.
    fn issue(&self) -> String {
        let known = self.text(&TEXT_FIELDS);
        let others = self.0.iter().filter(|(name, _)| !["quote", "suggestion", "file"].contains(&name.as_str()));
        let sentences = others.filter_map(|(_, value)| value.as_str()).filter(|text| text.trim().contains(' '));
        if known.is_empty() { sentences.max_by_key(|text| text.len()).unwrap_or_default().into() } else { known }
    }

    /// Why the fields beside an empty list keep it from being a clean review.
    fn excuse(&self) -> Option<String> {
        // A refusal, or a remark about some `path:line`.
        static NOT_CLEAN: LazyLock<Regex> = LazyLock::new(|| {
            let cannot = "can ?not|can't|could not|couldn't|unable to|not able to|won't|will not|did not";
            let review = "review|help|assist|comply|access|open|read|complete|finish|analy[sz]e";
            Regex::new(&format!(r"(?i-u)(?:{cannot}) (?:{review})|\w\.\w+:[0-9]")).expect("the pattern is valid")
        });
        self.0.iter().find_map(|(name, value)| {
            let is_fault =
                ["error", "refusal"].contains(&name.as_str()) && (*value == true || !as_text(value).is_empty());
            let holds_findings =
                value.as_array().is_some_and(|list| list.iter().any(|entry| entry.get("severity").is_some()));
            if holds_findings {
                return Some(format!("`findings` is empty, and `{name}` is not"));
            }
            (is_fault || NOT_CLEAN.is_match(&as_text(value))).then(|| format!("it says `{name}`: {value}"))
        })
    }

    /// The first of these fields that says anything.
    fn text(&self, names: &[&str]) -> String {
        let mut texts = names.iter().filter_map(|name| self.0.get(*name)).map(as_text);
        texts.find(|text| !text.trim().is_empty()).unwrap_or_default()
    }

    /// Reads `12`, `12.0`, `"L12"`, `"12-14"` and `[12, 14]` alike.
    fn number(&self, names: &[&str]) -> Option<u32> {
        let written = self.text(names);
        let digits = written
            .trim_start_matches(|c: char| !c.is_ascii_digit() && c != '-')
            .split(|c: char| !c.is_ascii_digit())
            .next()?;
        digits.parse().ok().filter(|&number| number > 0)
    }

    /// A word that we do not know is taken for Medium, so that the finding is verified and graded rather than lost.
    fn severity(&self) -> Severity {
        let word = self.text(&["severity", "priority", "level"]).to_lowercase();
        match word.trim() {
            "info" | "informational" | "note" | "suggestion" | "trivial" | "style" | "p3" => Severity::Low,
            "p0" | "fatal" => Severity::Critical,
            "p1" | "severe" | "serious" => Severity::High,
            _ => {
                let named = word.split(|c: char| !c.is_alphabetic()).find_map(|word| word.parse().ok());
                named.or_else(|| text::mistyped(&word, ["critical", "high"])?.parse().ok()).unwrap_or(Severity::Medium)
            }
        }
    }
}

/// A finding's comment, when only its issue and its fix are given.
fn joined(issue: &str, fix: &str) -> String {
    match issue.ends_with(['.', '!', '?', '。']) {
        _ if issue.contains(fix) => issue.into(),
        true => format!("{issue} {fix}"),
        false => format!("{issue}\n\n{fix}"),
    }
}

/// The entries of a list, however it is nested.
fn flattened(value: Value) -> Vec<Value> {
    match value {
        Value::Array(entries) => entries.into_iter().flat_map(flattened).collect(),
        entry => vec![entry],
    }
}

/// The parts of a list or an object each get a line.
fn as_text(value: &Value) -> String {
    let lines = |parts: &mut dyn Iterator<Item = &Value>| {
        parts.map(as_text).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
    };
    match value {
        Value::Null | Value::Bool(_) => String::new(),
        Value::String(text) => text.clone(),
        Value::Number(number) => number.to_string(),
        Value::Array(parts) => lines(&mut parts.iter()),
        Value::Object(parts) => lines(&mut parts.values()),
    }
}

/// A model's text, bounded, and without a secret that it may have pieced together.
pub fn tidy(text: &str, limit: usize) -> String {
    text::shorten(&secrets::mask(text.trim()), limit).into()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(answer: Value) -> Result<Vec<Candidate>, serde_json::Error> {
        let claims: Claims = serde_json::from_value(answer)?;
        Ok(claims.findings.into_iter().map(|claim| claim.into_candidate("errors")).collect())
    }

    #[test]
    fn an_odd_field_loses_no_finding() {
        let table = [
            (json!({"line": 12.0, "severity": "info", "labels": "perf"}), Some(12), Severity::Low),
            (json!({"line": "L12-14", "severity": "High (data loss)", "fix": ["a", "b"]}), Some(12), Severity::High),
            (json!({"line": [12, 14], "severity": 3, "id": null, "side": 1}), Some(12), Severity::Medium),
            (json!({"line": 12, "priority": "P1"}), Some(12), Severity::High),
            (json!({"line": 12, "severity": "critcal"}), Some(12), Severity::Critical),
            (json!({"line": -1, "suggestion": {"text": 1}}), None, Severity::Medium),
        ];
        for (mut odd, line, severity) in table {
            (odd["Path"], odd["message"]) = (json!("a.rs"), json!("It is lost."));
            let found = read(json!({"findings": [null, odd, {"issue": "Another."}]})).unwrap();
            assert_eq!(found.len(), 2);
            assert_eq!(
                (&*found[0].file, &*found[0].comment, found[0].line, found[0].severity),
                ("a.rs", "It is lost.", line, severity)
            );
        }
    }

    #[test]
    fn a_finding_out_of_place_is_read_or_the_answer_is_refused() {
        let table = [
            (r#"{"findings": [A]}, A]}"#, Some(2)),
            ("{\"findings\": []}\nA", Some(1)),
            (r#"{"findings": [A]} {"findings": A}"#, Some(2)),
            (r#"{"findings": A} {"findings": [A]}"#, Some(2)),
            (r#"{"findings": [[A, A]]}"#, Some(2)),
            (r#"[A, {"file": "a.rs", "severity": "critical", "problem": "It is lost."}]"#, Some(2)),
            (r#"{"findings": [], "summary": "I could not find any issue."}"#, Some(0)),
            (r#"{"findings": [A], "findings": []}"#, None),
            (r#"[{"issue": "One.", "line": 1, "issue": "Two: a.", "line": 2}]"#, None),
            (r#"{"findings": [], "issues": [A]}"#, None),
            (r#"{"findings": [], "summary": "I cannot review this code."}"#, None),
            (r#"{"findings": []} {"findings": [], "error": true}"#, None),
        ];
        for (text, expected) in table {
            let text = text.replace('A', r#"{"file": "a.rs", "severity": "high", "issue": "It fails."}"#);
            let claims = crate::task::answer::read::<Claims>(&text);
            assert_eq!(claims.ok().map(|claims| claims.findings.len()), expected, "{text}");
        }
    }

    #[test]
    fn a_comment_says_the_fix_once() {
        let table = [
            ("It fails.", "Wait.", "It fails. Wait."),
            ("It fails. Wait.", "Wait.", "It fails. Wait."),
            ("It fails", "wait", "It fails\n\nwait"),
        ];
        for (issue, fix, comment) in table {
            assert_eq!(read(json!({"findings": [{"issue": issue, "fix": fix}]})).unwrap()[0].comment, comment);
        }
    }

    #[test]
    fn an_excuse_is_no_empty_review() {
        let answers = [
            json!({"findings": [], "error": "No code came."}),
            json!({"findings": [], "status": "Failed"}),
            json!({"findings": [{}]}),
            json!({"findings": null}),
        ];
        assert!(answers.into_iter().all(|answer| read(answer).is_err()));
        assert_eq!(read(json!({"findings": [], "error": null})).unwrap(), []);
    }
}
