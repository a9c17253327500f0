//! Puts labelled findings through the verifier.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::bench::Bench;
use super::cases::Case;
use crate::domain::candidate::{Candidate, Verdict};
use crate::domain::misuse::misuse;
use crate::domain::severity::Severity;
use crate::jobs::launch;
use crate::review::judge::verify::{self, Verifier};

#[derive(Deserialize)]
pub struct Labelled {
    case: String,
    file: String,
    line: Option<u32>,
    severity: Severity,
    issue: String,
    #[serde(rename = "true")]
    is_true: bool,
    worth: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct Score {
    worth_a_comment: usize,
    /// Confirmed as defects.
    worth_kept: usize,
    /// Of those, the ones at a severity that is posted.
    worth_posted: usize,
    r#false: usize,
    false_rejected: usize,
    /// True, and not worth a comment.
    trifling: usize,
    trifling_posted: usize,
}

pub async fn verify(bench: &mut Bench<'_>, cases: &[Case], labelled: &[Labelled]) -> Result<Score> {
    if let Some(stray) = labelled.iter().find(|label| cases.iter().all(|case| case.id != label.case)) {
        misuse!("the case `{}` is not in the case file; give the file that these findings are about", stray.case);
    }
    let mut score = Score::default();
    for case in cases.iter().filter(|case| labelled.iter().any(|label| label.case == case.id)) {
        let labels: Vec<&Labelled> = labelled.iter().filter(|label| label.case == case.id).collect();
        let findings: Vec<Candidate> = labels.iter().map(|label| label.finding()).collect();
        let run = bench.start(&case.id, bench.target(case, &case.head_sha)?, launch::without_readings)?;
        let alone = (0..findings.len()).map(|index| vec![index]).collect();
        let rulings = Verifier::new(&run.plan, &run.code, &run.runner).ask(&Vec::from_iter(&findings), alone).await;
        bench.collect_unanswered(&run)?;
        for (index, (label, finding)) in labels.iter().zip(findings).enumerate() {
            let finding = verify::graded(&run.plan, finding, rulings.get(&index));
            let kept = !matches!(finding.verdict, Verdict::Rejected | Verdict::Advice);
            let posted = kept && finding.severity >= run.plan.settings.min_severity;
            if label.worth {
                score.worth_a_comment += 1;
                score.worth_kept += usize::from(kept);
                score.worth_posted += usize::from(posted);
            } else if label.is_true {
                score.trifling += 1;
                score.trifling_posted += usize::from(posted);
            } else {
                score.r#false += 1;
                score.false_rejected += usize::from(finding.verdict == Verdict::Rejected);
            }
        }
    }
    Ok(score)
}

impl Labelled {
    fn finding(&self) -> Candidate {
        let (issue, comment) = (self.issue.clone(), self.issue.clone());
        Candidate { line: self.line, issue, comment, ..Candidate::new("DEFECT", "errors", &self.file, self.severity) }
    }
}
