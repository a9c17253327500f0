//! The YAML block at the top of a Markdown file.
//!
//! Each key is parsed by itself, and only when asked for. That gives every problem its line, and a slip in a key that
//! belongs to some other tool costs nothing.

use std::fmt::Display;
use std::str::FromStr;

use super::globs::RuleGlobs;
use super::problem::{Place, Problem};
use super::yaml::read_yaml;
use crate::domain::text::{mistyped, nearest, split_commas};

/// Other tools' names for the key that holds a rule's globs.
pub(super) const FILE_KEYS: [&str; 4] = ["files", "paths", "globs", "applyTo"];
const MAX_WARNINGS: usize = 20;

pub(super) struct Document<'a> {
    pub file: &'a str,
    pub body: &'a str,
    pub has_frontmatter: bool,
    entries: Vec<Entry<'a>>,
    /// Lines that neither start an entry nor go on with one.
    stray_lines: Vec<u32>,
}

struct Entry<'a> {
    key: &'a str,
    value: String,
    line: u32,
}

impl<'a> Document<'a> {
    pub fn parse(file: &'a str, text: &'a str) -> Result<Self, Problem> {
        let mut document =
            Self { file, body: text, has_frontmatter: false, entries: Vec::new(), stray_lines: Vec::new() };
        let mut lines = (1..).zip(text.split_inclusive('\n')).skip_while(|(_, line)| line.trim().is_empty());
        if lines.next().is_none_or(|(_, line)| line.trim_end() != "---") {
            return Ok(document);
        }
        let mut consumed = text.len() - text.trim_start().split_once('\n').map_or(0, |(_, rest)| rest.len());
        let entries = &mut document.entries;
        let mut margin = None;
        for (number, line) in lines {
            consumed += line.len();
            if line.trim_end() == "---" {
                return Ok(Self { file, body: &text[consumed..], has_frontmatter: true, ..document });
            }
            let indent = line.len() - line.trim_start().len();
            match (key_and_value(line), entries.last_mut()) {
                (Some((key, value)), _) if indent <= *margin.get_or_insert(indent) => {
                    entries.push(Entry { key, value: value.into(), line: number });
                }
                (_, last) => {
                    let is_inside =
                        last.is_some() && (indent > margin.unwrap_or(0) || line.trim().starts_with(['-', ']']));
                    if !is_inside && !line.trim().is_empty() && !line.trim().starts_with('#') {
                        document.stray_lines.push(number);
                    }
                    last.into_iter().for_each(|entry| entry.value.push_str(line));
                }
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

    /// Warns of all that has no effect: unknown keys, keys that a later one replaces, and lines with no key.
    pub fn unused(&self, known: &[&str]) -> Vec<Problem> {
        let place = |line| Place { file: self.file, line };
        let warn = |&Entry { key, line, .. }: &Entry| {
            if !known.iter().any(|known| known.eq_ignore_ascii_case(key)) {
                let remedy = match nearest(key, known.iter().copied()) {
                    Some(meant) => format!("write `{meant}`"),
                    None => format!("remove it, or use one of {}", known.join(", ")),
                };
                return Some(place(line).warning(format!("`{key}` is not a key, so it has no effect"), remedy));
            }
            let is_replaced = self.place(key).line != line;
            is_replaced.then(|| place(line).warning(format!("`{key}` is given again below"), "keep one of them"))
        };
        let stray = |&line: &u32| place(line).warning("this line has no key", "write it like `key: value`");
        self.entries.iter().filter_map(warn).chain(self.stray_lines.iter().map(stray)).take(MAX_WARNINGS).collect()
    }

    /// Warns of slips for the key of the globs, in a file whose other keys are another tool's business.
    pub fn mistyped_file_keys(&self) -> impl Iterator<Item = Problem> {
        let warn = |&Entry { key, line, .. }: &Entry| {
            let meant = mistyped(key, FILE_KEYS)?;
            Some(Place { file: self.file, line }.warning(format!("`{key}` is not a key"), format!("write `{meant}`")))
        };
        self.entries.iter().filter_map(warn).take(MAX_WARNINGS)
    }

    /// The globs under every name of their key, and where they stand.
    pub fn file_patterns(&self) -> Result<(Vec<String>, Place<'a>), Problem> {
        let lists = FILE_KEYS.into_iter().map(|key| self.list(key)).collect::<Result<Vec<_>, _>>()?;
        let key = FILE_KEYS.into_iter().find(|key| self.has(key)).unwrap_or_default();
        Ok((lists.concat(), self.place(key)))
    }

    pub fn has(&self, key: &str) -> bool {
        self.entry(key).is_some()
    }

    fn entry(&self, key: &str) -> Option<&Entry<'a>> {
        self.entries.iter().rfind(|entry| entry.key.eq_ignore_ascii_case(key))
    }

    fn values(&self, key: &str) -> Result<Vec<String>, Problem> {
        let Some(Entry { value: yaml, .. }) = self.entry(key) else { return Ok(Vec::new()) };
        let parsed = read_yaml::<Option<String>>(yaml).map(Vec::from_iter);
        parsed.or_else(|_| read_yaml(yaml)).ok().or_else(|| unquoted(yaml)).ok_or_else(|| {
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
