//! Adds up what was reviewed, from the readings that finished and the lines that their prompts really showed.

use std::collections::{BTreeSet, HashMap};

use crate::code::{context, notebook};
use crate::domain::coverage::{Coverage, FileCoverage, FileState};
use crate::domain::diff::{DiffLine, Side};
use crate::domain::text;
use crate::review::plan::{Plan, View};
use crate::review::read::Read;

pub(super) fn add_up(plan: &Plan, reads: &[Read]) -> Coverage {
    let mut shown: HashMap<&str, Vec<&View>> = HashMap::new();
    for &index in reads.iter().flat_map(|read| &read.shown).collect::<BTreeSet<_>>() {
        let view = &plan.assignment.views[index];
        shown.entry(&view.path).or_default().push(view);
    }
    let mut failed: HashMap<&str, BTreeSet<&str>> = HashMap::new();
    for read in reads {
        for (path, _) in &read.unread {
            failed.entry(path).or_default().insert(&read.reading.agent);
        }
    }
    let account = |file: &FileCoverage| {
        let (state, reason) = match (file.state, failed.get(file.path.as_str()), shown.get(file.path.as_str())) {
            (_, Some(agents), _) => (
                FileState::Incomplete,
                Some(format!("not read by {}", Vec::from_iter(agents.iter().copied()).join(", "))),
            ),
            (FileState::Incomplete, None, Some(views)) => match unshown_lines(plan, file, views) {
                0 => (FileState::Reviewed, None),
                lines => (FileState::Incomplete, Some(format!("no agent was shown {}", text::count(lines, "line")))),
            },
            (state, ..) => (state, file.reason.clone()),
        };
        FileCoverage { state, reason, ..file.clone() }
    };
    Coverage::new(plan.files.iter().map(account).collect())
}

/// How many of the lines that were due are in none of the views. Of a file that is audited, all lines are due.
fn unshown_lines(plan: &Plan, file: &FileCoverage, views: &[&View]) -> usize {
    let mut due: BTreeSet<(Side, u32)> = match plan.change.file(&file.path) {
        Some(changed) => {
            let lines = changed.lines().filter(|line| !notebook::is_output(&file.path, &line.text));
            lines.filter_map(DiffLine::anchor).collect()
        }
        None => (1..).take(file.changed_lines).map(|line| (Side::Right, line)).collect(),
    };
    due.retain(|&(side, line)| !plan.history.seen.has(&file.path, side, line));
    for (side, lines) in views.iter().flat_map(|view| context::shown_lines(&view.text)) {
        due.extract_if((side, *lines.start())..=(side, *lines.end()), |_| true).for_each(drop);
    }
    due.len()
}
