//! Asks the `check` task about known defects at the commit that fixed them, and at its parent.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use super::bench::Bench;
use super::cases::{Case, Defect};
use crate::code::source::Code;
use crate::domain::candidate::Candidate;
use crate::domain::severity::Severity;
use crate::domain::text;
use crate::door::{Door, Visible};
use crate::jobs::launch;
use crate::review::history::Tracked;
use crate::review::recheck::check::{self, Item, Standing};

#[derive(Debug, Default, Serialize)]
pub struct Score {
    verdicts: usize,
    right: usize,
    open_called_fixed: usize,
    /// Each verdict, by case, place and commit.
    states: BTreeMap<String, String>,
}

/// With `at`, every defect is checked at that one commit, where the right answer is not known.
pub async fn check_fixes(bench: &mut Bench<'_>, cases: &[Case], at: Option<&str>) -> Result<Score> {
    let mut score = Score::default();
    for (case, defect) in cases.iter().flat_map(|case| case.defects.iter().map(move |defect| (case, defect))) {
        let commits = match (at, &defect.fixed_by) {
            (Some(commit), _) => vec![(commit.to_owned(), None)],
            (None, Some(fix)) => vec![(fix.clone(), Some(Standing::Fixed)), (format!("{fix}^"), Some(Standing::Open))],
            (None, None) => continue,
        };
        for (commit, expected) in commits {
            let state = check_one(bench, case, defect, &commit).await?;
            score.verdicts += usize::from(expected.is_some());
            score.right += usize::from(expected == Some(state));
            score.open_called_fixed += usize::from(expected == Some(Standing::Open) && state == Standing::Fixed);
            let name = format!("{} {}:{} at {commit}", case.id, defect.file, defect.line_start);
            score.states.insert(name, state.name().into());
        }
    }
    Ok(score)
}

async fn check_one(bench: &mut Bench<'_>, case: &Case, defect: &Defect, commit: &str) -> Result<Standing> {
    let found_in = bench.target(case, &case.head_sha)?;
    let then = Code::new(found_in.change.into(), Visible::new(found_in.head.tree.clone(), &Door::default()));
    let lines = then.lines(&defect.file, defect.side);
    let lines: Vec<_> =
        lines.iter().filter(|(number, _)| (defect.line_start..=defect.line_end).contains(number)).collect();
    let finding = Candidate {
        line: Some(defect.line_start),
        side: defect.side,
        issue: defect.issue.clone(),
        comment: defect.issue.clone(),
        quote: lines.first().map(|(_, line)| Tracked::quote_of(line)).unwrap_or_default(),
        ..Candidate::new("DEFECT", "errors", &defect.file, Severity::High)
    };
    // The folder's name must not tell the answerer which of the two commits this is.
    let name = text::digest([&case.id, &defect.issue, commit]);
    let run = bench.start(&name, bench.target(case, commit)?, launch::without_readings)?;
    let mut tracked = Tracked::new(&finding.clone().into(), &then, &case.head_sha, false);
    tracked.follow(&run.code);
    let (now, hunk) = (tracked.finding, lines.iter().map(|(_, line)| line.as_str()).collect::<Vec<_>>().join("\n"));
    let item = Item::new(&finding.describe(), &hunk, Some(&now.file), now.side, now.line);
    let assessments = check::assess(&run.code, &run.runner, &[item], "", "").await;
    bench.collect_unanswered(&run)?;
    Ok(assessments.first().map(|assessment| assessment.state).unwrap_or_default())
}
