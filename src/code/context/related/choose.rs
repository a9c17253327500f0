//! Fills a budget with the snippets that a need values most.

use std::collections::HashMap;

use super::need::Need;
use super::snippet::{Reason, Snippet};
use crate::door::{Cleared, Door};

const MAX_REASONS: usize = 3;
/// What remains of the worth of a name, and of a file, each time that it is shown.
const NAME_DECAY: f32 = 0.55;
const FILE_DECAY: f32 = 0.7;
const USUAL_SNIPPET_BYTES: f32 = 600.0;

/// Masks a file whole, because a snippet could begin inside a private key, and once however many prompts show it.
pub(super) struct Masker<'a> {
    door: &'a Door,
    /// By path and length, since a snippet may hold only some of its file. None if masking changes nothing, as is usual.
    masked: HashMap<(String, usize), Option<Cleared>>,
}

/// Hands out the snippets of one batch.
pub(super) struct Chooser<'a> {
    snippets: Vec<Snippet<'a>>,
}

impl<'a> Masker<'a> {
    pub fn new(door: &'a Door) -> Self {
        Self { door, masked: HashMap::new() }
    }

    fn write(&mut self, snippet: &Snippet, out: &mut String) {
        let mask =
            || Some(self.door.file(snippet.path, &snippet.text).unwrap_or_default()).filter(|it| **it != *snippet.text);
        let masked = self.masked.entry((snippet.path.into(), snippet.text.len())).or_insert_with(mask);
        snippet.write(masked.as_deref().unwrap_or(&snippet.text), out);
    }
}

impl<'a> Chooser<'a> {
    pub fn new(snippets: Vec<Snippet<'a>>) -> Self {
        Self { snippets }
    }

    /// The text for every agent. What it shows is not offered again.
    pub fn shared(&mut self, need: &Need, budget: usize, masker: &mut Masker) -> String {
        let (text, taken) = self.fill(need, budget, masker);
        let rest = std::mem::take(&mut self.snippets).into_iter().enumerate();
        self.snippets = rest.filter(|(at, _)| !taken.contains(at)).map(|(_, snippet)| snippet).collect();
        text
    }

    pub fn own(&self, need: &Need, budget: usize, masker: &mut Masker) -> String {
        self.fill(need, budget, masker).0
    }

    /// Takes the best snippet again and again, spreading over names and files, then lays them out in file order.
    fn fill(&self, need: &Need, mut budget: usize, masker: &mut Masker) -> (String, Vec<usize>) {
        let candidates = self.snippets.iter().enumerate().map(|(at, snippet)| Candidate::of(at, snippet, need));
        let mut candidates: Vec<Candidate> = candidates.collect();
        let mut chosen = Vec::new();
        loop {
            candidates.retain(|candidate| candidate.snippet.bytes < budget && candidate.worth() >= need.min_worth);
            let worths = candidates.iter().map(Candidate::worth).enumerate();
            let Some((place, _)) = worths.min_by(|a, b| b.1.total_cmp(&a.1)) else { break };
            let best = candidates.remove(place);
            let mut text = heading(best.snippet.path, &best.reasons);
            masker.write(best.snippet, &mut text);
            let Some(left) = budget.checked_sub(text.len()) else { continue };
            budget = left;
            candidates.iter_mut().for_each(|candidate| candidate.give_way_to(&best));
            chosen.push((best.snippet.path, best.snippet.lines.first(), best.at, text));
        }
        chosen.sort();
        chosen.into_iter().map(|(.., at, text)| (text, at)).unzip()
    }
}

/// A snippet as one need sees it.
struct Candidate<'a> {
    at: usize,
    snippet: &'a Snippet<'a>,
    reasons: Vec<&'a Reason<'a>>,
    /// What each reason is still worth.
    scores: Vec<f32>,
    /// For the snippet's size, and for what is already shown of its file.
    factor: f32,
}

impl<'a> Candidate<'a> {
    fn of(at: usize, snippet: &'a Snippet, need: &Need) -> Self {
        let reasons: Vec<&Reason> = snippet.reasons.iter().filter(|it| need.wants(it.relation, it.subject)).collect();
        let factor = (USUAL_SNIPPET_BYTES / snippet.bytes as f32).powf(0.3).min(1.2);
        Self { at, snippet, scores: reasons.iter().map(|reason| reason.score).collect(), reasons, factor }
    }

    /// The best reason counts in full, and the others half.
    fn worth(&self) -> f32 {
        let best = self.scores.iter().copied().fold(0.0, f32::max);
        (self.scores.iter().sum::<f32>() + best) / 2.0 * self.factor
    }

    fn give_way_to(&mut self, shown: &Self) {
        if self.snippet.path == shown.snippet.path {
            self.factor *= FILE_DECAY;
        }
        for (reason, score) in self.reasons.iter().zip(&mut self.scores) {
            if shown.reasons.iter().any(|other| other.relation == reason.relation && other.subject == reason.subject) {
                *score *= NAME_DECAY;
            }
        }
    }
}

/// `reasons` are sorted, best first.
fn heading(path: &str, reasons: &[&Reason]) -> String {
    let best = reasons.first().map_or(0.0, |reason| reason.score);
    let mut wordings: Vec<&str> = Vec::new();
    for reason in reasons.iter().take(MAX_REASONS).filter(|reason| reason.score * 3.0 >= best) {
        if !wordings.contains(&reason.wording.as_str()) {
            wordings.push(&reason.wording);
        }
    }
    format!("~ {}: {}\n", path.escape_debug(), wordings.join(", ").replace(char::is_control, " "))
}
