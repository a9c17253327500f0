//! One pass over the repository, nearest files first, that finds every query's matches.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::code::context::lexical;
use crate::code::context::query::Query;
use crate::code::context::symbols::{Symbols, Vicinity};
use crate::code::language::{Language, is_test_path};
use crate::domain::tree::Tree;

const MAX_FILES: usize = 4000;
const MAX_CODE_BYTES: usize = 12 * 1024 * 1024;
/// Tests and configuration are often the bulk of a repository, and seldom what a reviewer lacks.
const MAX_MINOR_BYTES: usize = 512 * 1024;
/// Larger files are mostly generated.
const MAX_FILE_BYTES: usize = 512 * 1024;
/// Matches are counted everywhere, but kept only from this many files for each query.
const MAX_FILES_KEPT: usize = 32;
const MAX_HITS_IN_FILE: usize = 4;
/// A changed file's first matches are often those that its view already shows.
const MAX_HITS_IN_CHANGED_FILE: usize = 24;

#[derive(Default)]
pub(super) struct Index<'a> {
    /// The files that were scanned. All else names them by their place here.
    pub paths: Vec<String>,
    words: HashMap<&'a str, Word<'a>>,
}

#[derive(Default)]
struct Word<'a> {
    /// The files that mention it, ascending.
    files: Vec<usize>,
    queries: BTreeMap<&'a Query, Matches>,
}

#[derive(Default)]
pub(super) struct Matches {
    /// How many files have a match.
    pub files: usize,
    pub hits: Vec<Hit>,
    latest_file: Option<usize>,
    in_latest_file: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Hit {
    pub file: usize,
    pub line: u32,
    pub in_test: bool,
}

impl<'a> Index<'a> {
    pub fn build(changed: &[&'a Symbols], head: &dyn Tree) -> Self {
        let mut index = Self::default();
        for lookup in changed.iter().flat_map(|symbols| &symbols.lookups) {
            index.words.entry(&lookup.query.word).or_default().queries.entry(&lookup.query).or_default();
            if let Vicinity::With(word) = &lookup.vicinity {
                index.words.entry(word).or_default();
            }
        }
        if index.words.is_empty() {
            return index;
        }
        let sieve = Sieve::of(index.words.keys().copied());
        let changed_paths: BTreeSet<&str> = changed.iter().map(|symbols| symbols.path.as_str()).collect();
        let (mut code_room, mut minor_room) = (MAX_CODE_BYTES, MAX_MINOR_BYTES);
        for (path, language) in index.nearest_first(&changed_paths, head.paths()) {
            let room = if is_minor(&path, language) { &mut minor_room } else { &mut code_room };
            if *room == 0 {
                continue;
            }
            let Ok(text) = head.text(&path) else { continue };
            if text.len() <= MAX_FILE_BYTES {
                let limit = if changed_paths.contains(&*path) { MAX_HITS_IN_CHANGED_FILE } else { MAX_HITS_IN_FILE };
                index.scan(path, language, &text, &sieve, limit);
            }
            *room = room.saturating_sub(text.len());
        }
        index
    }

    pub fn matches(&self, query: &Query) -> Option<&Matches> {
        self.words.get(query.word.as_str())?.queries.get(query)
    }

    /// The files that mention a word, ascending.
    pub fn mentioning(&self, word: &str) -> &[usize] {
        self.words.get(word).map_or(&[], |word| &word.files)
    }

    fn nearest_first(&self, changed: &BTreeSet<&str>, paths: Vec<String>) -> Vec<(String, &'static Language)> {
        let mut languages: Vec<&Language> = changed.iter().filter_map(|path| Language::searchable(path)).collect();
        languages.sort_by_key(|language| &language.name);
        languages.dedup();
        // Any code may read a setting.
        let only_config = languages.iter().all(|language| language.is_config);
        let is_wanted = |language: &Language| only_config || language.is_config || languages.contains(&language);

        let mut heights: HashMap<&str, usize> = HashMap::new();
        for (height, folder) in changed.iter().flat_map(|path| lexical::folders(path).enumerate()) {
            heights.entry(folder).and_modify(|least| *least = height.min(*least)).or_insert(height);
        }
        let subjects: BTreeSet<&str> = changed.iter().flat_map(|path| lexical::stem(path).split('_')).collect();
        let mut ranked: Vec<_> = (paths.into_iter())
            .filter_map(|path| {
                let language = Language::searchable(&path)
                    .filter(|language| is_wanted(language) && !language.foreign_paths.is_match(&path))?;
                let height = *lexical::folders(&path).find_map(|folder| heights.get(folder))?;
                let stem = lexical::stem(&path);
                let is_named = self.words.contains_key(stem) || stem.split('_').any(|part| subjects.contains(part));
                let distance = if is_named { height.min(1) } else { height };
                Some((distance + if is_minor(&path, language) { 2 } else { 0 }, path, language))
            })
            .collect();
        ranked.sort_by_key(|&(distance, ..)| distance);
        ranked.into_iter().take(MAX_FILES).map(|(_, path, language)| (path, language)).collect()
    }

    fn scan(&mut self, path: String, language: &Language, text: &str, sieve: &Sieve, limit: usize) {
        let file = self.paths.len();
        let mut in_test = is_test_path(&path);
        self.paths.push(path);
        for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| lexical::is_searchable(language, line)) {
            in_test |= language.tests_below.is_match(line);
            for (start, name) in lexical::words(line).filter(|(_, name)| sieve.may_hold(name)) {
                let Some(word) = self.words.get_mut(name) else { continue };
                if word.files.last() != Some(&file) {
                    word.files.push(file);
                }
                for (query, matches) in &mut word.queries {
                    if matches.has_room(file, limit) && query.matches(language, line, start) {
                        matches.record(Hit { file, line: number, in_test });
                    }
                }
            }
        }
    }
}

impl Matches {
    fn has_room(&self, file: usize, limit: usize) -> bool {
        self.latest_file != Some(file) || self.files <= MAX_FILES_KEPT && self.in_latest_file < limit
    }

    fn record(&mut self, hit: Hit) {
        if self.latest_file.replace(hit.file) != Some(hit.file) {
            self.files += 1;
            self.in_latest_file = 0;
        }
        self.in_latest_file += 1;
        if self.files <= MAX_FILES_KEPT {
            self.hits.push(hit);
        }
    }
}

/// Turns most words away by their length and three of their bytes, which is far cheaper than hashing them.
struct Sieve(Vec<bool>);

impl Sieve {
    fn of<'a>(words: impl Iterator<Item = &'a str>) -> Self {
        let mut slots = vec![false; 1 << u16::BITS];
        words.for_each(|word| slots[Self::slot(word)] = true);
        Self(slots)
    }

    fn may_hold(&self, word: &str) -> bool {
        self.0[Self::slot(word)]
    }

    fn slot(word: &str) -> usize {
        let byte = |index: usize| word.as_bytes().get(index).copied().unwrap_or_default();
        let key =
            u32::from_le_bytes([byte(0), byte(word.len() / 2), byte(word.len().wrapping_sub(1)), word.len() as u8]);
        (key.wrapping_mul(0x9e37_79b1) >> u16::BITS) as usize
    }
}

fn is_minor(path: &str, language: &Language) -> bool {
    language.is_config || is_test_path(path)
}
