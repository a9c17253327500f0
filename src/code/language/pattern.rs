//! The two ways in which data describes text.

use std::ops::Range;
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
        // Most texts do not match, and telling so takes no room for groups.
        if !self.is_match(text) {
            return None;
        }
        Some(self.regex().captures(text)?.iter().skip(1).flatten().next()?.as_str())
    }

    /// Where each match lies.
    pub fn spans(&self, text: &str) -> Vec<Range<usize>> {
        if self.is_empty() { Vec::new() } else { self.regex().find_iter(text).map(|found| found.range()).collect() }
    }

    /// The text with spaces in place of each match's filled groups. Every byte keeps its offset.
    pub fn blank(&self, text: &str) -> Option<String> {
        if !self.is_match(text) {
            return None;
        }
        let mut blanked = text.to_owned();
        for found in self.regex().captures_iter(text) {
            for group in found.iter().skip(1).flatten() {
                blanked.replace_range(group.range(), &" ".repeat(group.len()));
            }
        }
        Some(blanked)
    }

    /// The filled groups of each match.
    pub fn find_all<'a>(&self, text: &'a str) -> Vec<Vec<&'a str>> {
        let groups = |found: Captures<'a>| found.iter().skip(1).flatten().map(|group| group.as_str()).collect();
        self.regex().captures_iter(text).map(groups).collect()
    }

    fn regex(&self) -> &Regex {
        // Unicode's own classes are slow to compile, and its word boundary is slow to match.
        let classes = [(r"\w", "[[:word:][:^ascii:]]"), (r"\s", "[[:space:]]"), (r"\b", r"(?-u:\b)")];
        let plain = || classes.iter().fold(self.source.clone(), |source, (class, plain)| source.replace(class, plain));
        let compile = || Regex::new(&plain());
        self.compiled.get_or_init(|| compile().expect("embedded patterns are valid"))
    }
}

/// Texts with which a line may begin after its indentation.
#[derive(Deserialize)]
pub struct Starts(pub Vec<String>);

impl Starts {
    pub fn is_match(&self, line: &str) -> bool {
        let code = line.trim_ascii_start();
        // This runs on every line of a repository, and the first byte settles most.
        self.0.iter().any(|start| start.as_bytes().first() == code.as_bytes().first() && code.starts_with(start))
    }
}
