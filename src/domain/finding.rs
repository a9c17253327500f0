//! One thing found, and what became of it.

use serde::{Deserialize, Serialize};

use super::diff::Side;
use super::severity::Severity;

/// The reason of a finding that a person chose not to post.
pub const SKIPPED: &str = "it was skipped";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Finding {
    /// The rule's id.
    pub id: String,
    pub agent: String,
    pub file: String,
    /// Null if the finding is about the whole file.
    pub line: Option<u32>,
    pub side: Side,
    pub severity: Severity,
    /// The defect in one sentence.
    pub issue: String,
    /// What the author reads.
    pub comment: String,
    /// The remedy in one sentence; may be empty.
    pub fix: String,
    /// The source line; may be empty.
    pub quote: String,
    /// Labels that a rule asked for.
    pub labels: Vec<String>,
    pub suggestion: Option<Suggestion>,
    pub verdict: Verdict,
    /// The verifier's reasoning; may be empty.
    pub evidence: String,
    pub outcome: Outcome,
    /// Why it has that outcome, where that is not plain.
    pub reason: Option<String>,
    /// Whether it still stands against the head. Only open findings count for `fail-on` and SARIF.
    pub open: bool,
    /// Identifies it across pushes, whatever its line number or wording.
    pub fingerprint: String,
    /// The comment in which it was said before, if any.
    pub url: Option<String>,
}

/// Replacement text for the lines from the finding's own to `end_line`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Suggestion {
    pub end_line: u32,
    pub text: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// The verifier was off, or gave no verdict.
    #[default]
    Unverified,
    Confirmed,
    /// True, but with no trigger and consequence.
    Advice,
    Rejected,
    /// Found by a built-in check, with no model.
    BuiltIn,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// A comment in this run's review.
    Posted,
    /// In the review's body.
    Listed,
    /// In reports only.
    #[default]
    Reported,
    /// Said by an earlier comment or by another finding.
    Duplicate,
    /// From an earlier run, and not closed since.
    Carried,
    Dropped,
}

impl Finding {
    /// An open, unverified finding about a whole file, for the caller to fill in.
    pub fn new(id: &str, agent: &str, file: &str, severity: Severity) -> Self {
        Self {
            id: id.into(),
            agent: agent.into(),
            file: file.into(),
            line: None,
            side: Side::Right,
            severity,
            issue: String::new(),
            comment: String::new(),
            fix: String::new(),
            quote: String::new(),
            labels: Vec::new(),
            suggestion: None,
            verdict: Verdict::Unverified,
            evidence: String::new(),
            outcome: Outcome::Reported,
            reason: None,
            open: true,
            fingerprint: String::new(),
            url: None,
        }
    }

    /// `path:line`, or the path alone.
    pub fn place(&self) -> String {
        self.line.map_or_else(|| self.file.clone(), |line| format!("{}:{line}", self.file))
    }

    /// Advice that is still worth showing.
    pub fn is_advice(&self) -> bool {
        self.verdict == Verdict::Advice && !matches!(self.outcome, Outcome::Dropped | Outcome::Duplicate)
    }

    pub fn is_to_be_sent(&self) -> bool {
        matches!(self.outcome, Outcome::Posted | Outcome::Listed)
    }

    pub fn is_skipped(&self) -> bool {
        self.reason.as_deref() == Some(SKIPPED)
    }

    pub fn set(&mut self, outcome: Outcome, reason: impl Into<String>) {
        self.outcome = outcome;
        self.reason = Some(reason.into());
    }

    /// Takes the finding out of play. It stays in `findings.json` with its reason.
    pub fn close(&mut self, outcome: Outcome, reason: impl Into<String>) {
        self.set(outcome, reason);
        self.open = false;
    }
}
