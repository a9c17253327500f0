//! Something that an agent or a check found, before it is decided what becomes of it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::diff::Side;
use super::severity::Severity;
use super::text;

/// The agent in whose name linters' results are reported.
pub const LINT_AGENT: &str = "lint";

/// `Finding` explains the fields.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Candidate {
    pub id: String,
    pub agent: String,
    pub file: String,
    pub line: Option<u32>,
    pub side: Side,
    pub severity: Severity,
    pub issue: String,
    pub comment: String,
    pub fix: String,
    pub quote: String,
    pub labels: Vec<String>,
    pub suggestion: Option<Suggestion>,
    pub verdict: Verdict,
    pub evidence: String,
    pub precedent: Option<String>,
    pub fingerprint: String,
    pub linters: BTreeSet<String>,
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
    /// Found by a built-in check or a linter, with no model.
    BuiltIn,
}

impl Candidate {
    /// An unverified one about a whole file, for the caller to fill in.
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
            precedent: None,
            fingerprint: String::new(),
            linters: BTreeSet::new(),
        }
    }

    pub fn is_from_linter(&self) -> bool {
        self.verdict == Verdict::BuiltIn && self.agent == LINT_AGENT
    }

    pub fn place(&self) -> String {
        place(&self.file, self.line)
    }

    /// As later steps read it. Its severity is left out, so that they grade it afresh.
    pub fn describe(&self) -> String {
        let removed = if self.side == Side::Left { " (a removed line)" } else { "" };
        let comment = text::shorten(&self.comment, 1_500);
        let issue = if comment.starts_with(&self.issue) { String::new() } else { format!("issue: {}\n", self.issue) };
        format!("at: {}{removed}\nrule: {}\n{issue}comment: {comment}", self.place(), self.id)
    }
}

/// `path:line`, or the path alone.
pub fn place(file: &str, line: Option<u32>) -> String {
    line.map_or_else(|| file.into(), |line| format!("{file}:{line}"))
}
