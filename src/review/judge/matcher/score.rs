//! Measures the matcher on labelled pairs.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::remark::{Remark, is_same};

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
pub fn score(jsonl: &str) -> Result<BTreeMap<String, Score>> {
    const SHAPE: &str = r#"{"tier", "a": {"text", "file", "line"}, "b": {...}, "same"}"#;
    let mut tiers = BTreeMap::<String, Tally>::new();
    let lines = jsonl.lines().zip(1usize..);
    for (line, number) in lines.filter(|(line, _)| !line.trim().is_empty()) {
        let pair: Pair =
            serde_json::from_str(line).with_context(|| format!("line {number} is not a pair; write {SHAPE}"))?;
        let matched = is_same(&pair.a.remark(), &pair.b.remark());
        let tally = tiers.entry(pair.tier).or_default();
        tally.pairs += 1;
        tally.same += usize::from(pair.same);
        tally.matched += usize::from(matched);
        tally.rightly_matched += usize::from(matched && pair.same);
    }
    ensure!(!tiers.is_empty(), "there are no pairs to score; write one to a line, as {SHAPE}");
    Ok(tiers.into_iter().map(|(tier, tally)| (tier, tally.score())).collect())
}

#[derive(Deserialize)]
struct Pair {
    tier: String,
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

#[derive(Default)]
struct Tally {
    pairs: usize,
    same: usize,
    matched: usize,
    rightly_matched: usize,
}

impl Tally {
    fn score(&self) -> Score {
        let ratio = |part: usize, whole: usize| part as f64 / whole.max(1) as f64;
        Score {
            precision: ratio(self.rightly_matched, self.matched),
            recall: ratio(self.rightly_matched, self.same),
            f1: ratio(2 * self.rightly_matched, self.matched + self.same),
            pairs: self.pairs,
            wrongly_matched: self.matched - self.rightly_matched,
        }
    }
}
