//! The result of a run. Serialised, it is `findings.json`; every report is rendered from it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::coverage::Coverage;
use super::finding::Finding;
use super::severity::Severity;
use super::usage::Usage;

pub const SCHEMA_VERSION: u32 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Review {
    pub schema_version: u32,
    pub status: Status,
    /// Why the status is not `complete`.
    pub reason: Option<String>,
    pub subject: Subject,
    /// A few sentences on the change and its findings, if the summary step ran.
    pub summary: Option<String>,
    /// What the change does, part by part, from the same step.
    #[serde(default)]
    pub walkthrough: Vec<String>,
    /// Most severe first, then in agent order.
    pub findings: Vec<Finding>,
    pub coverage: Coverage,
    pub model: Option<String>,
    /// What this run spent.
    pub usage: Usage,
    /// US dollars over all runs on the pull request, this one included. Null without one, or without a price.
    #[serde(default)]
    pub pull_request_cost: Option<f64>,
    /// What this run was expected to spend.
    pub estimate: Option<Usage>,
    /// The agents, then the later steps such as `verify`.
    pub agents: Vec<AgentRun>,
    /// The rules that findings name, by id.
    pub rules: BTreeMap<String, RuleNote>,
    /// The repository's rule and instruction files that were used.
    pub rule_files: Vec<String>,
    /// Sentences that the reader should see, such as a broken rule file or a fallback that was taken.
    pub notes: Vec<String>,
    /// The review on GitHub, once posted.
    pub url: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Complete,
    /// No model was configured, so only built-in checks ran.
    Limited,
    Skipped,
    Partial,
    Failed,
    OverBudget,
}

/// What was reviewed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Subject {
    pub mode: Mode,
    /// `owner/name`.
    pub repo: Option<String>,
    pub pr_number: Option<u64>,
    /// The repository's web address, for links to lines.
    pub repo_url: Option<String>,
    pub branch: Option<String>,
    pub base_sha: Option<String>,
    pub head_sha: Option<String>,
    pub title: String,
    pub description: String,
    /// Commit subjects, oldest first.
    pub commits: Vec<String>,
    /// The day of the run, as `YYYY-MM-DD`.
    pub date: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    #[default]
    Pr,
    Local,
    Diff,
    Audit,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct AgentRun {
    pub name: String,
    pub state: AgentState,
    /// Why it failed.
    pub reason: Option<String>,
    pub usage: Usage,
    pub tool_calls: usize,
    pub answer_bytes: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum AgentState {
    Finished,
    Failed,
    /// None of its rules reaches a changed file.
    NotApplicable,
    /// Triage, `depth` or an earlier review made it unnecessary.
    NotNeeded,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct RuleNote {
    pub title: String,
    pub severity: Severity,
    pub guidance: String,
}

impl Review {
    /// A run that reviewed nothing.
    pub fn without_findings(subject: Subject, status: Status, reason: impl Into<String>) -> Self {
        Self {
            schema_version: SCHEMA_VERSION,
            status,
            reason: Some(reason.into()),
            subject,
            summary: None,
            walkthrough: Vec::new(),
            findings: Vec::new(),
            coverage: Coverage::default(),
            model: None,
            usage: Usage::default(),
            pull_request_cost: None,
            estimate: None,
            agents: Vec::new(),
            rules: BTreeMap::new(),
            rule_files: Vec::new(),
            notes: Vec::new(),
            url: None,
        }
    }

    pub fn open(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.open)
    }

    /// Whether a finding is open at or above the bar that `fail-on` sets.
    pub fn fails(&self, fail_on: Option<Severity>) -> bool {
        fail_on.is_some_and(|bar| self.open().any(|finding| finding.severity >= bar))
    }

    /// The only condition under which any output may say "No issues found".
    pub fn is_clean(&self) -> bool {
        self.status == Status::Complete && self.open().next().is_none() && self.coverage.gaps().next().is_none()
    }
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Complete => "complete",
            Self::Limited => "limited",
            Self::Skipped => "skipped",
            Self::Partial => "partial",
            Self::Failed => "failed",
            Self::OverBudget => "over-budget",
        }
    }

    /// Whether every planned task finished, so that a finding's absence means something.
    pub fn is_finished(self) -> bool {
        matches!(self, Self::Complete | Self::Limited)
    }
}
