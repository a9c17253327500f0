//! A judge holds each review against its case's known defects, and the judgements are counted.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::bench::Bench;
use super::cases::Case;
use crate::domain::finding::Finding;
use crate::domain::misuse::{Misuse, misuse};
use crate::domain::severity::Severity;
use crate::jobs::launch;
use crate::review::Run;
use crate::task::answer::{self, Answer};
use crate::task::{Step, Task, prompts};

#[derive(Debug, Default, Serialize)]
pub struct Score {
    #[serde(flatten)]
    recall: Recall,
    /// The same, for the known defects that have a severity.
    by_severity: BTreeMap<Severity, Recall>,
    /// Known defects that two posted findings state.
    said_twice: usize,
    posted: usize,
    posted_true: usize,
    posted_worth_a_comment: usize,
    advice: usize,
    /// What the finders wrote, before repeats and false findings were removed.
    claims: usize,
}

#[derive(Debug, Default, Serialize)]
struct Recall {
    defects: usize,
    /// Known defects that an open finding or a piece of advice states.
    found: usize,
    /// Of those, the ones that are posted.
    found_and_posted: usize,
}

/// The part of `findings.json` that is scored. Another reviewer's findings can be written in this form.
#[derive(Deserialize)]
struct Reviewed {
    findings: Vec<Finding>,
}

#[derive(Default, Serialize, Deserialize)]
struct Judgements {
    judgements: Vec<Judgement>,
}

#[derive(Serialize, Deserialize)]
struct Judgement {
    finding: String,
    #[serde(default)]
    reason: String,
    #[serde(rename = "true")]
    is_true: bool,
    worth: bool,
    defects: Vec<String>,
}

impl Answer for Judgements {
    const KEY: &'static str = "judgements";
}

/// By case, and in all under `total`.
pub async fn score(bench: &mut Bench<'_>, cases: &[Case]) -> Result<BTreeMap<String, Score>> {
    let (mut scores, mut total) = (BTreeMap::new(), Score::default());
    for case in cases {
        let path = bench.dir.join(&case.id).join("findings.json");
        let unfinished =
            |problem: String| Misuse(format!("cannot read {}: {problem}; finish `eval review` first", path.display()));
        let bytes = std::fs::read(&path).map_err(|error| unfinished(error.to_string()))?;
        let Reviewed { findings } = serde_json::from_slice(&bytes).map_err(|error| unfinished(error.to_string()))?;
        // A folder of its own keeps the labels from whoever answers the review.
        let run = bench.start(
            &format!("judging/{}", case.id),
            bench.target(case, &case.head_sha)?,
            launch::without_readings,
        )?;
        let open: Vec<&Finding> = findings.iter().filter(|finding| finding.open || finding.is_advice()).collect();
        let judged =
            if open.is_empty() { Ok(Judgements::default()) } else { run.runner.run(&task(&run, case, &open)).await };
        bench.collect_unanswered(&run)?;
        let Ok(Judgements { judgements }) = judged else { continue };
        let of = |index| judgements.iter().find(|each| answer::index(Some(&each.finding), 'F') == Some(index));
        let judged = open.iter().enumerate().map(|(index, &finding)| Some((finding, of(index)?)));
        let Some(judged) = judged.collect::<Option<Vec<_>>>() else {
            misuse!(
                "the judge passed over a finding; delete its answer in {} and answer again",
                run.work.path().display()
            );
        };
        for score in [scores.entry(case.id.clone()).or_default(), &mut total] {
            score.add(case, &judged, run.plan.settings.min_severity);
            score.claims += findings.len();
            score.advice += findings.iter().filter(|finding| finding.is_advice()).count();
        }
    }
    scores.insert("total".into(), total);
    Ok(scores)
}

impl Score {
    fn add(&mut self, case: &Case, judged: &[(&Finding, &Judgement)], bar: Severity) {
        let is_posted = |finding: &Finding| finding.open && finding.severity >= bar;
        let posted = || judged.iter().filter(|(finding, _)| is_posted(finding)).map(|(_, judgement)| judgement);
        for (defect, known) in case.defects.iter().enumerate() {
            let states =
                |judgement: &Judgement| judgement.defects.iter().any(|id| answer::index(Some(id), 'D') == Some(defect));
            let times_posted = posted().filter(|judgement| states(judgement)).count();
            let graded = known.severity.map(|severity| self.by_severity.entry(severity).or_default());
            for recall in graded.into_iter().chain([&mut self.recall]) {
                recall.defects += 1;
                recall.found += usize::from(judged.iter().any(|(_, judgement)| states(judgement)));
                recall.found_and_posted += usize::from(times_posted > 0);
            }
            self.said_twice += usize::from(times_posted > 1);
        }
        self.posted += posted().count();
        self.posted_true += posted().filter(|judgement| judgement.is_true).count();
        self.posted_worth_a_comment += posted().filter(|judgement| judgement.worth).count();
    }
}

fn task(run: &Run, case: &Case, findings: &[&Finding]) -> Task {
    let mut prompt = run.plan.statement();
    for (defect, number) in case.defects.iter().zip(1..) {
        let text = format!("at: {}:{}-{}\n{}", defect.file, defect.line_start, defect.line_end, defect.issue);
        prompt += &prompts::block("known-defect", Some(&format!("D{number}")), &text);
    }
    for (finding, number) in findings.iter().zip(1..) {
        prompt += &prompts::block("code", None, &run.code.excerpt(&finding.file, finding.side, finding.line));
        prompt += &prompts::block("finding", Some(&format!("F{number}")), &finding.candidate().describe());
    }
    Task::numbered(Step::Judge, 1, run.code.door().text(&prompt))
}
