//! Says how far a run got.

use std::collections::{BTreeMap, BTreeSet};

use crate::domain::coverage::{Coverage, FileState};
use crate::domain::review::Status;
use crate::domain::text;
use crate::review::plan::{Plan, Reach};
use crate::review::read::Read;
use crate::task::Record;

const MAX_NAMED_FILES: usize = 5;

/// With the reason, unless it is complete.
pub(super) fn of(plan: &Plan, reads: &[Read], records: &[Record], coverage: &Coverage) -> (Status, Option<String>) {
    let has = |state| coverage.files.iter().any(|file| file.state == state);
    let mut failures: BTreeMap<String, BTreeSet<&str>> = BTreeMap::new();
    let unread = reads.iter().flat_map(|read| read.unread.iter().map(|(_, failure)| (failure, &read.reading.agent)));
    // A later step has a fallback, but a run that ran out of money or time has not done what was asked.
    let failed_steps = records.iter().filter_map(|record| Some((record.failure.as_ref()?, &record.worker)));
    for (failure, worker) in unread.chain(failed_steps.filter(|(failure, _)| failure.is_shortage())) {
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
    let has_a_covered_file = plan.files.iter().any(|file| plan.covers(&file.path));
    let (status, reason) = match plan.reach {
        _ if coverage.files.is_empty() => (Status::Skipped, "Nothing changed, so nothing was reviewed."),
        Reach::RepliesOnly if has(FileState::Incomplete) => {
            (Status::Skipped, "Only replies were read; the latest push is not reviewed.")
        }
        _ if coverage.gaps().next().is_some() => return (Status::Partial, Some(unreadable(coverage))),
        Reach::ChecksOnly if has(FileState::ChecksOnly) => {
            (Status::Limited, "No model is configured: built-in checks only.")
        }
        _ if !has_a_covered_file => (Status::Skipped, "Every changed file is set aside, so nothing was reviewed."),
        _ if has(FileState::Incomplete) => {
            (Status::Partial, "Some changed lines reached no agent; run again, or `exclude` their files.")
        }
        _ => return (Status::Complete, None),
    };
    (status, Some(reason.into()))
}

fn unreadable(coverage: &Coverage) -> String {
    let count = coverage.gaps().count();
    let named = coverage.gaps().take(MAX_NAMED_FILES).map(|file| format!("`{}` ({})", file.path, file.state.label()));
    let names: Vec<String> = named.chain((count > MAX_NAMED_FILES).then(|| "and others".into())).collect();
    format!(
        "{} could not be read: {}. If such a file needs no review, name it in `exclude`.",
        text::count(count, "file"),
        names.join(", "),
    )
}
