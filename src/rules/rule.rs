//! One rule, whichever format it was written in.

use std::sync::Arc;

use serde::Serialize;

use super::agents::HOUSE_AGENT;
use super::examples::Example;
use super::globs::RuleScope;
use super::grep::Grep;
use super::toolchain::Version;
use crate::domain::severity::Severity;
use crate::domain::text;

/// A rule as one agent holds it. A file that names several agents gives one of these to each, under the same id.
#[derive(Debug, Clone, Serialize)]
pub struct Rule {
    pub id: String,
    pub agent: String,
    /// A built-in pack's name, or `repository`, `mdl` or `instructions`.
    pub pack: String,
    pub origin: Origin,
    pub title: String,
    pub severity: Severity,
    /// The only part of a rule's text that goes into prompts.
    pub guidance: String,
    /// Whether findings take this severity whatever the model says.
    pub fixed_severity: bool,
    /// Whether the team or its framework demands it, so that a breach is never mere advice.
    pub binding: bool,
    /// The repository's file that holds it.
    pub source: Option<String>,
    pub examples: Vec<Example>,
    pub priority: i64,
    pub tags: Vec<String>,
    /// Whether it judges a change as a whole rather than file by file (`unit: pr`).
    pub spans_change: bool,
    /// What it wants to see beside the files (`context`), such as `diff` or `pr`.
    pub context: Vec<String>,
    /// Where it starts in its file.
    pub line: u32,
    #[serde(skip)]
    pub(super) scope: RuleScope,
    #[serde(skip)]
    pub(super) grep: Option<Arc<Grep>>,
    #[serde(skip)]
    pub(super) min_rust: Option<Version>,
}

/// The rule systems, in prompt order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Pack,
    Markdown,
    Mdl,
    Instructions,
}

impl Rule {
    /// The rule's globs, from the root. Exclusions start with `!`. Empty if it reaches all files.
    pub fn globs(&self) -> Vec<String> {
        let RuleScope { folder, files, skip } = &self.scope;
        let mut globs = match files {
            Some(files) => files.patterns(),
            None if folder.is_empty() => Vec::new(),
            None => vec![format!("{folder}**")],
        };
        globs.extend(skip.iter().flat_map(|skip| skip.patterns()).map(|pattern| format!("!{pattern}")));
        globs
    }

    /// Changes when what the rule says or reaches does.
    pub fn digest(&self) -> String {
        let Self { id, agent, title, guidance, severity, fixed_severity, binding, spans_change, .. } = self;
        let switches = format!("{severity} {fixed_severity} {binding} {spans_change}");
        let grep = self.grep.as_deref().map_or("", Grep::as_str);
        let (globs, context) = (self.globs().join("\n"), self.context.join("\n"));
        text::digest([id, agent, title, guidance, &switches, grep, &globs, &context])
    }

    /// A rule with the defaults of its system, for the loader to fill in.
    pub(super) fn new(origin: Origin, id: &str, guidance: &str) -> Self {
        // Ids are single words in comments and in the ledger.
        let id = id.split(|c: char| c.is_whitespace() || c == '`').filter(|word| !word.is_empty());
        let id = id.collect::<Vec<_>>().join("-");
        Self {
            title: id.clone(),
            id,
            agent: HOUSE_AGENT.into(),
            pack: origin.pack().unwrap_or_default().into(),
            origin,
            severity: Severity::Medium,
            guidance: guidance.trim().into(),
            fixed_severity: origin == Origin::Mdl,
            binding: origin != Origin::Pack,
            source: None,
            examples: Vec::new(),
            priority: 0,
            tags: Vec::new(),
            spans_change: false,
            context: Vec::new(),
            line: 1,
            scope: RuleScope::default(),
            grep: None,
            min_rust: None,
        }
    }
}

impl Origin {
    /// The name under which settings treat a whole rule system as a pack.
    pub(super) fn pack(self) -> Option<&'static str> {
        match self {
            Self::Pack => None,
            Self::Markdown => Some("repository"),
            Self::Mdl => Some("mdl"),
            Self::Instructions => Some("instructions"),
        }
    }
}
