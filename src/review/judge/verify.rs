//! A second model call tries to refute each finding, and grades those that stand.

use std::collections::HashMap;

use futures::future::join_all;
use serde::{Deserialize, Serialize};

use super::anchor;
use crate::code::source::Code;
use crate::config::Advice;
use crate::domain::diff::Side;
use crate::domain::finding::{Finding, Outcome, Verdict};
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
    #[serde(default)]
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
pub async fn ask(plan: &Plan, code: &Code, runner: &Runner, findings: &[Finding], chosen: &[usize]) -> Rulings {
    let mut chosen = chosen.to_vec();
    chosen.retain(|&index| plan.settings.verify && findings[index].verdict == Verdict::Unverified);
    chosen.sort_by_key(|&index| (&findings[index].file, findings[index].line));
    let size = chosen.len().div_ceil(chosen.len().div_ceil(FINDINGS_A_BATCH).max(1)).max(1);
    let batches = chosen.chunks(size).enumerate().map(|(position, batch)| async move {
        let prompt = prompt(plan, code, &batch.iter().map(|&index| &findings[index]).collect::<Vec<_>>());
        match runner.run_within::<Verdicts>(&Task::numbered(Step::Verify, position + 1, prompt), position).await {
            Ok(answer) => {
                let owner = |ruling: &Ruling| batch.get(answer::index(ruling.finding.as_deref(), 'F')?).copied();
                answer.verdicts.into_iter().filter_map(|ruling| Some((owner(&ruling)?, Ok(ruling)))).collect()
            }
            Err(failure) => batch.iter().map(|&index| (index, Err(failure.clone()))).collect::<Vec<_>>(),
        }
    });
    join_all(batches).await.into_iter().flatten().collect()
}

pub fn apply(plan: &Plan, code: &Code, findings: &mut [Finding], mut rulings: Rulings) {
    for (index, finding) in findings.iter_mut().enumerate().filter(|(_, finding)| finding.open) {
        let ruling = rulings.remove(&index);
        let verifier_failed = matches!(ruling, Some(Err(_)));
        if let Some(Ok(ruling)) = ruling {
            ruling.apply(plan, finding);
        }
        if plan.settings.verify && finding.verdict != Verdict::Confirmed {
            finding.suggestion = None;
        }
        match finding.verdict {
            Verdict::Rejected => {
                finding.close(Outcome::Dropped, format!("rejected by the verifier: {}", finding.evidence))
            }
            Verdict::Advice if plan.settings.advice == Advice::Off => {
                finding.close(Outcome::Dropped, "advice is switched off")
            }
            Verdict::Advice => finding.open = plan.settings.advice == Advice::Inline,
            Verdict::Unverified if !verifier_failed && !anchor::is_anchored(plan, code, finding) => {
                finding.close(Outcome::Dropped, "it is not on a changed line, and was not verified");
            }
            _ => {}
        }
    }
}

impl Ruling {
    fn apply(self, plan: &Plan, finding: &mut Finding) {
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
            let floor = rule.filter(|_| binding).map(|rule| rule.note.severity.min(Severity::Medium));
            finding.severity = graded.max(floor.unwrap_or(Severity::Nit));
        }
        if let Some(correction) = self.correction.filter(|_| finding.verdict != Verdict::Rejected) {
            (finding.comment, finding.suggestion) = (tidy(&correction, 4_000), None);
        }
    }
}

fn prompt(plan: &Plan, code: &Code, batch: &[&Finding]) -> String {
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
        let mut text = describe(finding);
        if let Some((path, line)) =
            finding.line.filter(|_| finding.side == Side::Right).and_then(|line| code.moved_from(&finding.file, line))
        {
            text += &format!("\nmoved unchanged from: {path}:{line}");
        }
        if let Some(suggestion) = &finding.suggestion {
            text += &format!("\nsuggestion, to line {}:\n{}", suggestion.end_line, suggestion.text);
        }
        blocks.push(prompts::block("finding", Some(&format!("F{number}")), &text));
    }
    blocks.concat() + &prompts::language(plan.settings.language.as_deref())
}

/// A finding as later steps read it. Its severity is left out, so that they grade it afresh.
pub fn describe(finding: &Finding) -> String {
    let removed = if finding.side == Side::Left { " (a removed line)" } else { "" };
    let comment = crate::domain::text::shorten(&finding.comment, 1_500);
    format!("at: {}{removed}\nrule: {}\nissue: {}\ncomment: {comment}", finding.place(), finding.id, finding.issue)
}
