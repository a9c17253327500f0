//! What each match is worth to the reviewer of one batch of files.

use std::collections::{BTreeMap, HashMap};

use super::scan::{Hit, Index};
use crate::code::context::lexical;
use crate::code::context::query::{Form, Query};
use crate::code::context::symbols::{Lookup, Symbols, Vicinity};
use crate::code::language::Language;

/// Matches below this are not worth reading their file again.
const MIN_SCORE: f32 = 0.04;

/// A match, with what it is worth.
#[derive(Clone, Copy)]
pub(super) struct Lead<'a> {
    pub query: &'a Query,
    pub line: u32,
    pub score: f32,
}

/// The files with the best matches that no view shows, best first, and in each the best match first.
pub(super) fn leads<'a>(batch: &'a [Symbols], index: &Index, limit: usize) -> Vec<(usize, Vec<Lead<'a>>)> {
    let shown: HashMap<&str, &[(u32, u32)]> = batch.iter().map(|file| (&*file.path, &*file.shown)).collect();
    let is_shown = |hit: &Hit| {
        let ranges = shown.get(&*index.paths[hit.file]).copied().unwrap_or_default();
        ranges.get(ranges.partition_point(|range| range.1 < hit.line)).is_some_and(|range| range.0 <= hit.line)
    };
    let mut scores: BTreeMap<usize, BTreeMap<(u32, &Query), f32>> = BTreeMap::new();
    for (symbols, lookup) in batch.iter().flat_map(|file| file.lookups.iter().map(move |lookup| (file, lookup))) {
        let Some(matches) = index.matches(&lookup.query) else { continue };
        let worth = lookup.weight * rarity(&lookup.query, matches.files, index);
        if worth < MIN_SCORE {
            continue;
        }
        for hit in matches.hits.iter().filter(|hit| !is_shown(hit)) {
            let score = worth * relevance(symbols, lookup, hit, index);
            if score >= MIN_SCORE {
                let best = scores.entry(hit.file).or_default().entry((hit.line, &lookup.query)).or_default();
                *best = best.max(score);
            }
        }
    }

    let mut files: Vec<(usize, Vec<Lead>)> = (scores.into_iter())
        .map(|(file, scores)| {
            let mut leads: Vec<_> =
                scores.into_iter().map(|((line, query), score)| Lead { query, line, score }).collect();
            leads.sort_by(|a, b| b.score.total_cmp(&a.score));
            (file, leads)
        })
        .collect();
    let promise =
        |leads: &[Lead]| leads.iter().zip([1.0, 0.3, 0.2, 0.1]).map(|(lead, share)| lead.score * share).sum::<f32>();
    files.sort_by(|a, b| promise(&b.1).total_cmp(&promise(&a.1)));
    files.truncate(limit);
    files
}

/// One for a name that only a file or two know, and less the more files match.
fn rarity(query: &Query, matching_files: usize, index: &Index) -> f32 {
    let spread = |files: usize, usual: f32| (usual / files.max(1) as f32).min(1.0);
    if query.form != Form::Definition {
        return spread(matching_files, 3.0).powf(0.7);
    }
    // What the whole repository uses is either well known or a namesake from a library.
    spread(matching_files, 1.0).powf(0.8) * spread(index.mentioning(&query.word).len(), 10.0).powf(0.4)
}

/// How likely a match is to mean the same thing as the changed file does, and to matter.
fn relevance(changed: &Symbols, lookup: &Lookup, hit: &Hit, index: &Index) -> f32 {
    let (origin, path) = (changed.path.as_str(), index.paths[hit.file].as_str());
    let height = lexical::folders(origin).take_while(|folder| !path.starts_with(folder)).count();
    let nearness = match height {
        _ if path == origin => 1.2,
        _ if lookup.query.form != Form::Definition => 1.0 - 0.12 * height.min(4) as f32,
        // A far definition is a namesake unless an import leads to it.
        _ if changed.imports.contains(&lexical::loosely(lexical::stem(path))) => 1.0,
        _ if changed.imports.contains(&lexical::loosely(&lookup.query.word)) => 0.9,
        0 | 1 => 0.9,
        _ if path.split('/').any(|folder| changed.imports.contains(&lexical::loosely(folder))) => 0.7,
        _ => 0.3,
    };
    let vicinity = match &lookup.vicinity {
        Vicinity::Anywhere => 1.0,
        Vicinity::With(word) if index.mentioning(word).binary_search(&hit.file).is_ok() => 1.2,
        Vicinity::With(word) if path.split(['/', '.']).any(|part| part == word) => 1.2,
        // A method is often called on a value whose type goes unnamed, but is always defined beside that name.
        Vicinity::With(_) if lookup.query.form == Form::Definition => 0.1,
        Vicinity::With(_) if lookup.query.word.contains('_') => 0.7,
        Vicinity::With(_) => 0.25,
        Vicinity::Private if path.starts_with(module_folder(origin)) => 1.0,
        Vicinity::Private => 0.05,
    };
    let is_config = |path| Language::of(path).is_some_and(|language| language.is_config);
    let kind = match (is_config(path), hit.in_test) {
        (true, _) => 0.3,
        _ if !is_config(origin) && Language::of(path) != Language::of(origin) => 0.1,
        (_, true) => 0.3,
        _ => 1.0,
    };
    nearness * vicinity * kind
}

/// The start of every path that can see a file's private items.
fn module_folder(path: &str) -> &str {
    let mut endings = Language::of(path).into_iter().flat_map(|language| &language.module_endings);
    endings.find_map(|ending| path.strip_suffix(ending)).unwrap_or(path)
}
