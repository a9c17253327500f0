//! The two ways in which data describes text.

use std::sync::OnceLock;

use regex::{Captures, Regex};
use serde::Deserialize;

/// An embedded regular expression, compiled on first use. An empty one matches nothing.
#[derive(Deserialize)]
#[serde(transparent)]
pub struct Pattern {
    source: String,
    #[serde(skip)]
    compiled: OnceLock<Regex>,
}

impl Pattern {
    pub fn is_empty(&self) -> bool {
        self.source.is_empty()
    }

    pub fn is_match(&self, text: &str) -> bool {
        !self.is_empty() && self.regex().is_match(text)
    }

    /// The first filled group of the first match.
    pub fn find<'a>(&self, text: &'a str) -> Option<&'a str> {
        Some(self.regex().captures(text)?.iter().skip(1).flatten().next()?.as_str())
    }

    /// The filled groups of each match.
    pub fn find_all<'a>(&self, text: &'a str) -> Vec<Vec<&'a str>> {
        let groups = |found: Captures<'a>| found.iter().skip(1).flatten().map(|group| group.as_str()).collect();
        self.regex().captures_iter(text).map(groups).collect()
    }

    fn regex(&self) -> &Regex {
        // Unicode's own class of word characters is slow to compile.
        let compile = || Regex::new(&self.source.replace(r"\w", "[[:word:][:^ascii:]]"));
        self.compiled.get_or_init(|| compile().expect("embedded patterns are valid"))
    }
}

/// Texts with which a line may begin after its indentation.
#[derive(Deserialize)]
pub struct Starts(pub Vec<String>);

impl Starts {
    pub fn is_match(&self, line: &str) -> bool {
        let code = line.trim_ascii_start();
        self.0.iter().any(|start| code.starts_with(start))
    }
}
