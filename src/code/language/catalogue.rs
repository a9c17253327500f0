//! The embedded languages. A test loads each one, so a fault in them is a bug of ours and panics.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::{LazyLock, OnceLock};

use ast_grep_core::tree_sitter::LanguageExt;
use ast_grep_language::SupportLang;
use include_dir::{Dir, include_dir};
use serde::Deserialize;
use toml::Table;
use tree_sitter::Query;

use super::pattern::{Pattern, Starts};
use super::toolchain::ToolchainFile;

pub(super) static FOLDER: Dir = include_dir!("$CARGO_MANIFEST_DIR/rules/languages");
static DEFAULTS: LazyLock<Table> = LazyLock::new(|| read(Path::new("defaults.toml")));
static UNKNOWN: LazyLock<Language> = LazyLock::new(|| Language::new("unknown", Table::new()));
static ALL: LazyLock<Vec<Language>> = LazyLock::new(|| {
    let load = |folder: &Path| Language::new(&folder.to_string_lossy(), read(&folder.join("language.toml")));
    FOLDER.dirs().map(Dir::path).map(load).collect()
});

/// One `language.toml`. `rules/languages/defaults.toml` explains the fields.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Language {
    #[serde(skip)]
    pub name: String,
    endings: Vec<String>,
    pub grammars: HashMap<SupportLang, Vec<String>>,
    pub is_config: bool,
    lock_files: Vec<String>,
    manifests: Vec<String>,
    pub test_paths: Pattern,
    pub foreign_paths: Pattern,

    pub comments: Starts,
    pub comment_ends: Vec<String>,
    pub declarations: Pattern,
    pub attributes: Starts,
    pub imports: Starts,
    pub implementations: Starts,
    pub implemented: Pattern,
    pub signature_rest: Pattern,
    pub before_matched: Pattern,
    pub after_matched: Pattern,
    pub tests_below: Pattern,
    pub modifiers: HashSet<String>,
    pub path_separator: String,
    pub own_qualifiers: HashSet<String>,
    pub after_call: Pattern,
    pub after_macro: Pattern,
    pub public: Starts,
    pub module_endings: Vec<String>,
    pub ubiquitous: HashSet<String>,

    pub preamble: HashSet<String>,
    #[serde(skip)]
    queries: HashMap<SupportLang, OnceLock<Query>>,
    pub test_item: Pattern,
    pub test_block: Pattern,

    pub toolchain: Vec<ToolchainFile>,
    pub suites: Vec<Suite>,
}

/// A command that runs tests.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Suite {
    pub endings: Vec<String>,
    pub manifests: Vec<String>,
    #[serde(default)]
    pub holds: String,
    pub command: Vec<String>,
}

impl Language {
    /// In order of name.
    pub fn all() -> &'static [Self] {
        &ALL
    }

    /// The defaults, which stand for a file of no known language.
    pub fn unknown() -> &'static Self {
        &UNKNOWN
    }

    pub fn of(path: &str) -> Option<&'static Self> {
        ALL.iter().find(|language| has_ending(path, &language.endings))
    }

    /// A file's language, if the search for related code can read it.
    pub fn searchable(path: &str) -> Option<&'static Self> {
        Self::of(path).filter(|language| language.is_config || !language.declarations.is_empty())
    }

    pub fn with_grammar(grammar: SupportLang) -> Option<&'static Self> {
        ALL.iter().find(|language| language.grammars.contains_key(&grammar))
    }

    pub fn grammar(&self, path: &str) -> Option<SupportLang> {
        self.grammars.iter().find(|(_, endings)| has_ending(path, endings)).map(|(grammar, _)| *grammar)
    }

    /// The name of the function, type or constant that a line declares.
    pub fn declared<'a>(&self, line: &'a str) -> Option<&'a str> {
        self.declarations.find(line)
    }

    /// The language's `items.scm`, if it has one. Compiling takes milliseconds, so it waits for the first use.
    pub fn item_query(&self, grammar: SupportLang) -> Option<&Query> {
        let source = FOLDER.get_file(format!("{}/items.scm", self.name))?.contents_utf8()?;
        let compile = || Query::new(&grammar.get_ts_language(), source).expect("embedded queries are valid");
        Some(self.queries.get(&grammar)?.get_or_init(compile))
    }

    pub(super) fn new(name: &str, own: Table) -> Self {
        let mut keys = DEFAULTS.clone();
        keys.extend(own);
        let language: Self = keys.try_into().unwrap_or_else(|error| panic!("{name} is not a valid language: {error}"));
        let queries = language.grammars.keys().map(|grammar| (*grammar, OnceLock::new())).collect();
        Self { name: name.into(), queries, ..language }
    }
}

impl PartialEq for Language {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

pub fn is_lock_file(path: &str) -> bool {
    ALL.iter().flat_map(|language| &language.lock_files).any(|name| Path::new(path).ends_with(name))
}

/// Whether a file says what a project depends on, or how it is built.
pub fn is_manifest(path: &str) -> bool {
    ALL.iter().flat_map(|language| &language.manifests).any(|name| Path::new(path).ends_with(name))
}

/// Whether a path looks like that of a test, an example or a benchmark.
pub fn is_test_path(path: &str) -> bool {
    Language::of(path).unwrap_or(Language::unknown()).test_paths.is_match(path)
}

fn has_ending(path: &str, endings: &[String]) -> bool {
    path.rsplit_once('.').is_some_and(|(_, own)| endings.iter().any(|ending| ending.eq_ignore_ascii_case(own)))
}

fn read(path: &Path) -> Table {
    let text = FOLDER.get_file(path).and_then(|file| file.contents_utf8());
    let text = text.unwrap_or_else(|| panic!("{} is missing", path.display()));
    text.parse().unwrap_or_else(|error| panic!("{} is not TOML: {error}", path.display()))
}
