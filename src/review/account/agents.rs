//! What each agent and step did, and what happened in place of a step that failed.

use std::collections::BTreeSet;

use crate::domain::review::{AgentRun, AgentState};
use crate::review::plan::Plan;
use crate::review::read::Read;
use crate::task::{Failure, Record};

/// What happens in place of each later step when its task fails.
const FALLBACKS: [(&str, &str); 7] = [
    ("triage", "Triage failed, so every agent ran"),
    ("check", "Checking for fixes failed, so earlier findings stay open"),
    ("reply", "Reading a reply failed, so the next run reads it again"),
    ("ask", "Answering a question failed, so the next run tries again"),
    ("merge", "Merging failed, so only plain repeats were removed"),
    ("verify", "Verification failed, so findings are marked unverified"),
    ("summary", "The summary step failed, so there is no written summary"),
];

pub(super) fn runs(plan: &Plan, reads: &[Read], records: &[Record]) -> Vec<AgentRun> {
    let run = |name: &str, state, failure: Option<&Failure>| {
        let own = || records.iter().filter(|record| record.worker == name);
        AgentRun {
            name: name.into(),
            state: if failure.is_some() { AgentState::Failed } else { state },
            reason: failure.map(Failure::to_string),
            usage: own().map(|record| record.usage).sum(),
            tool_calls: own().map(|record| record.tool_calls).sum(),
            answer_bytes: own().map(|record| record.answer_bytes).sum(),
        }
    };
    let agents = plan.assignment.agents.iter().map(|(name, planned)| {
        let own: Vec<&Read> = reads.iter().filter(|read| read.reading.agent == *name).collect();
        let state = match planned {
            _ if !own.is_empty() => AgentState::Finished,
            AgentState::NotApplicable => AgentState::NotApplicable,
            _ => AgentState::NotNeeded,
        };
        run(name, state, own.iter().find_map(|read| read.unread.first()).map(|(_, failure)| failure))
    });
    let steps = FALLBACKS.iter().filter(|(step, _)| records.iter().any(|record| record.worker == *step));
    agents.chain(steps.map(|(step, _)| run(step, AgentState::Finished, failure_of(step, records)))).collect()
}

/// `reason` is why the run is not complete. A cause that it names is not said again, nor is one that steps share.
pub(super) fn notes(records: &[Record], reason: Option<&str>) -> impl Iterator<Item = String> {
    let mut said = reason.unwrap_or_default().to_owned();
    let fell_back = FALLBACKS.iter().filter_map(move |(step, instead)| {
        let cause = failure_of(step, records)?.to_string();
        let cause = cause.trim_end_matches('.');
        if said.contains(cause) {
            return Some(format!("{instead}, for the same cause."));
        }
        said.push_str(cause);
        Some(format!("{instead}: {cause}."))
    });
    let stand_in = records.iter().find_map(|record| record.fallback.as_ref()).map(|model| {
        let workers: BTreeSet<&str> =
            records.iter().filter(|record| record.fallback.is_some()).map(|record| &*record.worker).collect();
        format!("The fallback model `{model}` answered for {}.", Vec::from_iter(workers).join(", "))
    });
    fell_back.chain(stand_in)
}

fn failure_of<'a>(worker: &str, records: &'a [Record]) -> Option<&'a Failure> {
    records.iter().filter(|record| record.worker == worker).find_map(|record| record.failure.as_ref())
}
