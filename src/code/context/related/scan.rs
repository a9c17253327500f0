//! One pass over the repository, in the corpus's order, that finds every query's matches.

use std::collections::{HashMap, HashSet};

use super::corpus::{Corpus, Entry, Role};
use super::imports::module_name;
use super::need::Relation;
use super::query::{Form, Line, Query, Vicinity};
use super::symbols::Symbols;
use crate::code::context::lexical;
use crate::code::language::Language;
use crate::domain::text;
use crate::domain::tree::{Tree, file_name};

/// Larger files are mostly generated.
const MAX_FILE_BYTES: usize = 512 * 1024;
/// One large file does not use up the allowance of its kind.
const MAX_CHARGE_BYTES: usize = 192 * 1024;
/// A query that matches in so many files is not tried on more.
const MAX_MATCHING_FILES: usize = 48;
const MAX_HITS_IN_FILE: usize = 3;
/// A changed file's first matches are often those that its view already shows.
const MAX_HITS_IN_CHANGED_FILE: usize = 16;

#[derive(Default)]
pub(super) struct Index {
    /// The files that were scanned. All else names them by their place here.
    pub entries: Vec<Entry>,
    words: HashMap<String, Word>,
}

#[derive(Default)]
struct Word {
    /// The files that mention it, ascending.
    files: Vec<u32>,
    queries: Vec<(Query, Matches)>,
}

#[derive(Default)]
pub(super) struct Matches {
    /// How many files have a match.
    pub files: usize,
    /// Ascending by file.
    pub hits: Vec<Hit>,
    in_latest_file: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Hit {
    pub entry: u32,
    pub line: u32,
    pub in_test: bool,
    /// Whether it declares a function and leaves the body to another place.
    pub is_prototype: bool,
}

/// The query that finds a changed file's importers.
pub(super) fn importers_of(file: &Symbols) -> Option<Query> {
    let package = file_name(lexical::folder(&file.path).trim_end_matches('/'));
    // Where a private name is the folder's, an import names nothing but the folder.
    let names_folders = file.language.folder_is_package && !file.language.module_ending.is_empty();
    let module = if names_folders { package } else { module_name(file.language, &file.path) };
    Some(Query::new(lexical::longest_word(module)?, Form::Import(module.into())))
}

impl Index {
    pub fn build(changed: &[&Symbols], corpus: &Corpus, head: &dyn Tree) -> Self {
        let mut index = Self::default();
        for file in changed.iter().filter(|file| !file.lookups.is_empty()) {
            importers_of(file).iter().for_each(|query| index.seek(query));
            for lookup in &file.lookups {
                index.seek(&lookup.query);
                // A use means the changed item more surely if nothing else is called so.
                if lookup.relation == Relation::Consumer && matches!(lookup.query.form, Form::Use | Form::Call) {
                    index.seek(&Query::new(&lookup.query.word, Form::Definition));
                }
                if let Vicinity::With(word) = &lookup.vicinity {
                    index.words.entry(word.clone()).or_default();
                }
            }
        }
        if index.words.is_empty() {
            return index;
        }
        let sieve = Sieve::of(index.words.keys());
        let changed_paths: HashSet<&str> = changed.iter().map(|file| file.path.as_str()).collect();
        let mut rooms: HashMap<Role, usize> = HashMap::new();
        for mut entry in corpus.reading_order() {
            let path = &corpus.paths[entry.file];
            let room = rooms.entry(entry.role).or_insert_with(|| corpus.allowance(entry.role));
            if *room == 0 {
                continue;
            }
            // Nothing but line numbers leaves the scan, so it needs no masking.
            let Ok(bytes) = head.read(path) else { continue };
            *room = room.saturating_sub(bytes.len().min(MAX_CHARGE_BYTES));
            if bytes.len() > MAX_FILE_BYTES || text::is_binary(&bytes) {
                continue;
            }
            let text = text::decode(&bytes);
            if entry.role == Role::Script {
                let Some(language) = Language::of_file(path, &text) else { continue };
                entry = Entry { role: Role::Code, language, ..entry };
            }
            let limit = if changed_paths.contains(&**path) { MAX_HITS_IN_CHANGED_FILE } else { MAX_HITS_IN_FILE };
            index.scan(entry, path, &text, &sieve, limit);
        }
        index
    }

