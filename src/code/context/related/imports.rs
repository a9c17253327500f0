//! What a changed file imports, and which files of the repository those are.
//!
//! Every language names a module by the end of its path, so one way of matching serves them all.

use std::collections::{HashMap, HashSet};

use crate::code::context::lexical;
use crate::code::context::rows::Row;
use crate::code::language::Language;
use crate::domain::tree::file_name;

const MAX_IMPORTS: usize = 100;
const MAX_NAMES: usize = 60;
const MAX_STATEMENT_ROWS: usize = 60;
/// How many files of one name are compared with an import.
const MAX_NAMESAKES: usize = 400;
const SEPARATORS: [char; 4] = ['/', '\\', ':', '.'];

#[derive(Debug, Clone)]
pub(super) struct Import {
    /// As it is written.
    pub module: String,
    /// The words of the statement, among which are the names that it binds.
    pub names: Vec<String>,
    pub age: Age,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Age {
    Unchanged,
    Altered,
    New,
}

/// The imports among a file's rows, and for each row whether it is part of one.
pub(super) fn find(language: &Language, rows: &[Row]) -> (Vec<Import>, Vec<bool>) {
    let (mut imports, mut in_import) = (Vec::new(), vec![false; rows.len()]);
    let mut removed = HashSet::new();
    for (index, row) in rows.iter().enumerate().filter(|(_, row)| lexical::is_searchable(language, row.text)) {
        let Some(module) = language.imported(row.text) else { continue };
        let (mut first, mut last) = (index, index);
        if row.text.trim_start().starts_with('}') {
            let mut above = (index.saturating_sub(MAX_STATEMENT_ROWS)..index).rev();
            first = above.find(|&other| rows[other].text.contains('{')).unwrap_or(index);
        } else if row.text.trim_end().ends_with(['{', '(']) {
            let closes = |text: &str| text.trim_start().starts_with(['}', ')']) && !text.ends_with(',');
            let mut below = (index..rows.len()).take(MAX_STATEMENT_ROWS);
            last = below.find(|&other| closes(rows[other].text)).unwrap_or(index);
        }
        in_import[first..=last].fill(true);
        if row.is_removed() {
            removed.insert(module);
        }
        if row.is_removed() || imports.len() == MAX_IMPORTS {
            continue;
        }
        let statement = &rows[first..=last];
        // Of the module's own words, only the last can be a name in the file.
        let own = module.trim_end_matches(SEPARATORS).rsplit(SEPARATORS).next().unwrap_or_default();
        let text: Vec<String> = statement.iter().map(|row| row.text.replacen(module, &format!(" {own} "), 1)).collect();
        let names = text.iter().flat_map(|line| lexical::words(line)).map(|(_, word)| word.to_owned());
        let age = match statement.iter().filter(|row| row.fresh && !row.is_removed()).count() {
            0 => Age::Unchanged,
            fresh if fresh < statement.len() || removed.contains(module) => Age::Altered,
            _ => Age::New,
        };
        imports.push(Import { module: module.into(), names: names.take(MAX_NAMES).collect(), age });
    }
    (imports, in_import)
}

/// The name by which others import a file.
pub(super) fn module_name<'a>(language: &Language, path: &'a str) -> &'a str {
    if is_index(language, path) { file_name(lexical::folder(path).trim_end_matches('/')) } else { lexical::stem(path) }
}

/// How the paths of a module and of those below it start.
pub(super) fn module_path<'a>(language: &Language, path: &'a str) -> &'a str {
    if is_index(language, path) { lexical::folder(path) } else { without_ending(path) }
}

pub(super) fn is_index(language: &Language, path: &str) -> bool {
    language.index_files.iter().any(|name| name == lexical::stem(path))
}

