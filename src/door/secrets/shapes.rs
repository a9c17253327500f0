//! Secrets that fit on one line, as `rules/checks/secrets.toml` describes them.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use regex::bytes::{Regex, RegexBuilder};
use serde::Deserialize;

use crate::domain::severity::Severity;

/// Random hex digits reach about 3.5 bits a character in a short value, and base64 more.
const MIN_ENTROPY: f64 = 3.0;
/// Random text starts a new run of digits, capitals or small letters at nearly every other character; words do not.
const MAX_MEAN_RUN: usize = 4;

pub static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../rules/checks/secrets.toml")).expect("the embedded secrets.toml is valid")
});

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Catalogue {
    pub title: String,
    pub agent: String,
    pub severity: Severity,
    pub issue: String,
    pub comment: String,
    pub fix: String,
    placeholders: Vec<String>,
    pub leave_alone: Vec<String>,
    pub private_key: Kind,
    pub shapes: Vec<Shape>,
}

/// How a secret is reported.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Kind {
    pub name: String,
    pub severity: Severity,
    #[serde(default)]
    pub common_in_fixtures: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Shape {
    pub kind: Kind,
    #[serde(default)]
    triggers: Vec<String>,
    pattern: String,
    unless: Option<String>,
    #[serde(default)]
    random: bool,
    pub flag: Vec<String>,
    #[serde(skip)]
    compiled: OnceLock<Regex>,
    #[serde(skip)]
    compiled_unless: OnceLock<Regex>,
}

/// A value within one line of a text.
pub struct Secret {
    pub range: Range<usize>,
    /// None for what is masked to be safe, yet too doubtful to report.
    pub kind: Option<&'static Kind>,
    /// Where the whole secret begins. The lines of one private key share it.
    pub origin: usize,
}

/// The secrets of each shape in turn.
pub(super) fn find(text: &str) -> impl Iterator<Item = Secret> {
    CATALOGUE.shapes.iter().filter(|shape| shape.is_triggered(text)).flat_map(|shape| shape.find(text))
}

impl Shape {
    fn is_triggered(&self, text: &str) -> bool {
        self.triggers.is_empty() || self.triggers.iter().any(|trigger| text.contains(trigger))
    }

    fn find(&'static self, text: &str) -> impl Iterator<Item = Secret> {
        let pattern = self.compiled.get_or_init(|| compile(&self.pattern));
        pattern.captures_iter(text.as_bytes()).filter_map(move |captures| {
            let range = captures.get(1)?.range();
            let value = text.get(range.clone())?;
            let excused = is_placeholder(value) || self.random && !looks_random(value) || self.excuses(&captures[0]);
            (!excused).then_some(Secret { origin: range.start, range, kind: Some(&self.kind) })
        })
    }

    fn excuses(&self, matched: &[u8]) -> bool {
        self.unless
            .as_ref()
            .is_some_and(|unless| self.compiled_unless.get_or_init(|| compile(unless)).is_match(matched))
    }
}

/// Without Unicode classes a pattern compiles in a fraction of the time, and `\b` stays on the fast engine.
fn compile(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).unicode(false).build().expect("the patterns of secrets.toml are valid")
}

fn is_placeholder(value: &str) -> bool {
    let value = value.to_ascii_lowercase();
    CATALOGUE.placeholders.iter().any(|word| value.contains(word))
}

fn looks_random(value: &str) -> bool {
    let bytes = value.as_bytes();
    let starts_run = |&&[before, byte]: &&[u8; 2]| {
        before.is_ascii_digit() != byte.is_ascii_digit() || before.is_ascii_lowercase() && byte.is_ascii_uppercase()
    };
    let runs = 1 + bytes.array_windows().filter(starts_run).count();
    runs * MAX_MEAN_RUN >= bytes.len() && entropy(bytes) >= MIN_ENTROPY
}

/// Shannon's, in bits a byte.
fn entropy(bytes: &[u8]) -> f64 {
    let mut counts = [0u32; 256];
    for &byte in bytes {
        counts[usize::from(byte)] += 1;
    }
    let shares = counts.into_iter().filter(|&count| count > 0).map(|count| f64::from(count) / bytes.len() as f64);
    shares.map(|share| -share * share.log2()).sum()
}
