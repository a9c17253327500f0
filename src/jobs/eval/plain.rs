//! The baseline: one plain prompt with the diff, no rules, no related code and no verifier.

use anyhow::Result;
use serde_json::json;

use super::bench::Bench;
use super::cases::Case;
use crate::code::context::{self, Source};
use crate::domain::finding::Finding;
use crate::jobs::launch;
use crate::outside::file;
use crate::review::Run;
use crate::review::plan::Reach;
use crate::review::read::claim::Claims;
use crate::task::{Step, Task, prompts};

/// Leaves each case's findings where `eval score` reads them.
pub async fn review(bench: &mut Bench<'_>, cases: &[Case]) -> Result<()> {
    for case in cases {
        let run = bench.start(&case.id, bench.target(case, &case.head_sha)?, |target, settings, answerer| {
            launch::review(target, settings, Reach::Review, answerer)
        })?;
        if let Ok(Claims { findings }) = run.runner.run(&task(&run)).await {
            let findings: Vec<Finding> =
                findings.into_iter().map(|claim| claim.into_candidate("plain").into()).collect();
            file::replace_json(&run.work.path().join("findings.json"), &json!({ "findings": findings }))?;
        }
        bench.collect_unanswered(&run)?;
    }
    Ok(())
}

fn task(run: &Run) -> Task {
    let mut prompt = run.plan.statement();
    for file in run.code.change.files.iter().filter(|file| run.plan.covers(&file.path)) {
        let diff = context::view(&Source { file, text: None, items: None }, run.code.moves(), &|_, _| true);
        prompt += &prompts::block("code", None, &format!("{}\n{diff}", file.path));
    }
    Task::numbered(Step::Plain, 1, run.code.door().text(&prompt))
}
