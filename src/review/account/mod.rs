//! Draws up the result: what was reviewed, by whom, at what cost, and so with what status.

mod agents;
mod coverage;
mod judged;
mod spending;
mod status;
pub mod summarize;

use std::cmp::Reverse;

pub use self::judged::Judged;
use super::judge::Settlement;
use super::plan::{Estimate, Plan};
use super::read::Read;
use crate::domain::fate::Settled;
use crate::domain::review::{Review, SCHEMA_VERSION};
use crate::task::Runner;

pub fn draw_up(
    plan: &Plan,
    runner: &Runner,
    estimate: &Estimate,
    reads: &[Read],
    settlement: Settlement,
    written: summarize::Written,
) -> Judged {
    let (assignment, records) = (&plan.assignment, runner.records());
    let Settlement { mut findings, follow_up, notes } = settlement;
    findings.sort_by_cached_key(|Settled { candidate, open, .. }| {
        let agent = assignment.agents.iter().position(|(name, _)| *name == candidate.agent);
        (Reverse(candidate.severity), agent, candidate.file.clone(), candidate.line, !open)
    });
    let coverage = coverage::add_up(plan, reads);
    let (status, reason) = status::of(plan, reads, &records, &coverage);
    let ids = findings.iter().map(|finding| &finding.candidate.id);
    let fallbacks = agents::notes(&records, reason.as_deref()).collect();
    let (usage, on_spending) = (runner.spent(), spending::notes(&plan.settings, runner, &records));
    let earlier = plan.history.conversation.as_ref().map(|_| plan.history.spent());
    let account = Review {
        schema_version: SCHEMA_VERSION,
        status,
        reason,
        subject: plan.subject.clone(),
        summary: written.summary,
        walkthrough: written.walkthrough,
        findings: Vec::new(),
        coverage,
        model: runner.model().map(|model| model.name.clone()),
        usage,
        pull_request_cost: earlier.zip(usage.cost.or(usage.partial_cost)).map(|(earlier, own)| earlier + own),
        estimate: (!assignment.readings.is_empty()).then(|| estimate.total()),
        agents: agents::runs(plan, reads, &records),
        rules: ids.filter_map(|id| Some((id.clone(), plan.rules.get(id)?.note.clone()))).collect(),
        rule_files: assignment.rule_files.iter().cloned().collect(),
        notes: [plan.notes.clone(), assignment.notes.clone(), fallbacks, on_spending, notes].concat(),
        url: None,
    };
    Judged::new(account, findings, follow_up)
}
