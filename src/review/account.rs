//! Draws up the result: what was reviewed, by whom, at what cost, and so with what status.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::Run;
use super::plan::{Plan, Reach};
use super::read::readings::Read;
use crate::domain::coverage::{Coverage, FileState};
use crate::domain::finding::Finding;
use crate::domain::misuse::misuse;
use crate::domain::review::{AgentRun, AgentState, Review, SCHEMA_VERSION, Status};
use crate::task::{Failure, Record};

/// What happens in place of each later step when its task fails.
const FALLBACKS: [(&str, &str); 6] = [
    ("triage", "Triage failed, so every agent ran"),
    ("check", "Checking for fixes failed, so earlier findings stay open"),
    ("reply", "Reading a reply failed, so the next run reads it again"),
    ("merge", "Merging failed, so only plain repeats were removed"),
    ("verify", "Verification failed, so findings are marked unverified"),
    ("summary", "The summary step failed, so there is no written summary"),
];

/// Fails if the model was never usable, which is the user's to correct.
pub fn review(run: &Run, reads: &[Read], mut findings: Vec<Finding>) -> Result<Review> {
    let Run { plan, runner, estimate, .. } = run;
    let records = runner.records();
    if let Some(Failure::Misconfigured(message)) = records.first().and_then(|record| record.failure.as_ref())
        && records.iter().all(|record| matches!(record.failure, Some(Failure::Misconfigured(_))))
    {
        misuse!("{message}");
    }
    let agent_order = |finding: &Finding| plan.agents.iter().position(|(name, _)| *name == finding.agent);
    findings.sort_by_cached_key(|finding| {
        (Reverse(finding.severity), agent_order(finding), finding.file.clone(), finding.line)
    });
    let coverage = coverage(plan, reads);
    let (status, reason) = status(plan, reads, &records, &coverage);
    let noted =
        findings.iter().filter_map(|finding| Some((finding.id.clone(), plan.rules.get(&finding.id)?.note.clone())));
    Ok(Review {
        schema_version: SCHEMA_VERSION,
        status,
        reason,
        subject: plan.subject.clone(),
        summary: None,
        coverage,
        model: runner.model().map(|model| model.name.clone()),
        usage: runner.spent(),
        estimate: (!plan.readings.is_empty()).then(|| estimate.total()),
        agents: agents(plan, reads, &records),
        rules: noted.collect(),
        rule_files: plan.rule_files.iter().cloned().collect(),
        notes: plan.notes.iter().cloned().chain(notes(&records)).collect(),
        url: None,
        findings,
    })
}

fn coverage(plan: &Plan, reads: &[Read]) -> Coverage {
    let mut missed: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for read in reads {
        for (path, _) in &read.unread {
            missed.entry(path).or_default().insert(&read.reading.agent);
        }
    }
    let mut files = plan.files.clone();
    for file in &mut files {
        if let Some(agents) = missed.remove(file.path.as_str()) {
            file.state = FileState::Incomplete;
            file.reason = Some(format!("not read by {}", Vec::from_iter(agents).join(", ")));
        } else if file.state == FileState::NoRule && plan.checks.iter().any(|check| check.file == file.path) {
            file.state = FileState::ChecksOnly;
        }
    }
    Coverage::new(files)
}

fn status(plan: &Plan, reads: &[Read], records: &[Record], coverage: &Coverage) -> (Status, Option<String>) {
    let has = |state| coverage.files.iter().any(|file| file.state == state);
    let mut failures: BTreeMap<String, BTreeSet<&str>> = BTreeMap::new();
    let unread = reads.iter().flat_map(|read| read.unread.iter().map(|(_, failure)| (failure, &read.reading.agent)));
    // A later step has a fallback, but a run that ran out of money or time has not done what was asked.
    let failed_steps = records.iter().filter_map(|record| Some((record.failure.as_ref()?, &record.worker)));
    for (failure, worker) in unread
        .chain(failed_steps.filter(|(failure, _)| matches!(failure, Failure::OutOfBudget | Failure::PastDeadline)))
    {
        failures.entry(failure.to_string()).or_default().insert(worker);
    }
    if !failures.is_empty() {
        let causes = failures.into_iter().take(5).map(|(cause, workers)| {
            format!("{} did not finish: {}.", Vec::from_iter(workers).join(", "), cause.trim_end_matches('.'))
        });
        let anything_done = reads.is_empty() || records.iter().any(|record| record.failure.is_none());
        return (
            if anything_done { Status::Partial } else { Status::Failed },
            Some(causes.collect::<Vec<_>>().join(" ")),
        );
    }
    let (status, reason) = match plan.reach {
        _ if coverage.files.is_empty() => (Status::Skipped, "Nothing changed, so nothing was reviewed."),
        Reach::ChecksOnly if has(FileState::ChecksOnly) => {
            (Status::Limited, "No model is configured: built-in checks only.")
        }
        _ if !plan.covers_a_file() && has(FileState::ChecksOnly) => {
            (Status::Limited, "No rule covers these files: built-in checks only.")
        }
        _ if !plan.covers_a_file() => (Status::Skipped, "No changed file is one that can be reviewed, so nothing was."),
        Reach::RepliesOnly if has(FileState::Incomplete) => {
            (Status::Skipped, "Only replies were read; the latest push is not reviewed.")
        }
        _ => return (Status::Complete, None),
    };
    (status, Some(reason.into()))
}

fn agents(plan: &Plan, reads: &[Read], records: &[Record]) -> Vec<AgentRun> {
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
    let agents = plan.agents.iter().map(|(name, planned)| {
        let own: Vec<&Read> = reads.iter().filter(|read| read.reading.agent == *name).collect();
        let state = if own.is_empty() && *planned == AgentState::Finished { AgentState::NotNeeded } else { *planned };
        run(name, state, own.iter().find_map(|read| read.unread.first()).map(|(_, failure)| failure))
    });
    let steps = FALLBACKS.iter().filter(|(step, _)| records.iter().any(|record| record.worker == *step));
    agents.chain(steps.map(|(step, _)| run(step, AgentState::Finished, failure_of(step, records)))).collect()
}

fn notes(records: &[Record]) -> impl Iterator<Item = String> {
    let fell_back =
        FALLBACKS.iter().filter_map(|(step, instead)| Some(format!("{instead}: {}.", failure_of(step, records)?)));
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
