//! Code outside the views that bears on a change: scan for matches, rank them, and fill a budget with snippets.

mod rank;
mod scan;
mod snippet;

use std::collections::HashMap;

use self::rank::Lead;
use self::scan::Index;

use super::query::Form;
use super::rows::write_cut_line;
use super::symbols::Symbols;
use crate::code::language::Language;
use crate::domain::tree::Tree;

/// One file is read for snippets for every so many bytes of budget.
const BUDGET_PER_FILE: usize = 500;
const MAX_SNIPPETS_IN_FILE: usize = 12;
const MAX_REASONS: usize = 3;
/// A snippet worth less is left out even if there is room, as every agent pays to read it.
const MIN_WORTH: f32 = 0.15;
/// What remains of the worth of a name, and of a file, each time that it is shown.
const NAME_DECAY: f32 = 0.6;
const FILE_DECAY: f32 = 0.85;
const USUAL_SNIPPET_BYTES: f32 = 800.0;

/// One text for each batch of files, within its budget of bytes.
pub fn related(batches: &[(&[Symbols], usize)], head: &dyn Tree) -> Vec<String> {
    let changed: Vec<&Symbols> = batches.iter().flat_map(|&(batch, _)| batch).collect();
    let index = Index::build(&changed, head);
    let text = |&(batch, budget): &(&[Symbols], usize)| {
        let mut candidates = Vec::new();
        for (file, leads) in rank::leads(batch, &index, budget.div_ceil(BUDGET_PER_FILE)) {
            let path = index.paths[file].as_str();
            let (Ok(text), Some(language)) = (head.text(path), Language::of(path)) else { continue };
            let shown = batch.iter().find(|symbols| symbols.path == path).map_or(&[][..], |symbols| &symbols.shown);
            candidates.extend(snippets(path, language, &text, shown, &leads));
        }
        choose(candidates, budget)
    };
    batches.iter().map(text).collect()
}

struct Snippet<'a> {
    path: &'a str,
    /// Best first, and one for each word.
    leads: Vec<Lead<'a>>,
    first: usize,
    code: String,
}

impl Snippet<'_> {
    fn heading(&self) -> String {
        let best = self.leads.first().map_or(0.0, |lead| lead.score);
        let telling = self.leads.iter().take(MAX_REASONS).filter(|lead| lead.score * 3.0 >= best);
        let reasons: Vec<String> = telling.map(|lead| lead.query.to_string()).collect();
        format!("~ {}: {}\n", self.path.escape_debug(), reasons.join(", "))
    }
}

/// What shows a line.
#[derive(Clone, Copy, PartialEq)]
enum Holder {
    Free,
    View,
    Snippet(usize),
}

/// Snippets that overlap neither each other nor the view. Better leads claim their lines first.
fn snippets<'a>(
    path: &'a str,
    language: &Language,
    text: &str,
    shown: &[(u32, u32)],
    leads: &[Lead<'a>],
) -> Vec<Snippet<'a>> {
    let lines: Vec<&str> = text.lines().collect();
    let mut holders = vec![Holder::Free; lines.len()];
    for &(first, last) in shown {
        holders
            .iter_mut()
            .take(last as usize)
            .skip(first.saturating_sub(1) as usize)
            .for_each(|holder| *holder = Holder::View);
    }
    let mut snippets: Vec<Snippet> = Vec::new();
    for &lead in leads {
        let line = lead.line as usize - 1;
        match holders.get(line) {
            Some(&Holder::Snippet(at))
                if snippets[at].leads.iter().all(|other| other.query.word != lead.query.word) =>
            {
                snippets[at].leads.push(lead);
            }
            Some(Holder::Free) if snippets.len() < MAX_SNIPPETS_IN_FILE => {
                let extent = match lead.query.form {
                    Form::Definition | Form::Implementation => snippet::definition(language, &lines, line),
                    _ => snippet::usage(language, &lines, line),
                };
                let is_free = |other: &usize| holders[*other] == Holder::Free;
                let first = (extent.lines.start..line).rev().take_while(is_free).last().unwrap_or(line);
                let last = (line..extent.lines.end).take_while(is_free).last().unwrap_or(line);
                holders[first..=last].fill(Holder::Snippet(snippets.len()));

                let mut code = String::new();
                if let Some(header) = extent.header.filter(|&header| header < first) {
                    write_cut_line(&mut code, ' ', header as u32 + 1, lines[header]);
                    code.push_str("…\n");
                }
                (first..=last).for_each(|line| write_cut_line(&mut code, ' ', line as u32 + 1, lines[line]));
                snippets.push(Snippet { path, leads: vec![lead], first, code });
            }
            _ => {}
        }
    }
    snippets
}

/// Takes the best snippet again and again, spreading over names and files, then lays them out in file order.
fn choose(mut candidates: Vec<Snippet>, mut budget: usize) -> String {
    let mut names: HashMap<(&str, bool), f32> = HashMap::new();
    let mut files: HashMap<&str, f32> = HashMap::new();
    let mut chosen = Vec::new();
    loop {
        let worth = |snippet: &Snippet| {
            let scores = snippet.leads.iter().map(|lead| lead.score * names.get(&topic(lead)).unwrap_or(&1.0));
            let (sum, best) = scores.fold((0.0, 0.0f32), |(sum, best), score| (sum + score, best.max(score)));
            let brevity = (USUAL_SNIPPET_BYTES / snippet.code.len() as f32).powf(0.3).min(1.2);
            (sum + best) / 2.0 * brevity * files.get(snippet.path).unwrap_or(&1.0)
        };
        candidates.retain(|snippet| snippet.code.len() < budget);
        let best = candidates.iter().map(worth).enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
        let Some((at, _)) = best.filter(|&(_, worth)| worth >= MIN_WORTH) else { break };
        let snippet = candidates.swap_remove(at);
        let text = snippet.heading() + &snippet.code;
        let Some(left) = budget.checked_sub(text.len()) else { continue };
        budget = left;
        snippet.leads.iter().for_each(|lead| *names.entry(topic(lead)).or_insert(1.0) *= NAME_DECAY);
        *files.entry(snippet.path).or_insert(1.0) *= FILE_DECAY;
        chosen.push((snippet.path, snippet.first, text));
    }
    chosen.sort();
    chosen.into_iter().map(|(.., text)| text).collect()
}

/// Showing a name's users does not make its definition any less needed.
fn topic<'a>(lead: &Lead<'a>) -> (&'a str, bool) {
    (&lead.query.word, lead.query.form == Form::Definition)
}
