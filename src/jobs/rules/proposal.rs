//! A rule that a model proposes, checked against its threads and written as a rule file.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::lessons::Lesson;
use crate::domain::severity::Severity;
use crate::domain::text;
use crate::report::defuse;
use crate::review::read::claim::tidy;
use crate::rules::{AGENTS, matches_a_file};
use crate::task::answer::{self, Answer, loose};

/// What happened once is no habit.
const MIN_PULL_REQUESTS: usize = 2;
const MAX_NAME_WORDS: usize = 6;
pub(super) const LEARNT_FROM: &str = "# Learnt from ";

#[derive(Serialize, Deserialize)]
pub(super) struct Proposed {
    #[serde(default, deserialize_with = "answer::each")]
    pub rules: Vec<ProposedRule>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct ProposedRule {
    threads: Value,
    #[serde(deserialize_with = "loose")]
    kind: Option<String>,
    #[serde(deserialize_with = "loose")]
    title: Option<String>,
    #[serde(deserialize_with = "loose")]
    guidance: Option<String>,
    files: Value,
    #[serde(deserialize_with = "loose")]
    severity: Option<Severity>,
}

impl Answer for Proposed {
    const KEY: &'static str = "rules";
}

#[derive(Serialize)]
pub struct Proposal {
    /// From the repository's root.
    pub path: String,
    /// The addresses of the threads behind it.
    pub threads: Vec<String>,
    /// The whole file.
    pub text: String,
}

impl ProposedRule {
    /// `paths` are the repository's, or empty if they are not known. The error says why the rule is left out.
    pub fn into_proposal(self, lessons: &[Lesson], folder: &str, paths: &[String]) -> Result<Proposal, String> {
        let title = plain(&self.title.unwrap_or_default(), 120);
        let guidance = plain(&self.guidance.unwrap_or_default(), 1_500);
        if title.is_empty() || guidance.is_empty() {
            return Err("a rule lacks its title or its text".into());
        }
        let cited: BTreeSet<usize> = strings(&self.threads).filter_map(|id| answer::index(Some(id), 'T')).collect();
        let cited: Vec<&Lesson> = cited.into_iter().filter_map(|index| lessons.get(index)).collect();
        if cited.iter().map(|lesson| lesson.pull).collect::<BTreeSet<_>>().len() < MIN_PULL_REQUESTS {
            return Err(format!("\"{title}\" rests on fewer than {MIN_PULL_REQUESTS} pull requests"));
        }
        // JSON is YAML too, and keeps any text in its place.
        let mut head = vec![format!("title: {}", json!(title))];
        if self.kind.is_some_and(|kind| kind.trim().eq_ignore_ascii_case("decline")) {
            // Any agent may make the remark, so each must be told.
            head.push(format!("agents: [{}]", AGENTS.join(", ")));
        } else {
            let severity = self.severity.unwrap_or(Severity::Medium).min(Severity::High).to_string().to_lowercase();
            head.extend(["agents: [\"*\"]".into(), format!("severity: {severity}")]);
        }
        let globs = strings(&self.files).flat_map(text::split_commas).map(|glob| plain(glob, 200));
        let (files, idle): (Vec<String>, Vec<String>) =
            globs.partition(|glob| paths.is_empty() || matches_a_file(glob.trim_start_matches('!'), paths));
        // With none of its globs left, the rule would reach all files.
        let includes = |glob: &String| !glob.starts_with('!');
        if idle.iter().any(includes) && !files.iter().any(includes) {
            return Err(format!("\"{title}\" is for `{}`, which matches no file", idle.join("`, `")));
        }
        head.extend((!files.is_empty()).then(|| format!("files: {}", json!(files))));
        // As comments, the addresses reach whoever decides on the rule, and no prompt.
        let threads: Vec<String> = cited.iter().map(|lesson| text::one_line(&lesson.url)).collect();
        head.extend(threads.iter().map(|url| format!("{LEARNT_FROM}{url}")));
        let text = format!("---\n{}\n---\n{}\n", head.join("\n"), guidance);
        Ok(Proposal { path: format!("{folder}/{}.md", file_name(&title)), threads, text })
    }
}

/// One string counts as a list of one.
fn strings(value: &Value) -> impl Iterator<Item = &str> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter_map(Value::as_str).filter(|item| !item.trim().is_empty())
}

/// One line, with nothing in it that a person who reads the rendered file would miss.
fn plain(words: &str, limit: usize) -> String {
    text::one_line(&defuse::printable(&tidy(words, limit))).replace("<!--", "<! --")
}

fn file_name(title: &str) -> String {
    let words = title.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name = words.take(MAX_NAME_WORDS).collect::<Vec<_>>().join("-").to_lowercase();
    format!("learnt-{}", if name.is_empty() { text::digest([title]) } else { name })
}
