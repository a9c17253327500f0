//! Shows the verifier what the team dismissed before.
//!
//! That happens in a task of its own, after the verdicts. So a precedent can sway no verdict and no severity, and all
//! that can come of it is advice.

use super::matcher::{self, Remark};
use crate::code::source::Code;
use crate::domain::candidate::{Candidate, Verdict};
use crate::domain::severity::Severity;
use crate::review::history::Precedent;
use crate::review::plan::Plan;
use crate::review::read::claim::tidy;
use crate::task::{ItemIds, prompts};

/// Added for a dismissal under the same rule.
const SAME_RULE: f64 = 0.04;
/// A run's findings share room for this many precedents, and yet each gets the least.
const SHARED_ROOM: usize = 12;
const LEAST_A_FINDING: usize = 3;
const MAX_TEXT_CHARS: usize = 1_000;
const HUNK_LINES: usize = 12;

/// The precedents that a model may see, prepared for comparing.
pub struct Precedents<'a>(Vec<(&'a Precedent, [Remark; 2])>);

/// A Critical finding is never demoted, nor what no model found, nor a breach of a rule that the team committed.
pub fn may_demote(plan: &Plan, finding: &Candidate) -> bool {
    finding.severity < Severity::Critical
        && finding.verdict != Verdict::BuiltIn
        && plan.rules.get(&finding.id).is_none_or(|rule| !rule.binding)
}

impl<'a> Precedents<'a> {
    pub fn new(all: &'a [Precedent], code: &Code) -> Self {
        let admitted = all.iter().filter(|precedent| code.door().admits(&precedent.path));
        Self(admitted.map(|each| (each, [&each.comment, &each.reason].map(|text| anywhere(text)))).collect())
    }

    /// The likeliest few, however unlike. A remark can come back with none of its words, so words only rank, and the
    /// verifier decides. `findings` is how many are weighed in this run.
    pub fn like(&self, finding: &Candidate, findings: usize) -> Vec<&'a Precedent> {
        let (remark, rule) = (anywhere(&finding.comment), format!("`{}`", finding.id));
        let score = |(precedent, said): &(&'a Precedent, [Remark; 2])| {
            let likeness = said.iter().map(|theirs| matcher::likeness(theirs, &remark)).fold(0.0, f64::max);
            (likeness + if precedent.comment.contains(&rule) { SAME_RULE } else { 0.0 }, *precedent)
        };
        let mut scored: Vec<_> = self.0.iter().map(score).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        let room = (SHARED_ROOM / findings.max(1)).max(LEAST_A_FINDING);
        scored.into_iter().take(room).map(|(_, precedent)| precedent).collect()
    }
}

/// What follows the findings in the prompt. `alike` holds each finding's precedents.
pub fn prompt(code: &Code, alike: &[&[&Precedent]], ids: &ItemIds) -> String {
    let mut blocks = String::new();
    for (position, precedents) in alike.iter().enumerate() {
        let finding = ids.at(position);
        for (Precedent { path, hunk, comment, reason, .. }, number) in precedents.iter().zip(1..) {
            let then = code.head.hunk_end(path, hunk, HUNK_LINES, MAX_TEXT_CHARS / 4);
            let [comment, reason] = [comment, reason].map(|text| tidy(text, MAX_TEXT_CHARS));
            let text = format!(
                "for: {finding}\nin: {path}\nthe code then:\n{then}\nwe said: {comment}\na maintainer answered: {reason}"
            );
            blocks += &prompts::block("precedent", Some(&format!("P{number}")), &text);
        }
    }
    format!("\n{}\n", prompts::fill("precedents", &[("precedents", &blocks)]))
}

/// The one whose id opens the evidence, or else the likeliest.
pub fn cited<'a>(evidence: &str, alike: &[&'a Precedent]) -> Option<&'a Precedent> {
    let id = evidence.split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty());
    let index = id.and_then(|id| id.strip_prefix('P')?.parse::<usize>().ok()?.checked_sub(1));
    index.and_then(|index| alike.get(index)).or(alike.first()).copied()
}

/// A remark comes back in another file, so places do not count.
fn anywhere(text: &str) -> Remark {
    Remark::new(text, None, None)
}
