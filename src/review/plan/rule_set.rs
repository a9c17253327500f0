//! What later stages need to know of the rules in force.

use std::collections::{BTreeMap, BTreeSet};

use crate::domain::review::RuleNote;
use crate::domain::text;
use crate::review::history::History;
use crate::rules::{RuleSet, checks};

const MAX_PROBLEMS_NAMED: usize = 20;
/// An instruction file can run to many pages, which neither the verifier nor SARIF needs.
const MAX_GUIDANCE_CHARS: usize = 12_000;

/// By id.
pub type PlannedRules = BTreeMap<String, PlannedRule>;

#[derive(Debug, Clone)]
pub struct PlannedRule {
    pub note: RuleNote,
    pub fixed_severity: bool,
    /// A breach is never mere advice.
    pub binding: bool,
}

pub fn of_rules(rules: &RuleSet) -> PlannedRules {
    let planned = rules.rules().iter().map(|rule| {
        let guidance = text::shorten(&rule.guidance, MAX_GUIDANCE_CHARS).into();
        let note = RuleNote { title: rule.title.clone(), severity: rule.severity, guidance };
        (rule.id.clone(), PlannedRule { note, fixed_severity: rule.fixed_severity, binding: rule.binding })
    });
    planned.collect()
}

pub(super) fn of_checks() -> impl Iterator<Item = (String, PlannedRule)> {
    checks::list().into_iter().map(|checks::Description { id, title, severity, guidance, .. }| {
        (id, PlannedRule { note: RuleNote { title, severity, guidance }, fixed_severity: true, binding: true })
    })
}

/// Notes on what is wrong with the repository's rules.
pub(super) fn problems(rules: &RuleSet) -> Vec<String> {
    // Errors come first, so that no number of warnings hides one.
    let mut problems = Vec::from_iter(rules.problems());
    problems.sort_by_key(|problem| !problem.is_error);
    let mut notes: Vec<_> =
        problems.iter().take(MAX_PROBLEMS_NAMED).map(|problem| format!("Rules: {problem}")).collect();
    if problems.len() > MAX_PROBLEMS_NAMED {
        notes.push(format!("Rules: {} in all; run `reviewer rules lint`.", text::count(problems.len(), "problem")));
    }
    notes
}

/// The ids that settings switch off: of the rules, and of earlier findings, to which a model may have given any id.
pub(super) fn switched_off(rules: &RuleSet, history: &History) -> BTreeSet<String> {
    let earlier = history.memory.iter().flat_map(|memory| &memory.findings).map(|tracked| &tracked.finding.id);
    earlier.filter(|id| rules.switches_off(id)).chain(rules.switched_off()).map(|id| id.to_lowercase()).collect()
}
