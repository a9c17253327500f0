//! Asks a model about the pairs that the matcher could not settle.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::earlier::{Earlier, Wording, is_near};
use super::matches::Matches;
use crate::domain::candidate::{Candidate, Verdict};
use crate::domain::{markup, text};
use crate::review::judge::numbering::Numbering;
use crate::review::plan::{Plan, Reach};
use crate::review::read::claim::tidy;
use crate::task::answer::{self, Answer, loose};
use crate::task::{Failure, ItemIds, Runner, Step, prompts};

const MAX_FINDINGS: usize = 200;
/// Past this many earlier remarks, only those most like a finding are shown.
const MAX_EARLIER: usize = 100;
const MAX_REMARK_CHARS: usize = 700;

#[derive(Serialize, Deserialize)]
struct Duplicates {
    /// None decides nothing.
    #[serde(default, deserialize_with = "some", skip_serializing_if = "Option::is_none")]
    duplicates: Option<Vec<Duplicate>>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Duplicate {
    #[serde(deserialize_with = "loose")]
    finding: Option<String>,
    #[serde(deserialize_with = "loose")]
    same_as: Option<String>,
    #[serde(deserialize_with = "loose")]
    adds: Option<String>,
}

impl Answer for Duplicates {
    const KEY: &'static str = "duplicates";
}

/// None if there was nothing to ask, or the model gave no ruling.
pub async fn ask(
    plan: &Plan,
    runner: &Runner,
    findings: &[&Candidate],
    chosen: &[usize],
    earlier: &[Earlier],
    numbering: &Numbering,
) -> Result<Option<Matches>, Failure> {
    let chosen = &chosen[..chosen.len().min(MAX_FINDINGS)];
    let from_model = |index: usize| findings[index].verdict != Verdict::BuiltIn;
    // A linter may report what an agent said earlier, in other words.
    let may_repeat = |index: usize| {
        from_model(index) || (findings[index].is_from_linter() && plan.reach == Reach::Review && !earlier.is_empty())
    };
    if !chosen.iter().any(|&index| may_repeat(index)) || chosen.len() + earlier.len() < 2 {
        return Ok(None);
    }
    let (door, mut shown) = (plan.door(), shortlist(findings, chosen, earlier));
    shown.retain(|&index| earlier[index].file.as_ref().is_none_or(|file| door.admits(file)));
    let mut remarks = String::new();
    for (&index, number) in shown.iter().zip(1..) {
        let Earlier { file, line, text, .. } = &earlier[index];
        let place = file.as_ref().map(|file| format!("at: {file}:{}\n", line.unwrap_or_default())).unwrap_or_default();
        let text = tidy(&markup::plain_text(text), MAX_REMARK_CHARS);
        remarks += &prompts::block("earlier", Some(&format!("E{number}")), &format!("{place}{text}"));
    }
    let prompt = |ids: &ItemIds| {
        let block = |(position, &index): (usize, &usize)| {
            prompts::block("finding", Some(&ids.at(position)), &findings[index].describe())
        };
        let listed: String = chosen.iter().enumerate().map(block).collect();
        door.text(&format!("{remarks}{listed}{}", plan.language()))
    };
    let (task, ids) = runner.task_about(Step::Merge, 1, numbering.ids(chosen), prompt);
    let answer: Duplicates = runner.run(&task).await?;

    let Some(duplicates) = answer.duplicates else { return Ok(None) };
    let mut matches = Matches::default();
    for Duplicate { finding, same_as, adds } in duplicates {
        let named = |id: &Option<String>| Some(chosen[ids.position(id.as_deref())?]);
        let Some(finding) = named(&finding) else { continue };
        if let Some(twin) = named(&same_as).filter(|&twin| from_model(finding) || from_model(twin)) {
            matches.twins.push((finding, twin));
            matches.adds.extend(adds.map(|adds| (finding, text::one_line(&tidy(&adds, 400)))));
        } else if may_repeat(finding)
            && let Some(&said) = answer::index(same_as.as_deref(), 'E').and_then(|position| shown.get(position))
        {
            matches.said.insert(finding, earlier[said].source.clone());
        }
    }
    Ok(Some(matches))
}

/// Takes each finding's likeliest match, then each one's second, and so on.
fn shortlist(findings: &[&Candidate], chosen: &[usize], earlier: &[Earlier]) -> Vec<usize> {
    if earlier.len() <= MAX_EARLIER {
        return (0..earlier.len()).collect();
    }
    let rank = |finding: &Candidate| {
        let wording = Wording::of(finding);
        let nearness = |earlier: &Earlier| {
            if earlier.file.as_ref().is_some_and(|file| is_near(finding, file, earlier.line)) { 0.1 } else { 0.0 }
        };
        let mut scored: Vec<_> =
            earlier.iter().map(|earlier| wording.likeness(&earlier.wording) + nearness(earlier)).zip(0..).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored.into_iter().take(MAX_EARLIER).map(|(_, index)| index).collect::<Vec<usize>>()
    };
    let rankings: Vec<_> = chosen.iter().map(|&index| rank(findings[index])).collect();
    let mut shown = BTreeSet::new();
    for place in 0..MAX_EARLIER {
        if shown.len() < MAX_EARLIER {
            shown.extend(rankings.iter().map(|ranking| ranking[place]));
        }
    }
    shown.into_iter().collect()
}

fn some<'de, D: serde::Deserializer<'de>>(field: D) -> Result<Option<Vec<Duplicate>>, D::Error> {
    answer::each(field).map(Some)
}
