//! What each match is worth to the reviewers of one batch of files.

use std::collections::{BTreeMap, HashMap};

use super::corpus::{self, Corpus, Entry, Role};
use super::need::Relation;
use super::query::{Form, Lookup, Query};
use super::scan::{Hit, Index, Matches};
use super::symbols::Symbols;
use super::ties::Ties;
use crate::code::context::lexical;

/// A match worth less adds nothing to a snippet.
const MIN_SCORE: f32 = 0.08;
/// What a function's signature is worth beside its body.
const PROTOTYPE_SHARE: f32 = 0.3;
/// How many files one lookup may lead to.
const MAX_FILES_A_LOOKUP: usize = 8;

/// A match, with what it is worth.
#[derive(Clone, Copy)]
pub(super) struct Lead<'a> {
    pub query: &'a Query,
    pub relation: Relation,
    pub line: u32,
    pub score: f32,
}

/// The files with matches that no view shows, and in each the best match first.
pub(super) fn leads<'a>(
    batch: &'a [Symbols],
    corpus: &Corpus,
    index: &Index,
    is_wanted: &dyn Fn(Relation) -> bool,
) -> Vec<(Entry, Vec<Lead<'a>>)> {
    let shown: HashMap<usize, &[(u32, u32)]> =
        batch.iter().filter_map(|file| Some((corpus.find(&file.path)?, &*file.shown))).collect();
    let is_shown = |hit: &Hit| {
        let ranges = shown.get(&index.entries[hit.entry as usize].file).copied().unwrap_or_default();
        ranges.get(ranges.partition_point(|range| range.1 < hit.line)).is_some_and(|range| range.0 <= hit.line)
    };
    let mut scores: BTreeMap<u32, BTreeMap<(u32, Relation, &Query), f32>> = BTreeMap::new();
    for origin in batch.iter().filter(|file| !file.lookups.is_empty()) {
        let (ties, subject) = (Ties::of(origin, corpus, index), corpus::subject(&origin.path));
        for lookup in origin.lookups.iter().filter(|lookup| may_be_seen_as(lookup.relation).any(is_wanted)) {
            let Some(matches) = index.matches(&lookup.query) else { continue };
            for (hits, worth) in worthy_files(lookup, matches, &ties, index) {
                let entry = index.entries[hits[0].entry as usize];
                let path = &corpus.paths[entry.file];
                let nearness = 1.0 - 0.05 * lexical::height(&origin.path, path).min(5) as f32;
                for hit in hits.iter().filter(|hit| !is_shown(hit)) {
                    let Some((relation, share)) = seen_from(lookup, hit, entry.role) else { continue };
                    let is_own_test = relation == Relation::Test && corpus::subject(path) == subject;
                    let score = worth * share * if is_own_test { 1.5 } else { nearness };
                    if score >= MIN_SCORE {
                        let best = scores.entry(hit.entry).or_default().entry((hit.line, relation, &lookup.query));
                        best.and_modify(|best| *best = best.max(score)).or_insert(score);
                    }
                }
            }
        }
    }
    let of_file = |(entry, scores): (u32, BTreeMap<(u32, Relation, &'a Query), f32>)| {
        let lead = |((line, relation, query), score)| Lead { query, relation, line, score };
        let mut leads: Vec<Lead> = scores.into_iter().map(lead).collect();
        leads.sort_by(|a, b| b.score.total_cmp(&a.score));
        (index.entries[entry as usize], leads)
    };
    scores.into_iter().map(of_file).collect()
}

/// The hits of the files that are most likely to mean the same thing, each with what a hit there is worth.
fn worthy_files<'m>(lookup: &Lookup, matches: &'m Matches, ties: &Ties, index: &Index) -> Vec<(&'m [Hit], f32)> {
    let strengths = matches.by_file().map(|hits| (hits, ties.strength(lookup, hits[0].entry)));
    let mut files: Vec<(&[Hit], f32)> = strengths.filter(|(_, strength)| *strength > 0.0).collect();
    files.sort_by(|a, b| b.1.total_cmp(&a.1));
    let (tests, mut files): (Vec<_>, Vec<_>) = files.into_iter().partition(|(hits, _)| hits[0].in_test);
    let spread = |files: usize, usual: f32, power: f32| (usual / files.max(1) as f32).min(1.0).powf(power);
    let rarity = match lookup.relation {
        Relation::Definition => {
            // A name means one thing, so a likelier definition rules out the others.
            let has_body = |hits: &[Hit]| hits.iter().any(|hit| !hit.is_prototype);
            let best = files.iter().find(|(hits, _)| has_body(hits)).map_or(0.0, |(_, strength)| *strength);
            files.retain(|(_, strength)| *strength >= best);
            let bodies = files.iter().filter(|(hits, _)| has_body(hits)).count();
            if bodies == 1 {
                files.retain(|(hits, _)| has_body(hits));
            }
            // What the whole repository uses is well known.
            spread(bodies, 1.5, 0.9) * spread(index.mentioning(&lookup.query.word).len(), 12.0, 0.3)
        }
        Relation::Consumer | Relation::Test => spread(files.len(), 4.0, 0.5),
        Relation::Sibling | Relation::State => spread(files.len(), 4.0, 0.7),
        Relation::Reference | Relation::Tooling => spread(files.len(), 3.0, 1.0),
    };
    let kept = files.into_iter().take(MAX_FILES_A_LOOKUP).chain(tests.into_iter().take(MAX_FILES_A_LOOKUP));
    kept.map(|(hits, strength)| (hits, lookup.weight * strength * rarity)).collect()
}

/// Every relation that `seen_from` can give a lookup's hits.
fn may_be_seen_as(relation: Relation) -> impl Iterator<Item = Relation> {
    let other = match relation {
        Relation::Consumer | Relation::Reference => Some(Relation::Test),
        Relation::Definition => Some(Relation::Reference),
        _ => None,
    };
    other.into_iter().chain([relation])
}

/// How a hit relates to the change, given the kind of file that it is in, and what share of its worth it keeps.
fn seen_from(lookup: &Lookup, hit: &Hit, role: Role) -> Option<(Relation, f32)> {
    match (lookup.relation, hit.in_test) {
        (Relation::Test, is_test) => is_test.then_some((Relation::Test, 1.0)),
        (Relation::Consumer, true) => Some((Relation::Test, 0.6)),
        (Relation::Reference, true) if !matches!(lookup.query.form, Form::Key(_)) => Some((Relation::Test, 0.4)),
        (_, true) => None,
        (Relation::Definition, _) if role == Role::Settings => Some((Relation::Reference, 1.0)),
        (Relation::Definition, _) if hit.is_prototype => Some((Relation::Definition, PROTOTYPE_SHARE)),
        (relation, _) => Some((relation, 1.0)),
    }
}
