//! The fences, fields and prose of an `.mdl` document, and the lines that were probably meant as more than prose.

use std::collections::{BTreeMap, BTreeSet};

use crate::domain::severity::Severity;
use crate::domain::text::mistyped;

pub(super) const KEYS: [&str; 8] = ["files", "grep", "severity", "scope", "unit", "context", "question", "system-one"];
/// Keys of other rule formats, which people expect here too.
const FOREIGN_KEYS: [&str; 9] =
    ["paths", "path", "globs", "applyTo", "include", "exclude", "agents", "enabled", "regex"];

type Line<'a> = (u32, &'a str);

/// A fenced block.
pub(super) struct Block<'a> {
    fence: &'a str,
    pub info: &'a str,
    pub lines: Vec<Line<'a>>,
    pub is_closed: bool,
    /// The line of a fence that opens inside it, and whose end will be taken for its own.
    pub inner_fence: Option<u32>,
}

/// A rule's prose, and its fields by key.
#[derive(Default)]
pub(super) struct Body<'a> {
    pub prose: Vec<&'a str>,
    /// The keys of lines of prose that look like fields.
    pub near_fields: Vec<Line<'a>>,
    fields: BTreeMap<&'static str, Field>,
}

struct Field {
    line: u32,
    values: Vec<String>,
}

/// The blocks that hold rules or their examples.
pub(super) fn blocks(text: &str) -> Vec<Block<'_>> {
    let mut blocks: Vec<Block> = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let opened = Block::opened_by(line);
        let Some(open) = blocks.last_mut().filter(|block| !block.is_closed) else {
            blocks.extend(opened.filter(|block| block.is_mdl() || block.example_kind().is_some()));
            continue;
        };
        match opened.filter(|block| block.fence.starts_with(open.fence)) {
            Some(block) if block.info.is_empty() => open.is_closed = true,
            Some(block) if block.is_mdl() => blocks.push(block),
            inner => {
                open.inner_fence = open.inner_fence.or(inner.map(|_| number));
                open.lines.push((number, line));
            }
        }
    }
    blocks
}

/// The lines like `rule some-id: A title` that start no rule, because of where they stand or how they are spelt.
pub(super) fn stray_headers(text: &str, blocks: &[Block]) -> Vec<u32> {
    let first_line = |block: &Block| block.lines.iter().find(|(_, line)| !line.trim().is_empty()).map(|line| line.0);
    let firsts: BTreeSet<u32> = blocks.iter().filter(|block| block.is_mdl()).filter_map(first_line).collect();
    let is_stray = |&(number, line): &Line| {
        let mut words = line.split_whitespace();
        let (Some(kind), Some(id)) = (words.next(), words.next()) else { return false };
        if firsts.contains(&number) { mistyped(kind, ["rule"]).is_some() } else { kind == "rule" && id.ends_with(':') }
    };
    (1..).zip(text.lines()).filter(is_stray).map(|(number, _)| number).collect()
}

impl<'a> Block<'a> {
    fn opened_by(line: &'a str) -> Option<Self> {
        let line = line.trim();
        let mark = ['`', '~'].into_iter().find(|&mark| line.starts_with(mark))?;
        let (fence, info) = line.split_at(line.len() - line.trim_start_matches(mark).len());
        (fence.len() >= 3).then(|| Self {
            fence,
            info: info.trim(),
            lines: Vec::new(),
            is_closed: false,
            inner_fence: None,
        })
    }

    pub fn is_mdl(&self) -> bool {
        let language = self.info.split_whitespace().next().unwrap_or_default();
        language.eq_ignore_ascii_case("mdl") && self.example_kind().is_none()
    }

    /// Whether an example should be flagged. Examples stand outside the `mdl` fence, where other readers pass over them.
    pub fn example_kind(&self) -> Option<bool> {
        self.info.split_whitespace().find_map(|word| match word.to_ascii_lowercase().as_str() {
            "flag" => Some(true),
            "leave-alone" => Some(false),
            _ => None,
        })
    }
}

impl<'a> Body<'a> {
    pub fn parse(lines: &[Line<'a>]) -> Self {
        let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
        let margin = lines.iter().filter(|(_, line)| !line.trim().is_empty()).map(|(_, line)| indent(line)).min();
        let mut body = Self::default();
        let mut open_list = None;
        for &(number, line) in lines {
            let line = line.get(margin.unwrap_or(0)..).unwrap_or_default().trim_end();
            let item = line.trim_start().strip_prefix("- ");
            if let Some((item, field)) = item.zip(open_list.and_then(|key| body.fields.get_mut(key))) {
                field.values.push(item.trim().into());
            } else if let Some((key, value)) = field(line) {
                let field = body.fields.entry(key).or_insert(Field { line: number, values: Vec::new() });
                field.line = number;
                field.values.extend((!value.is_empty()).then(|| value.into()));
                open_list = matches!(key, "files" | "context").then_some(key);
            } else {
                body.near_fields.extend(near_field(line).map(|key| (number, key)));
                body.prose.push(line);
                open_list = None;
            }
        }
        body
    }

    pub fn line_of(&self, key: &str) -> Option<u32> {
        self.fields.get(key).map(|field| field.line)
    }

    pub fn list(&self, key: &str) -> &[String] {
        self.fields.get(key).map_or(&[], |field| &field.values)
    }

    /// Of a repeated field, the last.
    pub fn scalar(&self, key: &str) -> Option<&str> {
        self.list(key).last().map(String::as_str)
    }
}

/// A line's key and value. With a capital it is a field only if it cannot be a sentence, like `Scope: tests only`.
fn field(line: &str) -> Option<(&'static str, &str)> {
    let (written, value) = line.split_once(':').map(|(key, value)| (key.trim_end(), value.trim()))?;
    let key = KEYS.into_iter().find(|key| key.eq_ignore_ascii_case(written))?;
    let is_one_of = |words: [&str; 2]| words.iter().any(|word| word.eq_ignore_ascii_case(value));
    let is_plainly_a_field = || match key {
        "severity" => value.parse::<Severity>().is_ok(),
        "scope" => is_one_of(["dir", "repo"]),
        "unit" => is_one_of(["file", "pr"]),
        "files" | "grep" => !value.contains(' '),
        _ => false,
    };
    (written == key || is_plainly_a_field()).then_some((key, value))
}

/// The key of a line that is no field, but is indented too far, mistyped, from another format, or a bare `key: word`.
fn near_field(line: &str) -> Option<&str> {
    let (key, value) = line.split_once(':').map(|(key, value)| (key.trim(), value.trim()))?;
    if line.starts_with([' ', '\t']) {
        return field(line.trim_start()).map(|_| key);
    }
    let is_lower_word = !key.is_empty() && key.chars().all(|c| c.is_ascii_lowercase() || c == '-' || c == '_');
    let is_word =
        !value.is_empty() && !value.contains([' ', '`']) && !value.starts_with(['/', ':']) && !value.ends_with('.');
    let is_near = FOREIGN_KEYS.contains(&key)
        || key.eq_ignore_ascii_case("grep")
        || (is_lower_word && (is_word || mistyped(key, KEYS).is_some()));
    is_near.then_some(key)
}
