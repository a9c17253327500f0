//! The opening of a prompt: what the change says of itself.

use super::shards::{shown, status};
use crate::domain::candidate::Candidate;
use crate::domain::change::Change;
use crate::domain::coverage::{FileCoverage, FileState};
use crate::domain::review::Subject;
use crate::domain::text;
use crate::door::secrets;
use crate::task::prompts;

const MAX_DESCRIPTION_CHARS: usize = 8_000;
const MAX_COMMITS: usize = 40;
const MAX_LISTED_FILES: usize = 150;
const MAX_LINT_RESULTS: usize = 30;
const MAX_LINT_CHARS: usize = 140;
const MAX_OUTLINE_CHARS: usize = 16_000;

pub(super) fn masked(mut subject: Subject) -> Subject {
    for text in [&mut subject.title, &mut subject.description].into_iter().chain(&mut subject.commits) {
        *text = secrets::mask(text).into_owned();
    }
    subject
}

/// The title, the description and the latest commit subjects. Empty if there are none.
pub fn statement(subject: &Subject) -> String {
    let Subject { title, description, commits, .. } = subject;
    let commits = commits.iter().skip(commits.len().saturating_sub(MAX_COMMITS));
    let commits: Vec<_> = commits.filter(|commit| *commit != title).map(|commit| text::shorten(commit, 200)).collect();
    let parts = [("title", title.into()), ("description", text::shorten(description, MAX_DESCRIPTION_CHARS))];
    let parts = parts.into_iter().chain([("commits", commits.join("\n").into())]);
    parts.filter(|(_, text)| !text.trim().is_empty()).map(|(tag, text)| prompts::block(tag, None, &text)).collect()
}

pub(super) struct Intro<'a> {
    pub statement: &'a str,
    pub change: &'a Change,
    pub files: &'a [FileCoverage],
    pub is_later_push: bool,
    /// Outlines of what was reviewed before.
    pub earlier: &'a [String],
    /// The linters' results that the author will hear of.
    pub lint: Vec<&'a Candidate>,
}

impl Intro<'_> {
    /// `here` are the sorted paths that the prompt goes on to show.
    pub fn before(&self, here: &[&str], toolchain: &str) -> String {
        let mut intro = format!("# The change\n\n{}", self.statement);
        if !toolchain.is_empty() {
            intro += &prompts::block("toolchain", None, toolchain);
        }
        let others = self.files.iter().filter(|file| {
            here.binary_search(&file.path.as_str()).is_err()
                && !matches!(file.state, FileState::ReviewedEarlier | FileState::Excluded)
        });
        let line =
            |path: &str| format!("{} ({})\n", shown(path), self.change.file(path).map_or("not shown".into(), status));
        let listed: String = others.take(MAX_LISTED_FILES).map(|file| line(&file.path)).collect();
        if !listed.is_empty() {
            intro += &prompts::block("also-changed", None, &listed);
        }
        if self.is_later_push {
            intro += &format!("\n{}\n", prompts::fill("later-push", &[]));
        }
        if !self.earlier.is_empty() {
            intro +=
                &prompts::block("reviewed-earlier", None, &text::shorten(&self.earlier.concat(), MAX_OUTLINE_CHARS));
        }
        intro + &self.linted(here)
    }

    /// Nothing, unless a linter spoke of these files.
    fn linted(&self, here: &[&str]) -> String {
        let shown = self.lint.iter().filter(|found| here.binary_search(&found.file.as_str()).is_ok());
        let line = |found: &&Candidate| format!("{} {}\n", found.place(), text::shorten(&found.issue, MAX_LINT_CHARS));
        let results: String = shown.take(MAX_LINT_RESULTS).map(line).collect();
        if results.is_empty() {
            return results;
        }
        format!("\n{}\n", prompts::fill("linted", &[("results", &prompts::block("linted", None, &results))]))
    }
}