/// Finds the files that imports name.
pub(super) struct Resolver<'a> {
    paths: &'a [String],
    /// For each word that some import has, the files that are called so, and those whose folder is.
    files: HashMap<&'a str, Vec<usize>>,
    in_folder: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Resolver<'a> {
    pub fn new(paths: &'a [String], imports: impl Iterator<Item = &'a Import>) -> Self {
        let mut wanted: HashSet<&str> = HashSet::new();
        for import in imports {
            wanted.extend(segments(&import.module).chain(import.names.iter().map(String::as_str)));
        }
        let mut resolver = Self { paths, files: HashMap::new(), in_folder: HashMap::new() };
        for (index, path) in paths.iter().enumerate() {
            let keys = [(without_ending(path), &mut resolver.files), (lexical::folder(path), &mut resolver.in_folder)];
            for (name, table) in keys {
                if let Some(last) = segments(name).next_back().filter(|last| wanted.contains(last)) {
                    table.entry(last).or_default().push(index);
                }
            }
        }
        resolver
    }

    /// The files that an import names. There are several if it names a package, or lists modules.
    pub fn resolve(&self, origin: &str, language: &Language, import: &Import) -> Vec<usize> {
        let mut module = import.module.as_str();
        let named = Language::of(module).filter(|named| named.family == language.family || module.contains('/'));
        if named.is_some() {
            module = without_ending(module);
        }
        let family = &named.unwrap_or(language).family;
        let is_relative = module.starts_with("./") || module.starts_with("../");
        let mut wanted: Vec<&str> = segments(module).filter(|part| !language.own_qualifiers.contains(*part)).collect();
        if wanted.first().is_some_and(|root| !is_relative && language.is_built_in(root)) {
            return Vec::new();
        }
        if is_relative {
            let home = lexical::folders(origin).nth(module.matches("../").count()).unwrap_or_default();
            wanted.splice(0..0, segments(home));
        }
        let search = Search { origin, language, family, is_relative, is_own: module.starts_with(['.', '@', '$', '~']) };
        let mut found = self.best(&search, &wanted);
        if !module.contains('/') && named.is_none() {
            // The statement may list modules below the one that it names, or end in a name inside a module.
            for name in &import.names {
                found.extend(self.best(&search, &[&wanted[..], &[name.as_str()]].concat()));
            }
            if found.is_empty() && wanted.len() > 1 {
                found = self.best(&search, &wanted[..wanted.len() - 1]);
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The files whose path, or whose folder's, ends most like `wanted`. Of equals, the nearest.
    fn best(&self, search: &Search, wanted: &[&str]) -> Vec<usize> {
        let Some(last) = wanted.last() else { return Vec::new() };
        let listed = |table: &'_ HashMap<&str, Vec<usize>>| -> Vec<usize> {
            table.get(last).into_iter().flatten().take(MAX_NAMESAKES).copied().collect()
        };
        let files = listed(&self.files).into_iter().map(|file| (file, without_ending(&self.paths[file])));
        let members = listed(&self.in_folder).into_iter().filter(|&file| search.stands_for_folder(&self.paths[file]));
        let mut ranked = Vec::new();
        for (file, name) in files.chain(members.map(|file| (file, lexical::folder(&self.paths[file])))) {
            let path = &self.paths[file];
            if let Some(matched) = search.matched(wanted, name)
                && path != search.origin
                && Language::of(path).is_some_and(|language| language.family == search.family)
            {
                ranked.push(((matched, usize::MAX - lexical::height(search.origin, path)), file));
            }
        }
        let best = ranked.iter().map(|(rank, _)| *rank).max();
        ranked.into_iter().filter(|(rank, _)| Some(*rank) == best).map(|(_, file)| file).collect()
    }
}

struct Search<'a> {
    origin: &'a str,
    language: &'a Language,
    family: &'a str,
    /// Whether the import gives a whole path.
    is_relative: bool,
    /// Whether it starts as only a name inside the project does.
    is_own: bool,
}

impl Search<'_> {
    fn stands_for_folder(&self, path: &str) -> bool {
        self.language.folder_is_package || is_index(self.language, path)
    }

    /// How many segments agree at the end. None if too few do for the import to mean this file or folder.
    fn matched(&self, wanted: &[&str], name: &str) -> Option<usize> {
        let matched = wanted.iter().rev().zip(segments(name).rev()).take_while(|(a, b)| **a == *b).count();
        let (is_all_of_import, is_all_of_path) = (matched == wanted.len(), matched == segments(name).count());
        let is_in_reach = self.origin.starts_with(lexical::folder(name.trim_end_matches('/')));
        // An import may start with an alias, or with the name of its package in place of `src`.
        let is_in_package =
            || self.is_own || segments(name).any(|part| lexical::loosely(part) == lexical::loosely(wanted[0]));
        let fits = match matched {
            _ if self.is_relative => is_all_of_import && is_all_of_path,
            1 if is_all_of_import => self.is_own || is_in_reach || !self.language.imports_every_name,
            1 => is_all_of_path || wanted.len() == 2 && is_in_package(),
            _ => true,
        };
        fits.then_some(matched)
    }
}

fn segments(name: &str) -> impl DoubleEndedIterator<Item = &str> {
    name.split(SEPARATORS).map(|part| part.trim_start_matches(['@', '$', '~'])).filter(|part| !part.is_empty())
}

fn without_ending(path: &str) -> &str {
    let ending = file_name(path).rsplit_once('.').map_or(0, |(_, ending)| ending.len() + 1);
    let name = &path[..path.len() - ending];
    name.strip_suffix(".d").unwrap_or(name)
}
