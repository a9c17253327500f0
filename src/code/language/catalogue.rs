//! The embedded languages, and which file is in which. A test loads each one, so a fault in them is ours and panics.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{LazyLock, OnceLock};

use ast_grep_language::SupportLang;
use include_dir::{Dir, include_dir};
use serde::de::DeserializeOwned;
use toml::Table;

use super::definition::{Files, Language};

pub(super) static FOLDER: Dir = include_dir!("$CARGO_MANIFEST_DIR/rules/languages");
static DEFAULTS: LazyLock<Table> = LazyLock::new(|| {
    let text = embedded("defaults.toml").expect("the defaults are embedded");
    read("defaults.toml", text.split_once("## Paths").expect("the keys of files come first").1)
});
static UNKNOWN: LazyLock<Language> =
    LazyLock::new(|| Language::new("unknown", &Files::default(), DEFAULTS.clone(), None));
static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| FOLDER.dirs().map(Entry::of).collect());
static BY_ENDING: LazyLock<HashMap<&str, &Entry>> = LazyLock::new(|| index(|files| &files.endings));
static BY_NAME: LazyLock<HashMap<&str, &Entry>> = LazyLock::new(|| index(|files| &files.names));

/// A language that may not be loaded yet.
struct Entry {
    name: String,
    files: Files,
    /// Its `language.toml` after the first empty line.
    rest: &'static str,
    language: OnceLock<Language>,
}

impl Entry {
    fn of(folder: &Dir) -> Self {
        let name = folder.path().to_string_lossy().into_owned();
        let text = embedded(&format!("{name}/language.toml")).unwrap_or_else(|| panic!("{name} has no language.toml"));
        let files_bytes = text.split_inclusive('\n').take_while(|line| !line.trim().is_empty()).map(str::len).sum();
        let (files, rest) = text.split_at(files_bytes);
        Self { files: read(&name, files), name, rest, language: OnceLock::new() }
    }

    fn language(&self) -> &Language {
        self.language.get_or_init(|| {
            let mut keys = DEFAULTS.clone();
            keys.extend(read::<Table>(&self.name, self.rest));
            Language::new(&self.name, &self.files, keys, embedded(&format!("{}/items.scm", self.name)))
        })
    }

    fn grammar_for(&self, ending: &str) -> Option<SupportLang> {
        let lists_it = |endings: &Vec<String>| endings.iter().any(|own| own.eq_ignore_ascii_case(ending));
        self.files.grammars.iter().find(|(_, endings)| lists_it(endings)).map(|(grammar, _)| *grammar)
    }
}

impl Language {
    /// In order of name. This loads them all.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        ENTRIES.iter().map(Entry::language)
    }

    /// The defaults, which stand for a file of no known language.
    pub fn unknown() -> &'static Self {
        &UNKNOWN
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        ENTRIES.iter().find(|entry| entry.name == name).map(Entry::language)
    }

    /// By a file's ending or its name.
    pub fn of(path: &str) -> Option<&'static Self> {
        by_path(path).map(Entry::language)
    }

    /// By a file's path, or else by its shebang.
    pub fn of_file(path: &str, text: &str) -> Option<&'static Self> {
        by_path(path).or_else(|| by_shebang(text)).map(Entry::language)
    }

    /// The language whose projects a manifest describes.
    pub fn of_manifest(path: &str) -> Option<&'static Self> {
        ENTRIES.iter().find(|entry| is_one_of(path, &entry.files.manifests)).map(Entry::language)
    }

    pub fn with_grammar(grammar: SupportLang) -> Option<&'static Self> {
        ENTRIES.iter().find(|entry| entry.files.grammars.contains_key(&grammar)).map(Entry::language)
    }
}

/// The grammars that may parse a file, that of its own language first.
pub fn grammars(path: &str, text: &str) -> Vec<SupportLang> {
    if let Some(own) = by_ending(path) {
        let others = ENTRIES.iter().filter(|entry| entry.name != own.name);
        return [own].into_iter().chain(others).filter_map(|entry| entry.grammar_for(ending(path))).collect();
    }
    let Some(entry) = by_path(path).or_else(|| by_shebang(text)) else { return Vec::new() };
    Vec::from_iter(entry.grammar_for(""))
}

pub fn is_lock_file(path: &str) -> bool {
    ENTRIES.iter().any(|entry| is_one_of(path, &entry.files.lock_files))
}

/// Whether a file says what a project depends on, or how it is built.
pub fn is_manifest(path: &str) -> bool {
    ENTRIES.iter().any(|entry| is_one_of(path, &entry.files.manifests))
}

/// Whether a path looks like that of a test, an example or a benchmark.
pub fn is_test_path(path: &str) -> bool {
    Language::of(path).unwrap_or(Language::unknown()).test_paths.is_match(path)
}

fn by_path(path: &str) -> Option<&'static Entry> {
    by_ending(path).or_else(|| BY_NAME.get(path.rsplit('/').next()?).copied())
}

fn by_ending(path: &str) -> Option<&'static Entry> {
    BY_ENDING.get(ending(path).to_ascii_lowercase().as_str()).copied()
}

/// The program is the first word that is not `env`, an option of it, or a variable that it sets.
fn by_shebang(text: &str) -> Option<&'static Entry> {
    let words = text.lines().next()?.strip_prefix("#!")?.split_whitespace();
    let mut programs = words.filter(|word| !word.starts_with('-') && !word.contains('='));
    let program = programs.find_map(|word| word.rsplit('/').next().filter(|name| *name != "env"))?;
    let program = program.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
    ENTRIES.iter().find(|entry| entry.files.interpreters.iter().any(|name| name == program))
}

fn ending(path: &str) -> &str {
    path.rsplit_once('.').map_or("", |(_, ending)| ending)
}

fn is_one_of(path: &str, names: &[String]) -> bool {
    names.iter().any(|name| path.ends_with(name) && Path::new(path).ends_with(name))
}

fn index(keys: fn(&Files) -> &Vec<String>) -> HashMap<&'static str, &'static Entry> {
    ENTRIES.iter().flat_map(|entry| keys(&entry.files).iter().map(move |key| (key.as_str(), entry))).collect()
}

fn embedded(path: &str) -> Option<&'static str> {
    FOLDER.get_file(path)?.contents_utf8()
}

fn read<T: DeserializeOwned>(name: &str, text: &str) -> T {
    toml::from_str(text).unwrap_or_else(|error| panic!("{name} is not a valid language: {error}"))
}