    pub fn matches(&self, query: &Query) -> Option<&Matches> {
        self.words.get(&query.word)?.queries.iter().find(|(known, _)| known == query).map(|(_, matches)| matches)
    }

    /// The files that mention a word, ascending.
    pub fn mentioning(&self, word: &str) -> &[u32] {
        self.words.get(word).map_or(&[], |word| &word.files)
    }

    fn seek(&mut self, query: &Query) {
        if self.matches(query).is_none() {
            self.words.entry(query.word.clone()).or_default().queries.push((query.clone(), Matches::default()));
        }
    }

    fn scan(&mut self, entry: Entry, path: &str, text: &str, sieve: &Sieve, limit: usize) {
        let (place, language) = (self.entries.len() as u32, entry.language);
        self.entries.push(entry);
        let tests_start = language.tests_below.spans(text).first().map(|span| span.start);
        let mut offset = 0;
        for (number, end) in (1..).zip(memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()])) {
            let (start, line) = (offset, text[offset..end].trim_ascii());
            offset = text.len().min(end + 1);
            if entry.role != Role::Document && !lexical::is_searchable(language, line) {
                continue;
            }
            let in_test = entry.role == Role::Test || tests_start.is_some_and(|tests| tests <= start);
            let hit = Hit { entry: place, line: number, in_test, is_prototype: false };
            let mut searched = None;
            for span in lexical::word_spans(line).filter(|span| sieve.may_hold(&line.as_bytes()[span.clone()])) {
                let Some(word) = self.words.get_mut(&line[span.clone()]) else { continue };
                if word.files.last() != Some(&place) {
                    word.files.push(place);
                }
                let whole = searched.get_or_insert_with(|| {
                    Line::new(language, path, &text[..start], text[start..end].trim_ascii_end())
                });
                let column = span.start + whole.text.len() - line.len();
                for (query, matches) in &mut word.queries {
                    if matches.has_room(hit, limit) && query.matches(whole, column) {
                        let is_prototype = query.form == Form::Definition
                            && language.has_prototypes
                            && ends_without_body(&text[start..]);
                        matches.record(Hit { is_prototype, ..hit });
                    }
                }
            }
        }
    }
}

/// Whether the declaration with which a text starts is a signature and a semicolon.
fn ends_without_body(text: &str) -> bool {
    let end = text.find([';', '{', '=', '#']).filter(|&end| text[end..].starts_with(';'));
    end.is_some_and(|end| text[..end].contains('('))
}

impl Matches {
    /// The hits of each file.
    pub fn by_file(&self) -> impl Iterator<Item = &[Hit]> {
        self.hits.chunk_by(|a, b| a.entry == b.entry)
    }

    pub fn is_in(&self, entry: u32) -> bool {
        self.hits.binary_search_by_key(&entry, |hit| hit.entry).is_ok()
    }

    fn has_room(&self, hit: Hit, limit: usize) -> bool {
        match self.hits.last() {
            Some(last) if last.entry == hit.entry => last.line != hit.line && self.in_latest_file < limit,
            _ => self.files < MAX_MATCHING_FILES,
        }
    }

    fn record(&mut self, hit: Hit) {
        if self.hits.last().is_none_or(|last| last.entry != hit.entry) {
            self.files += 1;
            self.in_latest_file = 0;
        }
        self.in_latest_file += 1;
        self.hits.push(hit);
    }
}

/// Turns most words away by their length and three of their bytes, which is far cheaper than hashing them.
struct Sieve(Vec<bool>);

impl Sieve {
    fn of<'a>(words: impl Iterator<Item = &'a String>) -> Self {
        let mut slots = vec![false; 1 << u16::BITS];
        words.for_each(|word| slots[Self::slot(word.as_bytes())] = true);
        Self(slots)
    }

    fn may_hold(&self, word: &[u8]) -> bool {
        self.0[Self::slot(word)]
    }

    fn slot(word: &[u8]) -> usize {
        let [first, .., last] = *word else { return 0 };
        let key = u32::from_le_bytes([first, word[word.len() / 2], last, word.len() as u8]);
        (key.wrapping_mul(0x9e37_79b1) >> u16::BITS) as usize
    }
}
