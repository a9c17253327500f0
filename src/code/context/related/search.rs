//! The search from end to end.

use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;

use super::choose::{Chooser, Masker};
use super::corpus::{Corpus, Entry};
use super::need::{Need, Relation};
use super::rank::{self, Lead};
use super::scan::Index;
use super::symbols::Symbols;
use super::{digests, snippet};

use crate::domain::tree::Tree;
use crate::door::Visible;

/// One file is read for snippets for every so many bytes of budget.
const BUDGET_PER_FILE: usize = 500;

/// The files that one prompt shows, and what is wanted for them. Each need comes with its budget in bytes.
pub struct Batch<'a> {
    pub files: &'a [Symbols],
    pub shared: (&'a Need, usize),
    pub own: Vec<(&'a Need, usize)>,
}

pub struct Related {
    pub shared: String,
    /// One text for each of the batch's own needs. None repeats what is shared.
    pub own: Vec<String>,
}

/// The related code of each batch. `changed` are the files of all batches, each once.
pub fn related(changed: &[Symbols], batches: &[Batch], head: &Visible) -> Vec<Related> {
    if changed.is_empty() {
        return Vec::new();
    }
    let (paths, changed) = (head.paths(), Vec::from_iter(changed));
    let corpus = Corpus::new(&paths, &changed);
    let index = Index::build(&changed, &corpus, head);
    let mut masker = Masker::new(&head.door);
    batches.iter().map(|batch| for_batch(batch, &corpus, &index, head, &mut masker)).collect()
}

fn for_batch(batch: &Batch, corpus: &Corpus, index: &Index, head: &Visible, masker: &mut Masker) -> Related {
    let needs = || batch.own.iter().chain([&batch.shared]).filter(|(_, budget)| *budget > 0);
    let is_wanted = |relation| needs().any(|(need, _)| need.has(relation));
    let leads = rank::leads(batch.files, corpus, index, &is_wanted);
    // What is shared is taken from the agents' best, so they look that much further.
    let depth = |budget: usize| (budget + batch.shared.1 / 2).div_ceil(BUDGET_PER_FILE);
    let promising: BTreeSet<usize> =
        needs().flat_map(|(need, budget)| best_files(&leads, need, depth(*budget))).collect();
    let mut snippets = Vec::new();
    for (entry, leads) in promising.into_iter().map(|at| &leads[at]) {
        let path = corpus.paths[entry.file].as_str();
        let Some(text) = snippet::unmasked(head, path) else { continue };
        let shown = batch.files.iter().find(|file| file.path == path).map_or(&[][..], |file| &file.shown);
        snippets.extend(snippet::around(path, entry.language, &Rc::from(text), shown, leads));
    }
    if is_wanted(Relation::Reference) {
        let defining = snippets.iter().filter(|it| it.reasons.iter().any(|why| why.relation == Relation::Definition));
        let found: HashSet<&str> = defining.map(|snippet| snippet.path).collect();
        snippets.extend(digests::imported(batch.files, corpus, &found, head));
    }
    if is_wanted(Relation::Tooling) {
        snippets.extend(digests::tooling(batch.files, corpus, head));
    }
    let mut chooser = Chooser::new(snippets);
    let shared = chooser.shared(batch.shared.0, batch.shared.1, masker);
    Related { shared, own: batch.own.iter().map(|(need, budget)| chooser.own(need, *budget, masker)).collect() }
}

/// The places in `leads` of the files that promise a need the most.
fn best_files(leads: &[(Entry, Vec<Lead>)], need: &Need, limit: usize) -> Vec<usize> {
    let promise = |leads: &[Lead]| -> f32 {
        let wanted = leads.iter().filter(|lead| need.wants(lead.relation, lead.query.subject()));
        wanted.zip([1.0, 0.5, 0.4, 0.3]).map(|(lead, share)| lead.score * share).sum()
    };
    let promises = leads.iter().map(|(_, leads)| promise(leads)).enumerate();
    let mut files: Vec<(usize, f32)> = promises.filter(|(_, promise)| *promise >= need.min_worth).collect();
    files.sort_by(|a, b| b.1.total_cmp(&a.1));
    files.into_iter().take(limit).map(|(at, _)| at).collect()
}
