//! One thing found and what became of it, as `findings.json` records it and reports show it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::candidate::{self, Candidate, Suggestion, Verdict};
use super::diff::Side;
use super::fate::{Fate, Placement, Settled, Why};
use super::severity::Severity;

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
    /// The dismissal on another pull request that made it advice, if one did.
    #[serde(default)]
    pub precedent: Option<String>,
    pub outcome: Outcome,
    /// Why it has that outcome, where that is not plain.
    pub reason: Option<String>,
    /// Whether it still stands against the head. Only open findings count for `fail-on` and SARIF.
    pub open: bool,
    /// Identifies it across pushes, whatever its line number or wording.
    pub fingerprint: String,
    /// The comment in which it was said before, if any.
    pub url: Option<String>,
    /// Digests that stand for the linters that reported it. Only their silence closes it.
    #[serde(skip)]
    pub linters: BTreeSet<String>,
    /// Whether a person chose not to post it.
    #[serde(skip)]
    pub skipped: bool,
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
    pub fn of(settled: &Settled, placement: &Placement) -> Self {
        let because = |reason: &str| Some(reason.to_owned());
        let (outcome, reason) = match (&settled.fate, placement) {
            (Fate::New, Placement::Inline) => (Outcome::Posted, None),
            (Fate::New, Placement::Body(reason)) => (Outcome::Listed, reason.and_then(because)),
            (Fate::New, Placement::Refused) => (Outcome::Listed, because("a comment there was refused")),
            (Fate::New, Placement::Reports(reason)) => (Outcome::Reported, reason.and_then(because)),
            (Fate::New, Placement::Skipped) => (Outcome::Reported, because("it was skipped")),
            (Fate::New, Placement::SaidMeanwhile(_)) => {
                (Outcome::Duplicate, because("a comment made during the review says it"))
            }
            (Fate::Carried(remark), _) => (Outcome::Carried, remark.clone()),
            (Fate::SaidBefore, _) => (Outcome::Duplicate, because("an earlier comment says it")),
            (Fate::Twin(place), _) => {
                (Outcome::Duplicate, Some(format!("the same defect as the finding at `{place}`")))
            }
            (Fate::Dropped(why), _) => (Outcome::Dropped, Some(why.to_string())),
        };
        let url = match placement {
            Placement::SaidMeanwhile(url) => Some(url.clone()),
            _ => settled.url.clone(),
        };
        let skipped = *placement == Placement::Skipped;
        Self { outcome, reason, open: settled.open, url, skipped, ..settled.candidate.clone().into() }
    }

    /// `path:line`, or the path alone.
    pub fn place(&self) -> String {
        candidate::place(&self.file, self.line)
    }

    /// What the comment says beyond the issue and the fix, of which it is often made.
    pub fn further_comment(&self) -> &str {
        let rest = self.comment.strip_prefix(&self.issue).unwrap_or(&self.comment).trim_start();
        rest.strip_prefix(&self.fix).unwrap_or(rest).trim_start()
    }

    /// A true defect that is too slight for a comment of its own. A review lists these, folded.
    pub fn is_minor(&self) -> bool {
        self.verdict == Verdict::Confirmed
            && self.severity == Severity::Low
            && matches!(self.outcome, Outcome::Listed | Outcome::Carried)
            && self.url.is_none()
    }

    pub fn is_dismissed(&self) -> bool {
        self.outcome == Outcome::Dropped && self.reason == Some(Why::Dismissed.to_string())
    }

    /// Advice that is still worth showing.
    pub fn is_advice(&self) -> bool {
        self.verdict == Verdict::Advice && !matches!(self.outcome, Outcome::Dropped | Outcome::Duplicate)
    }

    /// What was found, without what became of it.
    pub fn candidate(&self) -> Candidate {
        let this = self.clone();
        Candidate {
            id: this.id,
            agent: this.agent,
            file: this.file,
            line: this.line,
            side: this.side,
            severity: this.severity,
            issue: this.issue,
            comment: this.comment,
            fix: this.fix,
            quote: this.quote,
            labels: this.labels,
            suggestion: this.suggestion,
            verdict: this.verdict,
            evidence: this.evidence,
            precedent: this.precedent,
            fingerprint: this.fingerprint,
            linters: this.linters,
        }
    }
}

impl From<Candidate> for Finding {
    /// An open finding that is only reported.
    fn from(candidate: Candidate) -> Self {
        Self {
            id: candidate.id,
            agent: candidate.agent,
            file: candidate.file,
            line: candidate.line,
            side: candidate.side,
            severity: candidate.severity,
            issue: candidate.issue,
            comment: candidate.comment,
            fix: candidate.fix,
            quote: candidate.quote,
            labels: candidate.labels,
            suggestion: candidate.suggestion,
            verdict: candidate.verdict,
            evidence: candidate.evidence,
            precedent: candidate.precedent,
            fingerprint: candidate.fingerprint,
            linters: candidate.linters,
            outcome: Outcome::Reported,
            reason: None,
            open: true,
            url: None,
            skipped: false,
        }
    }
}
