//! The kinds of task, and what each is given.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde_json::Value;

use super::prompts;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    /// An agent reads a change.
    Review,
    /// One rule is held against a group of files.
    Group,
    /// One plain prompt reads a change: the baseline of `reviewer eval`.
    Plain,
    Triage,
    /// Grades a review against known defects, for `reviewer eval`.
    Judge,
    Merge,
    Verify,
    Summary,
    Check,
    Reply,
    /// Answers a writer's question about a change.
    Ask,
    /// Proposes rules from past reviews.
    Learn,
    Fix,
}

struct Texts {
    instructions: String,
    schema: Value,
}

impl Step {
    const ALL: [Self; 13] = [
        Self::Review,
        Self::Group,
        Self::Plain,
        Self::Triage,
        Self::Judge,
        Self::Merge,
        Self::Verify,
        Self::Summary,
        Self::Check,
        Self::Reply,
        Self::Ask,
        Self::Learn,
        Self::Fix,
    ];

    /// Also the name of its prompt file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Review => "review",
            Self::Group => "group",
            Self::Plain => "plain",
            Self::Triage => "triage",
            Self::Judge => "judge",
            Self::Merge => "merge",
            Self::Verify => "verify",
            Self::Summary => "summary",
            Self::Check => "check",
            Self::Reply => "reply",
            Self::Ask => "ask",
            Self::Learn => "learn",
            Self::Fix => "fix",
        }
    }

    pub fn instructions(self) -> &'static str {
        &self.texts().instructions
    }

    pub(super) fn schema(self) -> &'static Value {
        &self.texts().schema
    }

    /// Work on text alone, which needs no tools and suits a cheaper model.
    pub(super) fn is_clerical(self) -> bool {
        matches!(self, Self::Triage | Self::Merge | Self::Summary)
    }

    /// The output limit, reasoning included.
    pub(super) fn max_output(self) -> u64 {
        if self.is_clerical() { 16_000 } else { 32_000 }
    }

    fn texts(self) -> &'static Texts {
        static TEXTS: LazyLock<BTreeMap<Step, Texts>> =
            LazyLock::new(|| Step::ALL.map(|step| (step, step.load())).into());
        &TEXTS[&self]
    }

    fn load(self) -> Texts {
        let answer = if matches!(self, Self::Review | Self::Group | Self::Plain) { "findings" } else { self.name() };
        let schema = prompts::find(&format!("schemas/{answer}.json")).and_then(|text| serde_json::from_str(text).ok());
        Texts { instructions: prompts::fill(self.name(), &[]), schema: schema.expect("each step has a schema") }
    }
}
