//! What the base shows of a repository's tools. The author of a change has no say in it.

use std::cell::{OnceCell, RefCell};
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use crate::code::kinds::{self, KINDS};
use crate::code::language::Pattern;
use crate::domain::tree::{Tree, file_name};

/// How many files of one ending are searched for generators' headers.
const MAX_SEARCHED_FILES: usize = 5_000;

/// Each answer is worked out when it is first needed, since most changes need none.
pub(super) struct Precedents<'a> {
    base: &'a dyn Tree,
    /// Sorted.
    paths: OnceCell<Vec<String>>,
    /// Whether a folder holds a vendoring tool's record or somebody's licence, by folder.
    signs: RefCell<HashMap<String, bool>>,
    /// By file ending.
    generators: RefCell<HashMap<String, HashSet<String>>>,
}

impl<'a> Precedents<'a> {
    pub fn new(base: &'a dyn Tree) -> Self {
        Self { base, paths: OnceCell::new(), signs: RefCell::default(), generators: RefCell::default() }
    }

    pub fn has_path(&self, pattern: &Pattern) -> bool {
        self.paths().iter().any(|path| pattern.is_match(path))
    }

    /// Whether a path lies in a folder that already holds other people's code.
    pub fn is_vendored(&self, path: &str) -> bool {
        let vendored = &KINDS.vendored;
        path.match_indices('/').any(|(slash, _)| {
            let (folder, rest) = path.split_at(slash + 1);
            let name = file_name(&path[..slash]);
            if vendored.installed.iter().any(|installed| installed == name) {
                return !self.below(folder).is_empty();
            }
            let is_top_subfolder = name.len() == slash && rest.contains('/');
            vendored.folders.iter().any(|known| known == name)
                && (self.has_sign(folder) || is_top_subfolder && self.has_no_own_sign(folder))
        })
    }

    /// Whether the header of a file with the same ending names this generator.
    pub fn has_generator(&self, path: &str, generator: &str) -> bool {
        let mut generators = self.generators.borrow_mut();
        generators.entry(ending(path).into()).or_insert_with(|| self.generators_near(path)).contains(generator)
    }

    fn generators_near(&self, path: &str) -> HashSet<String> {
        let is_alike = |other: &&String| ending(other) == ending(path) && !self.is_vendored(other);
        let mut alike: Vec<&String> = self.paths().iter().filter(is_alike).collect();
        alike.sort_by_cached_key(|other| Reverse(other.bytes().zip(path.bytes()).take_while(|(a, b)| a == b).count()));
        alike.truncate(MAX_SEARCHED_FILES);
        alike.into_iter().filter_map(|other| kinds::generator(other, &self.base.text(other).ok()?)).collect()
    }

    fn has_sign(&self, folder: &str) -> bool {
        let search = || self.below(folder).iter().any(|path| KINDS.vendored.signs.is_match(file_name(path)));
        *self.signs.borrow_mut().entry(folder.into()).or_insert_with(search)
    }

    /// Whether the folder exists, and nothing marks it as a part of the product.
    fn has_no_own_sign(&self, folder: &str) -> bool {
        let below = self.below(folder);
        let holds = |name: &String| below.binary_search(&format!("{folder}{name}")).is_ok();
        !below.is_empty() && !KINDS.vendored.own_signs.iter().any(holds)
    }

    fn below(&self, folder: &str) -> &[String] {
        let from = &self.paths()[self.paths().partition_point(|path| path.as_str() < folder)..];
        &from[..from.partition_point(|path| path.starts_with(folder))]
    }

    fn paths(&self) -> &[String] {
        self.paths.get_or_init(|| self.base.paths())
    }
}

fn ending(path: &str) -> &str {
    Path::new(path).extension().and_then(|ending| ending.to_str()).unwrap_or_default()
}
