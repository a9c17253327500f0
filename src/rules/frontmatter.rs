//! The YAML block at the top of a Markdown file.
//!
//! Each key is parsed by itself, and only when asked for. That gives every problem its line, and a slip in a key that
//! belongs to some other tool costs nothing.

use std::fmt::Display;
use std::str::FromStr;

use super::globs::RuleGlobs;
use super::problem::{Place, Problem};
use crate::domain::text::{mistyped, split_commas};

pub(super) struct Document<'a> {
    pub file: &'a str,
    pub body: &'a str,
    pub has_frontmatter: bool,
    entries: Vec<Entry<'a>>,
}

struct Entry<'a> {
    key: &'a str,
    value: String,
    line: u32,
}

impl<'a> Document<'a> {
    pub fn parse(file: &'a str, text: &'a str) -> Result<Self, Problem> {
        let mut lines = (1..).zip(text.split_inclusive('\n'));
        let Some((_, opening)) = lines.next().filter(|(_, line)| line.trim_end() == "---") else {
            return Ok(Self { file, body: text, has_frontmatter: false, entries: Vec::new() });
        };
        let (mut entries, mut consumed) = (Vec::<Entry>::new(), opening.len());
        let mut margin = None;
        for (number, line) in lines {
            consumed += line.len();
            if line.trim_end() == "---" {
                return Ok(Self { file, body: &text[consumed..], has_frontmatter: true, entries });
            }
            let indent = line.len() - line.trim_start().len();
            match (key_and_value(line), entries.last_mut()) {
                (Some((key, value)), _) if indent <= *margin.get_or_insert(indent) => {
                    entries.push(Entry { key, value: value.into(), line: number });
                }
                (_, Some(entry)) => entry.value.push_str(line),
                (_, None) => {}
            }
        }
        Err(Place::top(file).error("the frontmatter never ends", "close it with a line of `---`"))
    }

    /// Where a key stands, or the top of the file if it is absent.
    pub fn place(&self, key: &str) -> Place<'a> {
        Place { file: self.file, line: self.entry(key).map_or(1, |entry| entry.line) }
    }

    /// A key's single value.
    pub fn get<T: FromStr<Err: Display>>(&self, key: &str) -> Result<Option<T>, Problem> {
        let invalid = |cause| self.place(key).error(format!("`{key}` cannot be read: {cause}"), "correct its value");
        match self.values(key)?.as_slice() {
            [] => Ok(None),
            [value] => value.trim().parse().map(Some).map_err(|cause: T::Err| invalid(cause.to_string())),
            _ => Err(invalid("it takes one value, not a list".into())),
        }
    }

    /// A key's list, which may also be written as one string with commas.
    pub fn list(&self, key: &str) -> Result<Vec<String>, Problem> {
        Ok(self.values(key)?.iter().flat_map(|value| split_commas(value)).map(String::from).collect())
    }

    pub fn globs(&self, key: &str) -> Result<Option<RuleGlobs>, Problem> {
        let patterns = self.list(key)?;
        (!patterns.is_empty()).then(|| RuleGlobs::new("", &patterns, self.place(key))).transpose()
    }

    /// Warns of keys that look like slips for known ones. Other keys may be meant for other tools.
    pub fn mistyped_keys(&self, known: &[&str]) -> Vec<Problem> {
        let warn = |entry: &Entry| {
            let meant = mistyped(entry.key, known.iter().copied())?;
            let place = Place { file: self.file, line: entry.line };
            Some(place.warning(format!("`{}` is not a key", entry.key), format!("write `{meant}`")))
        };
        self.entries.iter().filter_map(warn).collect()
    }

    fn entry(&self, key: &str) -> Option<&Entry<'a>> {
        self.entries.iter().rfind(|entry| entry.key.eq_ignore_ascii_case(key))
    }

    fn values(&self, key: &str) -> Result<Vec<String>, Problem> {
        let Some(Entry { value: yaml, .. }) = self.entry(key) else { return Ok(Vec::new()) };
        let parsed = serde_saphyr::from_str::<Option<String>>(yaml).map(Vec::from_iter);
        parsed.or_else(|_| serde_saphyr::from_str(yaml)).ok().or_else(|| unquoted(yaml)).ok_or_else(|| {
            let remedy = format!("write `{key}: \"one\"` or `{key}: [\"one\", \"two\"]`");
            self.place(key).error(format!("`{key}` is not valid YAML"), remedy)
        })
    }
}

fn key_and_value(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(':')?;
    let key = key.trim().trim_matches(['"', '\'']);
    let is_key = key.starts_with(char::is_alphabetic) && key.chars().all(|c| c.is_alphanumeric() || "-_ ".contains(c));
    is_key.then_some((key, value))
}

/// Reads values that lack the quotes which YAML demands, such as `*`, `[**/*.go]` or `Errors: wrap them`.
fn unquoted(yaml: &str) -> Option<Vec<String>> {
    let bare = |item: &str| item.trim().trim_matches(['"', '\'']).to_owned();
    let lines: Vec<_> = yaml.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    match lines.as_slice() {
        [line] if line.starts_with('[') => {
            let items = line.strip_prefix('[')?.strip_suffix(']')?;
            Some(split_commas(items).map(bare).collect())
        }
        [line] if !line.starts_with(['"', '\'', '{', '-']) => Some(vec![(*line).into()]),
        lines => lines.iter().map(|line| line.strip_prefix("- ").map(bare)).collect(),
    }
}
