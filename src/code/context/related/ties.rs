//! What ties a changed file to another: imports either way, a package, a type's name, or a like name.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use super::corpus::{self, Corpus};
use super::imports::Import;
use super::scan::{self, Index, Matches};
use super::symbols::Symbols;
use crate::code::context::lexical;

/// What ties one changed file to the rest of the repository.
pub(super) struct Ties<'a> {
    pub origin: &'a Symbols,
    pub corpus: &'a Corpus<'a>,
    pub index: &'a Index,
    /// The files that each of its imports names, and all of those.
    targets: &'a [Vec<usize>],
    pub imported: HashSet<usize>,
    pub importers: Option<&'a Matches>,
    /// The start of every path that can see its private items.
    pub module: &'a str,
    /// Which files are its siblings, as far as that has been asked.
    siblings: RefCell<HashMap<u32, bool>>,
}

/// A file that has a match.
pub(super) struct Place<'a> {
    pub entry: u32,
    pub file: usize,
    pub path: &'a str,
}

impl<'a> Ties<'a> {
    pub fn of(origin: &'a Symbols, corpus: &'a Corpus, index: &'a Index) -> Self {
        let targets = &corpus.targets[origin.path.as_str()];
        let ending = origin.language.module_ending.spans(&origin.path).first().map(|span| span.start);
        Self {
            origin,
            corpus,
            index,
            targets,
            imported: targets.iter().flatten().copied().collect(),
            importers: scan::importers_of(origin).and_then(|query| index.matches(&query)),
            siblings: RefCell::default(),
            module: &origin.path[..ending.unwrap_or(origin.path.len())],
        }
    }

    pub fn import_of(&self, name: &str) -> Option<(&Import, &[usize])> {
        let imports = self.origin.imports.iter().zip(self.targets);
        imports.map(|(import, files)| (import, &files[..])).find(|(import, _)| import.names.iter().any(|it| it == name))
    }

    pub fn mentions(&self, place: &Place, word: &str) -> bool {
        self.index.mentioning(word).binary_search(&place.entry).is_ok()
    }

    pub fn is_sibling(&self, place: &Place) -> bool {
        let mut known = self.siblings.borrow_mut();
        *known.entry(place.entry).or_insert_with(|| corpus::are_siblings(&self.origin.path, place.path))
    }

    pub fn is_in_package(&self, place: &Place) -> bool {
        self.origin.language.folder_is_package && lexical::folder(place.path) == lexical::folder(&self.origin.path)
    }

    pub fn names_type_of(&self, place: &Place) -> bool {
        self.origin.types.contains(&lexical::loosely(lexical::stem(place.path)))
    }
}
