//! A reviewing agent's answer, before anything in it is believed. No field's flaw loses its finding, or any other.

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
}

impl TryFrom<Map<String, Value>> for Claims {
    type Error = String;

    fn try_from(mut answer: Map<String, Value>) -> Result<Self, String> {
        let entries = match answer.remove("findings") {
            Some(Value::Array(entries)) => entries,
            Some(entry @ Value::Object(_)) => vec![entry],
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
        let (written, excuse) = (entries.len(), rest.text(&["error", "refusal"]));
        let findings: Vec<Claim> =
            entries.into_iter().map(Claim::of).filter(|claim| !claim.text(&TEXT_FIELDS).is_empty()).collect();
        match findings.is_empty() {
            true if written > 0 => Err("no finding has any text".into()),
            true if !excuse.is_empty() => Err(format!("it says: {excuse}")),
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
        let (issue, fix) = (self.text(&TEXT_FIELDS), self.text(&["fix"]));
        let mut comment = self.text(&["comment", "message", "description", "body"]);
        if comment.is_empty() {
            comment = if fix == issue { fix.clone() } else { format!("{} {}", issue.trim(), fix.trim()) };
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
        let word = self.text(&["severity"]).to_lowercase();
        match word.trim() {
            "info" | "informational" | "note" | "suggestion" | "trivial" | "style" => Severity::Low,
            _ => {
                word.split(|c: char| !c.is_alphabetic()).find_map(|word| word.parse().ok()).unwrap_or(Severity::Medium)
            }
        }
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
