//! Puts labelled findings through the verifier.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Bench;
use super::cases::Case;
use crate::domain::finding::{Finding, Verdict};
use crate::domain::misuse::misuse;
use crate::domain::severity::Severity;
use crate::review::judge::verify;
use crate::review::plan::Reach;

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

impl Bench<'_> {
    pub async fn verify(&mut self, cases: &[Case], labelled: &[Labelled]) -> Result<Score> {
        if let Some(stray) = labelled.iter().find(|label| cases.iter().all(|case| case.id != label.case)) {
            misuse!("the case `{}` is not in the case file; give the file that these findings are about", stray.case);
        }
        let mut score = Score::default();
        for case in cases.iter().filter(|case| labelled.iter().any(|label| label.case == case.id)) {
            let labels: Vec<&Labelled> = labelled.iter().filter(|label| label.case == case.id).collect();
            let mut findings: Vec<Finding> = labels.iter().map(|label| label.finding()).collect();
            let run = self.start(&case.id, self.target(case, &case.head_sha)?, Reach::ChecksOnly)?;
            let rulings =
                verify::ask(&run.plan, &run.code, &run.runner, &findings, &Vec::from_iter(0..findings.len())).await;
            verify::apply(&run.plan, &run.code, &mut findings, rulings);
            self.collect_unanswered(&run)?;
            for (label, finding) in labels.iter().zip(&findings) {
                let posted = finding.open && finding.severity >= run.plan.settings.min_severity;
                if label.worth {
                    score.worth_a_comment += 1;
                    score.worth_kept += usize::from(finding.open);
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
}

impl Labelled {
    fn finding(&self) -> Finding {
        let (issue, comment) = (self.issue.clone(), self.issue.clone());
        Finding { line: self.line, issue, comment, ..Finding::new("DEFECT", "errors", &self.file, self.severity) }
    }
}
