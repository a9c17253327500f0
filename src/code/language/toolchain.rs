//! Reads what a manifest promises about language versions, features and lints.

use std::collections::HashSet;

use serde::Deserialize;
use toml::Value;

use super::pattern::Pattern;
use crate::domain::text;
use crate::domain::tree::Tree;

/// Longer keys are passed over, since each line repeats the names of its tables.
const MAX_KEY_BYTES: usize = 128;

/// One entry of a language's `toolchain`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ToolchainFile {
    pub file: String,
    inherits: Option<String>,
    version: Option<Pattern>,
    facts: Vec<Fact>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
struct Fact {
    says: String,
    pattern: Pattern,
    #[serde(default)]
    is_list: bool,
    also: Option<OtherFile>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct OtherFile {
    file: String,
    pattern: Pattern,
}

impl ToolchainFile {
    /// The versions of the language that a text of this file names.
    pub fn versions(&self, text: &str) -> Vec<String> {
        let lines = as_lines(text);
        self.version.iter().flat_map(|pattern| pattern.find_all(&lines)).map(|groups| groups.concat()).collect()
    }

    /// What the file in the first of `folders` says. The others are the folders above it, nearest first.
    pub fn facts(&self, tree: &dyn Tree, folders: &[&str]) -> Vec<String> {
        // No fact is the value of a password-like key, and masking those would take megabytes of patterns.
        let read = |folder: &str, name: &str| text::decode(&tree.read(&format!("{folder}{name}")).unwrap_or_default());
        let mut lines = as_lines(&read(folders[0], &self.file));
        if let Some(table) = &self.inherits {
            lines = inherit(&lines, table, folders.iter().map(|folder| as_lines(&read(folder, &self.file))));
        }
        let mut facts = Vec::new();
        for fact in &self.facts {
            let other = fact.also.as_ref().map(|other| (&other.pattern, read(folders[0], &other.file)));
            let mut found = fact.pattern.find_all(&lines);
            found.extend(other.iter().flat_map(|(pattern, text)| pattern.find_all(text)));
            if !fact.is_list {
                found.truncate(1);
            }
            if !found.is_empty() {
                let values: Vec<String> = found.iter().map(|groups| groups.join("::")).collect();
                facts.push(text::one_line(&fact.says.replace("{}", &values.join(", "))));
            }
        }
        facts
    }
}

/// Adds, for each line `key.TABLE = true`, what the nearest file that has the table gives for the key.
fn inherit(lines: &str, table: &str, mut files: impl Iterator<Item = String>) -> String {
    let (prefix, suffix) = (format!("{table}."), format!(".{table} = true"));
    let root = files.find(|file| file.lines().any(|line| line.starts_with(&prefix))).unwrap_or_default();
    let inherited: HashSet<&str> = lines.lines().filter_map(|line| line.strip_suffix(&suffix)).collect();
    let is_wanted = |line: &&str| {
        let key = line.split(' ').next().unwrap_or_default();
        inherited.contains(key) || key.match_indices('.').any(|(dot, _)| inherited.contains(&key[..dot]))
    };
    let shared = root.lines().filter_map(|line| line.strip_prefix(&prefix)).filter(is_wanted);
    lines.lines().chain(shared).flat_map(|line| [line, "\n"]).collect()
}

/// TOML as lines of the form `table.key = value`, and any other text as it is.
fn as_lines(text: &str) -> String {
    text.parse().map_or_else(|_| text::plain_line_ends(text), |document| flatten("", &document))
}

fn flatten(path: &str, value: &Value) -> String {
    let key = path.trim_end_matches('.');
    match value {
        _ if key.len() > MAX_KEY_BYTES => String::new(),
        Value::Table(table) => table.iter().map(|(name, inner)| flatten(&format!("{path}{name}."), inner)).collect(),
        Value::Boolean(value) => format!("{key} = {value}\n"),
        other => format!("{key} = {}\n", text::one_line(other.as_str().unwrap_or_default())),
    }
}
