//! One `language.toml`. `rules/languages/defaults.toml` explains the fields.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use ast_grep_core::tree_sitter::LanguageExt;
use ast_grep_language::SupportLang;
use serde::Deserialize;
use toml::Table;
use tree_sitter::Query;

use super::pattern::{Pattern, Starts};
use super::toolchain::ToolchainFile;

/// The keys that tell which files are a language's. They are all that is read of a language that a run does not meet.
#[derive(Deserialize, Default)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub(super) struct Files {
    pub endings: Vec<String>,
    pub names: Vec<String>,
    pub interpreters: Vec<String>,
    pub grammars: HashMap<SupportLang, Vec<String>>,
    pub lock_files: Vec<String>,
    pub manifests: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Language {
    #[serde(skip)]
    pub name: String,
    #[serde(skip)]
    pub grammars: HashMap<SupportLang, Vec<String>>,

    pub family: String,
    pub is_config: bool,
    pub test_paths: Pattern,
    pub is_script: bool,
    pub folder_is_package: bool,
    pub index_files: Vec<String>,
    pub module_ending: Pattern,

    pub comments: Starts,
    pub comment_ends: Vec<String>,
    pub quotes: String,
    pub declarations: Pattern,
    pub has_prototypes: bool,
    pub imports: Pattern,
    pub imports_every_name: bool,
    pub attributes: Starts,
    pub before_implemented: Pattern,
    pub implemented: Pattern,
    pub owner: Pattern,
    pub signature_rest: Pattern,
    pub before_matched: Pattern,
    pub after_matched: Pattern,
    pub tests_below: Pattern,
    pub modifiers: HashSet<String>,
    pub path_separator: String,
    pub own_qualifiers: HashSet<String>,
    pub constructors: HashSet<String>,
    pub after_call: Pattern,
    pub after_macro: Pattern,
    pub bare_calls: bool,
    pub public: Pattern,
    pub private: Pattern,
    ubiquitous: HashSet<String>,
    builtins: HashSet<String>,

    pub preamble: HashSet<String>,
    pub unparsed: Pattern,
    pub skims: bool,
    pub test_item: Pattern,
    pub test_block: Pattern,
    #[serde(skip)]
    items: Option<&'static str>,
    #[serde(skip)]
    queries: HashMap<SupportLang, OnceLock<Query>>,

    pub toolchain: Vec<ToolchainFile>,
    pub suites: Vec<Suite>,
    pub checks: Vec<CheckFile>,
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

/// A file that configures the build, the type checker or a linter.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CheckFile {
    pub names: Vec<String>,
    pub part: Option<Pattern>,
}

impl Language {
    /// `keys` are all but those of `files`, and `items` is the text of its `items.scm`.
    pub(super) fn new(name: &str, files: &Files, keys: Table, items: Option<&'static str>) -> Self {
        let language: Self = keys.try_into().unwrap_or_else(|error| panic!("{name} is not a valid language: {error}"));
        let family = if language.family.is_empty() { name.into() } else { language.family.clone() };
        let queries = files.grammars.keys().map(|grammar| (*grammar, OnceLock::new())).collect();
        Self { name: name.into(), grammars: files.grammars.clone(), family, items, queries, ..language }
    }

    /// Whether the search for related code can read it.
    pub fn is_searchable(&self) -> bool {
        !self.declarations.is_empty()
    }

    /// The name of the function, type, constant or key that a line declares.
    pub fn declared<'a>(&self, line: &'a str) -> Option<&'a str> {
        self.declarations.find(line)
    }

    /// The module that a line imports.
    pub fn imported<'a>(&self, line: &'a str) -> Option<&'a str> {
        self.imports.find(line)
    }

    /// Whether a word is a keyword, or a name from a standard library.
    pub fn is_built_in(&self, word: &str) -> bool {
        self.ubiquitous.contains(word) || self.builtins.contains(word)
    }

    /// The language's `items.scm`, if it has one. Compiling takes milliseconds, so it waits for the first use.
    pub fn item_query(&self, grammar: SupportLang) -> Option<&Query> {
        let source = self.items?;
        let compile = || Query::new(&grammar.get_ts_language(), source).expect("embedded queries are valid");
        Some(self.queries.get(&grammar)?.get_or_init(compile))
    }
}

impl PartialEq for Language {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}
