//! Which files the search reads, and in what order. Reading is most of its cost, so each kind of file has an allowance.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::imports::{self, Resolver};
use super::need::NEEDS;
use super::query::{Lookup, Vicinity};
use super::symbols::Symbols;
use crate::code::context::lexical;
use crate::code::kinds::is_prose;
use crate::code::language::Language;
use crate::domain::tree::file_name;

const MAX_FILES: usize = 4000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Code,
    Test,
    Settings,
    Document,
    /// A file with no ending, which its shebang may show to be code.
    Script,
}

/// A file that the search may read.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    /// Its place among the repository's paths.
    pub file: usize,
    pub role: Role,
    pub language: &'static Language,
}

/// The repository's files, as one change sees them.
pub(super) struct Corpus<'a> {
    pub paths: &'a [String],
    /// By changed file, the files that each of its imports names.
    pub targets: HashMap<&'a str, Vec<Vec<usize>>>,
    changed: &'a [&'a Symbols],
}

impl<'a> Corpus<'a> {
    pub fn new(paths: &'a [String], changed: &'a [&'a Symbols]) -> Self {
        let resolver = Resolver::new(paths, changed.iter().flat_map(|file| &file.imports));
        let resolve = |file: &Symbols| {
            file.imports.iter().map(|import| resolver.resolve(&file.path, file.language, import)).collect()
        };
        Self { paths, targets: changed.iter().map(|file| (file.path.as_str(), resolve(file))).collect(), changed }
    }

    /// How many bytes of one kind of file are read.
    pub fn allowance(&self, role: Role) -> usize {
        const KIB: usize = 1024;
        // Far files are read for their callers, and what is new has none there.
        let is_harmless = |file: &&Symbols| {
            file.only_adds || file.lookups.is_empty() || file.language.test_paths.is_match(&file.path)
        };
        match role {
            Role::Code if self.changed.iter().all(is_harmless) => 2 * 1024 * KIB,
            Role::Code => 12 * 1024 * KIB,
            Role::Settings => 768 * KIB,
            Role::Test | Role::Document => 384 * KIB,
            Role::Script => 256 * KIB,
        }
    }

    pub fn find(&self, path: &str) -> Option<usize> {
        self.paths.binary_search_by(|other| other.as_str().cmp(path)).ok()
    }

    /// First what the changed files import, then files that are named like something in them, then the nearest.
    pub fn reading_order(&self) -> Vec<Entry> {
        let imported: HashSet<usize> = self.targets.values().flatten().flatten().copied().collect();
        let mut heights: HashMap<&str, usize> = HashMap::new();
        for (height, folder) in self.changed.iter().flat_map(|file| lexical::folders(&file.path).enumerate()) {
            heights.entry(folder).and_modify(|least| *least = height.min(*least)).or_insert(height);
        }
        let stems: HashSet<String> = self.changed.iter().map(|file| subject(&file.path)).collect();
        let names: HashSet<String> = self.lookups().map(|lookup| lexical::loosely(&lookup.query.word)).collect();
        let mut ranked: Vec<(usize, Entry)> = Vec::new();
        for entry in self.entries(&imported) {
            let path = &self.paths[entry.file];
            let height = lexical::folders(path).find_map(|folder| heights.get(folder)).copied().unwrap_or_default();
            let subject = subject(path);
            let distance = match entry.role {
                _ if stems.contains(&subject) => height.min(1),
                Role::Test => 2 + height,
                _ if imported.contains(&entry.file) => 1,
                _ if names.contains(&subject) || NEEDS.paths.translations.is_match(path) => 2 + height.min(1),
                _ => 2 + height,
            };
            ranked.push((distance, entry));
        }
        ranked.sort_by_key(|(distance, _)| *distance);
        // A kind of file that abounds must not crowd out the others.
        let mut counts: HashMap<Role, usize> = HashMap::new();
        let has_room = |entry: &Entry| {
            let count = counts.entry(entry.role).or_default();
            *count += 1;
            *count <= if entry.role == Role::Code { MAX_FILES } else { MAX_FILES / 10 }
        };
        ranked.into_iter().map(|(_, entry)| entry).filter(has_room).collect()
    }

    fn lookups(&self) -> impl Iterator<Item = &Lookup> {
        self.changed.iter().flat_map(|file| &file.lookups)
    }

    /// The files in which some lookup could match.
    fn entries(&self, imported: &HashSet<usize>) -> Vec<Entry> {
        let code = self.changed.iter().filter(|file| file.language.is_searchable() && !file.language.is_config);
        let families: BTreeSet<&str> = code.clone().map(|file| file.language.family.as_str()).collect();
        // Any code may read a setting or run a script.
        let wants_all_code = code.clone().all(|file| file.language.is_script);
        let wants_scripts = code.clone().any(|file| file.language.is_script || Language::of(&file.path).is_none());
        let wants_documents = self.lookups().any(|lookup| lookup.vicinity == Vicinity::Gone);
        let changed: HashMap<&str, &Language> = self.changed.iter().map(|file| (&*file.path, file.language)).collect();

        let mut entries = Vec::new();
        for (file, path) in self.paths.iter().enumerate() {
            let language = Language::of(path).or_else(|| changed.get(path.as_str()).copied());
            let role = match language.filter(|language| language.is_searchable()) {
                Some(language) if language.is_config => Some(Role::Settings),
                Some(language) => (wants_all_code || families.contains(&*language.family)).then_some(Role::Code),
                None if wants_documents && is_prose(path) => Some(Role::Document),
                None => (wants_scripts && !file_name(path).contains('.')).then_some(Role::Script),
            };
            let Some(role) = role.filter(|_| imported.contains(&file) || !NEEDS.paths.foreign.is_match(path)) else {
                continue;
            };
            let language = language.unwrap_or(Language::unknown());
            match role {
                Role::Code if language.test_paths.is_match(path) => {
                    entries.push(Entry { file, role: Role::Test, language })
                }
                // The data of tests defines nothing.
                Role::Settings | Role::Document | Role::Script if language.test_paths.is_match(path) => {}
                _ => entries.push(Entry { file, role, language }),
            }
        }
        self.drop_other_locales(&mut entries);
        entries
    }

    /// One locale shows what a key means. A few more show whether a change to a translation reached them.
    fn drop_other_locales(&self, entries: &mut Vec<Entry>) {
        const OTHER_LOCALES: usize = 2;
        let kinds = &NEEDS.paths;
        let is_translation =
            |entry: &Entry| entry.role == Role::Settings && kinds.translations.is_match(&self.paths[entry.file]);
        let is_source = |entry: &Entry| kinds.source_locale.is_match(&self.paths[entry.file]);
        if !entries.iter().any(|entry| is_translation(entry) && is_source(entry)) {
            return;
        }
        let changed =
            self.changed.iter().filter(|file| file.language.is_config && kinds.translations.is_match(&file.path));
        let changed: Vec<&str> = changed.map(|file| file.path.as_str()).collect();
        let mut room = vec![OTHER_LOCALES; changed.len()];
        entries.retain(|entry| {
            if !is_translation(entry) || is_source(entry) {
                return true;
            }
            let path = &self.paths[entry.file];
            let sibling = changed.iter().position(|other| other != path && are_siblings(other, path));
            let Some(left) = sibling.map(|at| &mut room[at]).filter(|left| **left > 0) else { return false };
            *left -= 1;
            changed.binary_search(&path.as_str()).is_err()
        });
    }
}

/// What a file is about: its name, loosely spelt, without the words that mark a test.
pub(super) fn subject(path: &str) -> String {
    let name = lexical::loosely(lexical::stem(path));
    let rest =
        name.strip_prefix("test").or_else(|| ["tests", "test", "spec"].iter().find_map(|end| name.strip_suffix(end)));
    rest.filter(|rest| !rest.is_empty()).map_or_else(|| name.clone(), Into::into)
}

/// Whether two paths are those of variants of one thing, such as `pty_unix.go` and `pty_windows.go`, a source and its
/// header, or files of one name in folders side by side.
pub(super) fn are_siblings(a: &str, b: &str) -> bool {
    let (stem_a, stem_b) = (lexical::stem(a), lexical::stem(b));
    if lexical::folder(a) != lexical::folder(b) {
        let is_index = Language::of(a).is_some_and(|language| imports::is_index(language, a));
        return stem_a == stem_b && !is_index && lexical::height(a, b) <= 2 && lexical::height(b, a) <= 2;
    }
    let (parts_a, parts_b) = (lexical::parts(stem_a), lexical::parts(stem_b));
    parts_a.first() == parts_b.first() || parts_a.last() == parts_b.last() || NEEDS.paths.translations.is_match(a)
}
