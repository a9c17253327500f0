//! A second model call tries to refute each finding, and grades those that stand.

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};

use futures::future::join_all;
use serde::{Deserialize, Serialize};

use super::cited::Cited;
use super::numbering::Numbering;
use super::precedents;
use crate::code::source::Code;
use crate::domain::candidate::{Candidate, Verdict};
use crate::domain::diff::Side;
use crate::domain::review::Mode;
use crate::domain::severity::Severity;
use crate::review::history::Precedent;
use crate::review::plan::Plan;
use crate::review::read::claim::tidy;
use crate::task::answer::{self, Answer, loose};
use crate::task::{Failure, ItemIds, Runner, Step, prompts};

const FINDINGS_A_BATCH: usize = 10;

/// What the verifier said, by the finding's index. A finding that it passed over has no entry.
pub type Rulings = HashMap<usize, Result<Ruling, Failure>>;

/// Numbers the tasks of one run, which may ask several times.
pub struct Verifier<'a> {
    plan: &'a Plan,
    code: &'a Code,
    runner: &'a Runner,
    cited: Cited<'a>,
    tasks: Cell<usize>,
    pub(super) numbering: Numbering,
}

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
    same_as: Option<String>,
    /// The finding whose verdict this one shares.
    #[serde(skip)]
    twin: Option<usize>,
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

impl<'a> Verifier<'a> {
    pub fn new(plan: &'a Plan, code: &'a Code, runner: &'a Runner) -> Self {
        let window = runner.model().map(|model| model.window).or(plan.settings.context_window.map(Into::into));
        Self {
            plan,
            code,
            runner,
            cited: Cited::new(code, window),
            tasks: Cell::new(0),
            numbering: Numbering::default(),
        }
    }

    /// Each group holds the indexes of findings that may be one defect. They share a task, so that it is traced once.
    pub async fn ask(&self, findings: &[&Candidate], mut groups: Vec<Vec<usize>>) -> Rulings {
        for group in &mut groups {
            group.retain(|&index| self.plan.settings.verify && findings[index].verdict == Verdict::Unverified);
        }
        let batches = batches(findings, &groups);
        let first = self.tasks.replace(self.tasks.get() + batches.len());
        let asked = batches.iter().zip(first..).map(|(batch, position)| self.ask_once(findings, batch, position, &[]));
        join_all(asked).await.into_iter().flatten().collect()
    }

    /// Asks which findings repeat one of their precedents. Gives each of those with that precedent and the evidence.
    pub async fn weigh<'p>(
        &self,
        findings: &[&Candidate],
        alike: &BTreeMap<usize, Vec<&'p Precedent>>,
    ) -> Vec<(usize, &'p Precedent, String)> {
        let batches = batches(findings, &Vec::from_iter(alike.keys().map(|&index| vec![index])));
        let first = self.tasks.replace(self.tasks.get() + batches.len());
        let asked = batches.iter().zip(first..).map(|(batch, position)| async move {
            let shown = Vec::from_iter(batch.iter().map(|index| alike[index].as_slice()));
            self.ask_once(findings, batch, position, &shown).await
        });
        let demoted = |(index, ruling): (usize, Result<Ruling, Failure>)| {
            let ruling = ruling.ok().filter(|ruling| ruling.word() == "advice" && ruling.twin.is_none())?;
            let evidence = tidy(&ruling.evidence.unwrap_or_default(), 2_000);
            let precedent = precedents::cited(&evidence, &alike[&index])?;
            (ruling.severity != Some(Severity::Critical)).then_some((index, precedent, evidence))
        };
        join_all(asked).await.into_iter().flatten().filter_map(demoted).collect()
    }

    /// `alike` holds each finding's precedents, if the task is about those.
    async fn ask_once(
        &self,
        findings: &[&Candidate],
        batch: &[usize],
        position: usize,
        alike: &[&[&Precedent]],
    ) -> Rulings {
        let (door, shown) = (self.code.door(), Vec::from_iter(batch.iter().map(|&index| findings[index])));
        let text = |ids: &ItemIds| {
            let ending = if alike.is_empty() { String::new() } else { precedents::prompt(self.code, alike, ids) };
            prompt(self.plan, self.code, &shown, ids) + &ending
        };
        let wanted = self.numbering.ids(batch);
        let (task, ids) = self.runner.task_about(Step::Verify, position + 1, wanted, |ids| door.text(&text(ids)));
        let task = task.with_aid(&door.text(&self.cited.by(&shown, &text(&ids))));
        match self.runner.run_within::<Verdicts>(&task, position).await {
            Ok(answer) => by_finding(answer.verdicts, batch, &ids)
                .into_iter()
                .map(|(index, ruling)| (index, Ok(ruling)))
                .collect(),
            Err(failure) => batch.iter().map(|&index| (index, Err(failure.clone()))).collect(),
        }
    }
}

