//! A second model call tries to refute each finding, and grades those that stand.

use std::collections::HashMap;

use futures::future::join_all;
use serde::{Deserialize, Serialize};

use crate::code::source::Code;
use crate::domain::candidate::{Candidate, Verdict};
use crate::domain::diff::Side;
use crate::domain::review::Mode;
use crate::domain::severity::Severity;
use crate::review::plan::Plan;
use crate::review::read::claim::tidy;
use crate::task::answer::{self, Answer, loose};
use crate::task::{Failure, Runner, Step, Task, prompts};

const FINDINGS_A_BATCH: usize = 10;

/// What the verifier said, by the finding's index. A finding that it passed over has no entry.
pub type Rulings = HashMap<usize, Result<Ruling, Failure>>;

#[derive(Serialize, Deserialize)]
struct Verdicts {
    #[serde(default, deserialize_with = "answer::each")]
    verdicts: Vec<Ruling>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Ruling {
    #[serde(deserialize_with = "loose")]
    finding: Option<String>,
    #[serde(deserialize_with = "loose")]
    evidence: Option<String>,
    #[serde(deserialize_with = "loose")]
    verdict: Option<String>,
    #[serde(deserialize_with = "loose")]
    severity: Option<Severity>,
    #[serde(deserialize_with = "loose")]
    correction: Option<String>,
}

impl Answer for Verdicts {
    const KEY: &'static str = "verdicts";
}

/// Neighbouring findings share a batch, and so an excerpt.
pub async fn ask(plan: &Plan, code: &Code, runner: &Runner, findings: &[&Candidate], chosen: &[usize]) -> Rulings {
    let mut chosen = chosen.to_vec();
    chosen.retain(|&index| plan.settings.verify && findings[index].verdict == Verdict::Unverified);
    chosen.sort_by_key(|&index| (&findings[index].file, findings[index].line));
    let size = chosen.len().div_ceil(chosen.len().div_ceil(FINDINGS_A_BATCH).max(1)).max(1);
    let batches = chosen.chunks(size).enumerate().map(|(position, batch)| async move {
        let prompt = prompt(plan, code, &batch.iter().map(|&index| findings[index]).collect::<Vec<_>>());
        match runner
            .run_within::<Verdicts>(&Task::numbered(Step::Verify, position + 1, code.door().text(&prompt)), position)
            .await
        {
            Ok(answer) => {
                let owner = |ruling: &Ruling| batch.get(answer::index(ruling.finding.as_deref(), 'F')?).copied();
                answer.verdicts.into_iter().filter_map(|ruling| Some((owner(&ruling)?, Ok(ruling)))).collect()
            }
            Err(failure) => batch.iter().map(|&index| (index, Err(failure.clone()))).collect::<Vec<_>>(),
        }
    });
    join_all(batches).await.into_iter().flatten().collect()
}

/// The candidate with its verdict, and with the verifier's severity and wording.
pub fn graded(plan: &Plan, mut finding: Candidate, ruling: Option<&Result<Ruling, Failure>>) -> Candidate {
    if let Some(Ok(ruling)) = ruling {
        ruling.clone().apply(plan, &mut finding);
    }
    if plan.settings.verify && finding.verdict != Verdict::Confirmed {
        finding.suggestion = None;
    }
    finding
}

impl Ruling {
    fn apply(self, plan: &Plan, finding: &mut Candidate) {
        let rule = plan.rules.get(&finding.id);
        let (binding, fixed) = rule.map_or((false, false), |rule| (rule.binding, rule.fixed_severity));
        let verdict = self.verdict.unwrap_or_default().trim().to_lowercase();
        let is_advice = verdict == "advice";
        finding.verdict = match verdict.as_str() {
            "confirmed" => Verdict::Confirmed,
            "advice" if binding => Verdict::Confirmed,
            "advice" => Verdict::Advice,
            "rejected" => Verdict::Rejected,
            _ => return,
        };
        finding.evidence = tidy(&self.evidence.unwrap_or_default(), 2_000);
        // Advice has no consequence to grade, so it keeps its own severity for those who want it inline.
        if !fixed && !is_advice {
            let graded = self.severity.unwrap_or(finding.severity);
            let floor = rule.filter(|rule| rule.binding).map(|rule| rule.note.severity.min(Severity::Medium));
            finding.severity = graded.max(floor.unwrap_or(Severity::Nit));
        }
        if finding.verdict != Verdict::Rejected
            && let Some(correction) = self.correction
        {
            (finding.comment, finding.suggestion) = (tidy(&correction, 4_000), None);
        }
    }
}

fn prompt(plan: &Plan, code: &Code, batch: &[&Candidate]) -> String {
    let mut blocks = vec![if plan.subject.mode == Mode::Audit {
        prompts::fill("whole-files", &[]) + "\n"
    } else {
        plan.statement()
    }];
    for (finding, number) in batch.iter().zip(1..) {
        let rule = plan.rules.get(&finding.id).filter(|rule| rule.binding);
        let rule = rule.map(|rule| prompts::block("binding-rule", Some(&finding.id), &rule.note.guidance));
        let excerpt = format!("{}\n{}", finding.file, code.excerpt(&finding.file, finding.side, finding.line));
        for shared in rule.into_iter().chain([prompts::block("code", None, &excerpt)]) {
            if !blocks.contains(&shared) {
                blocks.push(shared);
            }
        }
        let mut text = finding.describe();
        if let (Side::Right, Some(line)) = (finding.side, finding.line)
            && let Some((path, line)) = code.moved_from(&finding.file, line)
        {
            text += &format!("\nmoved unchanged from: {path}:{line}");
        }
        if let Some(suggestion) = &finding.suggestion {
            text += &format!("\nsuggestion, to line {}:\n{}", suggestion.end_line, suggestion.text);
        }
        blocks.push(prompts::block("finding", Some(&format!("F{number}")), &text));
    }
    blocks.concat() + &plan.language()
}
