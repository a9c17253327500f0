//! Gathers the lookups of one changed file.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::imports::Import;
use super::need::Relation;
use super::query::{Form, Lookup, Query, Vicinity};
use crate::code::context::layout::Layout;
use crate::code::context::lexical;
use crate::code::language::{ItemKind, Language};

/// For each relation.
const MAX_LOOKUPS: usize = 50;
const MAX_NAMED_FILES: usize = 20;
const MIN_WORD_BYTES: usize = 3;
/// A lookup that weighs less can bring nothing worth showing.
const MIN_WEIGHT: f32 = 0.15;

pub(super) struct Collector<'a> {
    pub path: &'a str,
    pub language: &'a Language,
    pub layout: &'a Layout<'a>,
    /// How much the current row counts.
    pub weight: f32,
    /// The names that imports bind.
    pub imported: HashSet<&'a str>,
    /// What the file itself declares.
    pub own: HashMap<&'a str, ItemKind>,
    /// The items whose consumers are sought already, by index, each with the weight that they have.
    pub changed_items: BTreeMap<usize, f32>,
    /// Paths that the changed lines quote.
    pub named_files: BTreeSet<String>,
    /// The head's lines without their indentation, and its words. Both are empty if the change removes nothing.
    lines_left: HashSet<&'a str>,
    words_left: HashSet<&'a str>,
    found: BTreeMap<(Relation, Query), (f32, Vicinity)>,
}

impl<'a> Collector<'a> {
    pub fn new(path: &'a str, language: &'a Language, layout: &'a Layout<'a>, imports: &'a [Import]) -> Self {
        let removes = language.is_searchable() && layout.rows.iter().any(|row| row.is_removed() && row.fresh);
        let left = || layout.rows.iter().filter(|row| removes && !row.is_removed()).map(|row| row.text.trim());
        let added = layout.rows.iter().filter(|row| removes && row.side.is_some() && !row.is_removed());
        Self {
            path,
            language,
            layout,
            weight: 1.0,
            imported: imports.iter().flat_map(|import| &import.names).map(String::as_str).collect(),
            own: layout.items.iter().map(|item| (item.name.as_str(), item.kind)).collect(),
            changed_items: BTreeMap::new(),
            named_files: BTreeSet::new(),
            lines_left: left().collect(),
            words_left: added.flat_map(|row| lexical::words(row.text)).map(|(_, word)| word).collect(),
            found: BTreeMap::new(),
        }
    }

    /// Whether the file no longer has a removed line.
    pub fn is_line_gone(&self, line: &str) -> bool {
        !self.lines_left.contains(line.trim())
    }

    /// Whether the added lines lack some word of a removed name or text.
    pub fn is_gone(&self, text: &str) -> bool {
        lexical::words(text).any(|(_, word)| !self.words_left.contains(word))
    }

    pub fn add(&mut self, word: &str, form: Form, relation: Relation, weight: f32, vicinity: Vicinity) {
        // Ruby's names may end in a sign, and those of shell may hold hyphens.
        let (word, weight) = (word.trim_end_matches(['!', '?', '=']), weight * self.weight);
        let (word, form) = match (lexical::longest_word(word), form) {
            (Some(longest), Form::Use | Form::Call) if longest != word => (longest, Form::Phrase(word.into())),
            (Some(longest), Form::Definition) if longest != word => (longest, Form::Key(word.into())),
            (_, form) => (word, form),
        };
        let is_name = word.len() >= MIN_WORD_BYTES && !word.starts_with(char::is_numeric);
        let stands_alone = !matches!(form, Form::Key(_) | Form::Phrase(_) | Form::Line(_));
        if weight < MIN_WEIGHT || !is_name || stands_alone && self.language.is_built_in(word) {
            return;
        }
        let best = self.found.entry((relation, Query::new(word, form))).or_insert((0.0, Vicinity::Anywhere));
        if weight > best.0 {
            *best = (weight, vicinity);
        }
    }

    pub fn add_phrase(&mut self, phrase: &str, relation: Relation, weight: f32, vicinity: Vicinity) {
        if let Some(word) = lexical::longest_word(phrase) {
            self.add(word, Form::Phrase(phrase.into()), relation, weight, vicinity);
        }
    }

    /// The weightiest lookups of each relation, and the quoted paths.
    pub fn finish(self) -> (Vec<Lookup>, Vec<String>) {
        let lookup = |((relation, query), (weight, vicinity))| Lookup { query, relation, weight, vicinity };
        let mut all: Vec<Lookup> = self.found.into_iter().map(lookup).collect();
        // Of equal weights, the longer name is the likelier to be the project's own.
        let promise = |lookup: &Lookup| lookup.weight + lookup.query.word.len() as f32 / 1000.0;
        all.sort_by(|a, b| a.relation.cmp(&b.relation).then(promise(b).total_cmp(&promise(a))));
        let kept = all.chunk_by(|a, b| a.relation == b.relation).flat_map(|run| run.iter().take(MAX_LOOKUPS));
        (kept.cloned().collect(), self.named_files.into_iter().take(MAX_NAMED_FILES).collect())
    }
}
