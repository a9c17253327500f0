//! The contents of `rules/credentials.toml`, which explains each pattern.

use std::sync::{LazyLock, OnceLock};

use regex::Regex;
use serde::Deserialize;

pub(super) static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    toml::from_str(include_str!("../../rules/credentials.toml")).expect("the embedded credentials.toml is valid")
});

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(super) struct Patterns {
    pub key_files: Pattern,
    pub environment_files: Pattern,
    pub exempt_files: Pattern,
    key: String,
    copy: String,
    pub harmless: Pattern,
    pub values: Vec<Values>,
    pub blocks: Vec<Block>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Values {
    pub files: Pattern,
    pub patterns: Vec<Pattern>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(super) struct Block {
    #[serde(default)]
    pub next_line: bool,
    pub needs: Option<Pattern>,
    pub opens: Pattern,
    pub value: Pattern,
}

/// Compiled when it is first used, since most runs need few.
#[derive(Deserialize)]
#[serde(transparent)]
pub(super) struct Pattern {
    source: String,
    #[serde(skip)]
    compiled: OnceLock<Regex>,
}

impl Pattern {
    pub fn regex(&self) -> &Regex {
        self.compiled.get_or_init(|| {
            let source = self.source.replace("KEY", &PATTERNS.key).replace("COPY", &PATTERNS.copy);
            Regex::new(&source).expect("the patterns of credentials.toml are valid")
        })
    }
}
