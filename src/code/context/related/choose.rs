//! Fills a budget with the snippets that a need values most.

use std::collections::HashMap;

use super::need::{Need, Relation};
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
    /// None for a file that masking leaves as it is, as it does nearly all.
    masked: HashMap<String, Option<Cleared>>,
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
        let masked = self.masked.entry(snippet.path.into()).or_insert_with(mask);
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
        let wanted = |snippet| reasons_for(need, snippet);
        let mut candidates: Vec<(usize, Vec<&Reason>)> =
            self.snippets.iter().map(wanted).enumerate().filter(|(_, reasons)| !reasons.is_empty()).collect();
        let mut names: HashMap<(&str, Relation), f32> = HashMap::new();
        let mut files: HashMap<&str, f32> = HashMap::new();
        let mut chosen = Vec::new();
        loop {
            let worth = |(at, reasons): &(usize, Vec<&Reason>)| {
                let snippet = &self.snippets[*at];
                let scores = reasons.iter().map(|it| it.score * names.get(&(it.subject, it.relation)).unwrap_or(&1.0));
                let (sum, best) = scores.fold((0.0, 0.0f32), |(sum, best), score| (sum + score, best.max(score)));
                let brevity = (USUAL_SNIPPET_BYTES / snippet.bytes as f32).powf(0.3).min(1.2);
                (sum + best) / 2.0 * brevity * files.get(snippet.path).unwrap_or(&1.0)
            };
            candidates.retain(|(at, _)| self.snippets[*at].bytes < budget);
            let best = candidates.iter().map(worth).enumerate().min_by(|a, b| b.1.total_cmp(&a.1));
            let Some((place, _)) = best.filter(|&(_, worth)| worth >= need.min_worth) else { break };
            let (at, reasons) = candidates.remove(place);
            let snippet = &self.snippets[at];
            let mut text = heading(snippet.path, &reasons);
            masker.write(snippet, &mut text);
            let Some(left) = budget.checked_sub(text.len()) else { continue };
            budget = left;
            reasons.iter().for_each(|it| *names.entry((it.subject, it.relation)).or_insert(1.0) *= NAME_DECAY);
            *files.entry(snippet.path).or_insert(1.0) *= FILE_DECAY;
            chosen.push((snippet.path, snippet.lines.first(), at, text));
        }
        chosen.sort();
        chosen.into_iter().map(|(.., at, text)| (text, at)).unzip()
    }
}

fn reasons_for<'s, 'a>(need: &Need, snippet: &'s Snippet<'a>) -> Vec<&'s Reason<'a>> {
    snippet.reasons.iter().filter(|reason| need.wants(reason.relation, reason.subject)).collect()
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