/// The pairs that the verifier took for one defect.
pub fn twins(rulings: &Rulings) -> impl Iterator<Item = (usize, usize)> {
    rulings.iter().filter_map(|(&index, ruling)| Some((index, ruling.as_ref().ok()?.twin?)))
}

/// Batches of about one size. Neighbouring findings share one, and so an excerpt.
fn batches(findings: &[&Candidate], groups: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut groups: Vec<&[usize]> = groups.iter().flat_map(|group| group.chunks(FINDINGS_A_BATCH)).collect();
    groups.sort_by_key(|group| (&findings[group[0]].file, findings[group[0]].line));
    let total: usize = groups.iter().map(|group| group.len()).sum();
    let size = total.div_ceil(total.div_ceil(FINDINGS_A_BATCH).max(1));
    let mut batches: Vec<Vec<usize>> = Vec::new();
    for group in groups {
        match batches.last_mut() {
            Some(batch) if batch.len() < size => batch.extend(group),
            _ => batches.push(group.into()),
        }
    }
    batches
}

/// A twin with no verdict of its own shares that of the finding that it names, but never a rejection.
fn by_finding(verdicts: Vec<Ruling>, batch: &[usize], ids: &ItemIds) -> HashMap<usize, Ruling> {
    let named = |id: &Option<String>| Some(batch[ids.position(id.as_deref())?]);
    let mut rulings: HashMap<usize, Ruling> =
        verdicts.into_iter().filter_map(|ruling| Some((named(&ruling.finding)?, ruling))).collect();
    for index in batch {
        let twin = rulings.get(index).and_then(|ruling| named(&ruling.same_as)).filter(|twin| twin != index);
        let shared = twin.and_then(|twin| rulings.get(&twin)).filter(|ruling| ruling.lets_it_stand()).cloned();
        if let (Some(shared), Some(own)) = (shared, rulings.get_mut(index)) {
            if own.word().is_empty() {
                *own = shared.for_a_twin();
            }
            own.twin = twin;
        }
    }
    rulings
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
    /// The same verdict for another statement of the defect, which the correction may not fit.
    pub(super) fn for_a_twin(&self) -> Self {
        Self { correction: None, twin: None, ..self.clone() }
    }

    fn word(&self) -> String {
        self.verdict.as_deref().unwrap_or_default().trim().to_lowercase()
    }

    fn lets_it_stand(&self) -> bool {
        matches!(self.word().as_str(), "confirmed" | "advice")
    }

    fn apply(self, plan: &Plan, finding: &mut Candidate) {
        let rule = plan.rules.get(&finding.id);
        let (binding, fixed) = rule.map_or((false, false), |rule| (rule.binding, rule.fixed_severity));
        let verdict = self.word();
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
            (finding.issue, finding.comment) = (tidy(&correction, 1_000), tidy(&correction, 4_000));
            (finding.fix, finding.suggestion) = (String::new(), None);
        }
    }
}

fn prompt(plan: &Plan, code: &Code, batch: &[&Candidate], ids: &ItemIds) -> String {
    let mut blocks = vec![if plan.subject.mode == Mode::Audit {
        prompts::fill("whole-files", &[]) + "\n"
    } else {
        plan.statement()
    }];
    for (position, finding) in batch.iter().enumerate() {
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
        blocks.push(prompts::block("finding", Some(&ids.at(position)), &text));
    }
    blocks.concat() + &plan.language()
}
