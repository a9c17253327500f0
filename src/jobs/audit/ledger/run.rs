//! One audit and its issues.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::domain::severity::Severity;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct AuditRun {
    /// The name of its folder.
    pub slug: String,
    pub branch: String,
    /// The full id of the audited commit.
    pub commit: String,
    /// What it was compared with, or `full`.
    pub base: String,
    /// `default` or `pr-only`. Other tools write further words.
    pub mode: String,
    /// ISO 8601.
    pub created_at: String,
    pub finalized: bool,
    pub groups: usize,
    /// Every rule that was applied, whether or not it found anything.
    pub rules: Vec<String>,
    /// What each rule said and reached at the time, by id. Other tools record none.
    pub digests: BTreeMap<String, String>,
    pub issues: Vec<Issue>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Issue {
    /// `<slug>-<number>`, given when the run is written.
    pub id: String,
    /// Empty in the oldest stores.
    pub rule: String,
    pub is_error: bool,
    /// Set if it is neither High nor Medium, which are all that a header can say.
    #[serde(skip)]
    pub other_severity: Option<Severity>,
    pub file: String,
    pub line: Option<u32>,
    pub column: Option<u32>,
    pub text: String,
    pub status: Status,
    /// Identifies it in later commits, whatever its line number. Other tools record none.
    pub fingerprint: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[default]
    Unresolved,
    Ignored,
    Resolved,
}

impl AuditRun {
    /// Sorts the issues, drops exact repeats, and numbers the rest from 1.
    pub(super) fn number_issues(&mut self) {
        let key =
            |it: &Issue| (it.file.clone(), it.line, it.column, Reverse(it.is_error), it.rule.clone(), it.text.clone());
        self.issues.sort_by_cached_key(key);
        self.issues.dedup_by_key(|issue| key(issue));
        for (number, issue) in (1..).zip(&mut self.issues) {
            issue.id = format!("{}-{number}", self.slug);
        }
    }
}

impl Issue {
    /// `file:line:column`, as far as those are known.
    pub fn place(&self) -> String {
        format!("{}{}", self.file, self.position())
    }

    pub fn of_severity(severity: Severity) -> Self {
        let plain = Self { is_error: severity >= Severity::High, ..Self::default() };
        Self { other_severity: (plain.severity() != severity).then_some(severity), ..plain }
    }

    pub fn severity(&self) -> Severity {
        self.other_severity.unwrap_or(if self.is_error { Severity::High } else { Severity::Medium })
    }

    /// The word that starts its header in `REVIEW.md`.
    pub(super) fn level(&self) -> &'static str {
        if self.is_error { "ERROR" } else { "WARN" }
    }

    pub(super) fn position(&self) -> String {
        [self.line, self.column].into_iter().map_while(|number| Some(format!(":{}", number?))).collect()
    }
}

impl Status {
    pub(super) fn parse(word: &str) -> Option<Self> {
        let all = [Self::Unresolved, Self::Ignored, Self::Resolved];
        all.into_iter().find(|status| status.to_string().eq_ignore_ascii_case(word))
    }
}

impl fmt::Display for Status {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Unresolved => "unresolved",
            Self::Ignored => "ignored",
            Self::Resolved => "resolved",
        })
    }
}
