//! Asks the `check` task about known defects at the commit that fixed them, and at its parent.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use super::Bench;
use super::cases::{Case, Defect};
use crate::code::source::Code;
use crate::domain::finding::Finding;
use crate::domain::severity::Severity;
use crate::domain::text;
use crate::review::history::Tracked;
use crate::review::judge::verify;
use crate::review::plan::Reach;
use crate::review::recheck::check::{self, Item, State};

#[derive(Debug, Default, Serialize)]
pub struct Score {
    verdicts: usize,
    right: usize,
    open_called_fixed: usize,
    /// Each verdict, by case, place and commit.
    states: BTreeMap<String, String>,
}

impl Bench<'_> {
    /// With `at`, every defect is checked at that one commit, where the right answer is not known.
    pub async fn check_fixes(&mut self, cases: &[Case], at: Option<&str>) -> Result<Score> {
        let mut score = Score::default();
        for (case, defect) in cases.iter().flat_map(|case| case.defects.iter().map(move |defect| (case, defect))) {
            let commits = match (at, &defect.fixed_by) {
                (Some(commit), _) => vec![(commit.to_owned(), None)],
                (None, Some(fix)) => vec![(fix.clone(), Some(State::Fixed)), (format!("{fix}^"), Some(State::Open))],
                (None, None) => continue,
            };
            for (commit, expected) in commits {
                let state = self.check(case, defect, &commit).await?;
                score.verdicts += usize::from(expected.is_some());
                score.right += usize::from(expected == Some(state));
                score.open_called_fixed += usize::from(expected == Some(State::Open) && state == State::Fixed);
                let name = format!("{} {}:{} at {commit}", case.id, defect.file, defect.line_start);
                score.states.insert(name, format!("{state:?}").to_lowercase());
            }
        }
        Ok(score)
    }

    async fn check(&mut self, case: &Case, defect: &Defect, commit: &str) -> Result<State> {
        let found_in = self.target(case, &case.head_sha)?;
        let then = Code::new(found_in.change.into(), found_in.head.tree.clone());
        let lines = then.lines(&defect.file, defect.side);
        let lines: Vec<_> =
            lines.iter().filter(|(number, _)| (defect.line_start..=defect.line_end).contains(number)).collect();
        let finding = Finding {
            line: Some(defect.line_start),
            side: defect.side,
            issue: defect.issue.clone(),
            comment: defect.issue.clone(),
            quote: lines.first().map(|(_, line)| Tracked::quote_of(line)).unwrap_or_default(),
            ..Finding::new("DEFECT", "errors", &defect.file, Severity::High)
        };
        // The folder's name must not tell the answerer which of the two commits this is.
        let name = text::digest([&case.id, &defect.issue, commit]);
        let run = self.start(&name, self.target(case, commit)?, Reach::ChecksOnly)?;
        let mut tracked = Tracked::new(&finding, &then);
        tracked.follow(&run.code);
        let (now, hunk) = (tracked.finding, lines.iter().map(|(_, line)| line.as_str()).collect::<Vec<_>>().join("\n"));
        let item = Item::new(&verify::describe(&finding), &hunk, Some(&now.file), now.side, now.line);
        let assessments = check::assess(&run.code, &run.runner, &[item], None).await;
        self.collect_unanswered(&run)?;
        Ok(assessments.first().map(|assessment| assessment.state).unwrap_or_default())
    }
}
