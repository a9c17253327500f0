//! Measures the matcher on labelled pairs.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::folds::{Trial, cross_validate};
use super::remark::{Remark, SAME, agreement};

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Tier {
    /// At the threshold that reviews use.
    #[serde(flatten)]
    pub score: Score,
    /// Only if the pairs name two pull requests or more.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cross_validated: Option<Score>,
}

/// A ratio of nothing is zero.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Score {
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
    pub pairs: usize,
    /// Different pairs that were called the same.
    pub wrongly_matched: usize,
}

/// Scores each tier of a file with one pair to a line.
pub fn score(jsonl: &str) -> Result<BTreeMap<String, Tier>> {
    const SHAPE: &str = r#"{"tier", "a": {"text", "file", "line"}, "b": {...}, "same"}"#;
    let mut tiers = BTreeMap::<String, Vec<Trial>>::new();
    let lines = jsonl.lines().zip(1usize..);
    for (line, number) in lines.filter(|(line, _)| !line.trim().is_empty()) {
        let pair: Pair =
            serde_json::from_str(line).with_context(|| format!("line {number} is not a pair; write {SHAPE}"))?;
        let agreement = agreement(&pair.a.remark(), &pair.b.remark());
        let pull_request = pair.pr.map(|name| name.to_string());
        tiers.entry(pair.tier).or_default().push(Trial { pull_request, agreement, same: pair.same });
    }
    ensure!(!tiers.is_empty(), "there are no pairs to score; write one to a line, as {SHAPE}");
    Ok(tiers.into_iter().map(|(tier, trials)| (tier, Tier::of(&trials))).collect())
}

#[derive(Deserialize)]
struct Pair {
    tier: String,
    /// The name or the number of the pull request.
    pr: Option<serde_json::Value>,
    a: Comment,
    b: Comment,
    same: bool,
}

#[derive(Deserialize)]
struct Comment {
    text: String,
    file: Option<String>,
    line: Option<u32>,
}

impl Comment {
    fn remark(&self) -> Remark {
        Remark::new(&self.text, self.file.as_deref(), self.line)
    }
}

impl Tier {
    fn of(trials: &[Trial]) -> Self {
        let outcomes: Vec<_> = trials.iter().map(|trial| (trial, trial.agreement >= SAME)).collect();
        Self { score: Score::of(&outcomes), cross_validated: cross_validate(trials).as_deref().map(Score::of) }
    }
}

impl Score {
    /// Each pair comes with whether it was matched.
    fn of(outcomes: &[(&Trial, bool)]) -> Self {
        let same = outcomes.iter().filter(|(trial, _)| trial.same).count();
        let matched = outcomes.iter().filter(|(_, matched)| *matched).count();
        let rightly_matched = outcomes.iter().filter(|(trial, matched)| trial.same && *matched).count();
        let ratio = |part: usize, whole: usize| part as f64 / whole.max(1) as f64;
        Self {
            precision: ratio(rightly_matched, matched),
            recall: ratio(rightly_matched, same),
            f1: ratio(2 * rightly_matched, matched + same),
            pairs: outcomes.len(),
            wrongly_matched: matched - rightly_matched,
        }
    }
}
