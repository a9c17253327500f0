//! Built-in checks, which need no model. The checks themselves are data, in `rules/checks/`.

mod catalogue;
pub mod example;
mod matches;
pub mod secrets;
mod test_code;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use self::catalogue::ENTRIES;
use crate::code::syntax::{self, Parsed};
use crate::domain::change::{FileChange, FileStatus};
use crate::domain::diff::{Hunk, Side};
use crate::domain::finding::{Finding, Verdict};
use crate::domain::severity::Severity;
use crate::domain::text;

/// Longer lines are minified or generated, and syntax checks pass over them.
const MAX_LINE_BYTES: usize = 2000;
/// How many lines of one file a check examines, of those that hold one of its triggers.
const MAX_SUSPECT_LINES: usize = 1000;
const MAX_QUOTE_CHARS: usize = 200;

/// A check as `rules list` and `rules show` present it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Description {
    pub id: String,
    pub agent: String,
    pub title: String,
    pub severity: Severity,
    pub guidance: String,
    pub flag: Vec<String>,
    pub leave_alone: Vec<String>,
}

/// What the syntax checks find on a file's added lines, in line order.
///
/// Without `head` only an added file can be checked, because only then do the hunks hold all of it.
pub fn run(file: &FileChange, head: Option<&Parsed>) -> Vec<Finding> {
    match head {
        Some(head) => run_on(file, head),
        None if file.status == FileStatus::Added => {
            let source: String = file.changed(Side::Right).flat_map(|(_, text)| [text, "\n"]).collect();
            syntax::parse(&file.path, &source).map(|head| run_on(file, &head)).unwrap_or_default()
        }
        None => Vec::new(),
    }
}

/// Every check, sorted by id.
pub fn list() -> Vec<Description> {
    let mut all: Vec<_> = ENTRIES.iter().map(|entry| entry.check().describe()).chain([secrets::describe()]).collect();
    all.sort_by(|one, other| one.id.cmp(&other.id));
    all
}

/// A line of the head with its number.
type Line<'a> = (u32, &'a str);

fn run_on(file: &FileChange, head: &Parsed) -> Vec<Finding> {
    let lines: Vec<Line> = file.hunks.iter().flat_map(new_lines).collect();
    let mut findings = Vec::new();
    for entry in ENTRIES.iter().filter(|entry| entry.reads(*head.lang())) {
        let suspects: Vec<Line> =
            lines.iter().copied().filter(|(_, text)| entry.suspects(text)).take(MAX_SUSPECT_LINES).collect();
        if !suspects.is_empty() && entry.check().covers(&file.path) {
            let check = entry.check();
            let found = matches::on_lines(check, head, &suspects);
            findings.extend(found.iter().map(|(line, matched)| check.finding(&file.path, *line, matched)));
        }
    }
    findings.sort_by_key(|finding| finding.line);
    findings
}

/// The added lines of a hunk, apart from old ones that it merely moves or indents.
fn new_lines(hunk: &Hunk) -> impl Iterator<Item = Line<'_>> {
    let mut removed: HashMap<&str, usize> = HashMap::new();
    for line in hunk.lines.iter().filter(|line| line.new.is_none()) {
        *removed.entry(line.text.trim()).or_default() += 1;
    }
    hunk.lines.iter().filter(|line| line.old.is_none() && line.text.len() <= MAX_LINE_BYTES).filter_map(move |line| {
        match removed.get_mut(line.text.trim()) {
            Some(unmatched @ 1..) => {
                *unmatched -= 1;
                None
            }
            _ => Some((line.new?, line.text.as_str())),
        }
    })
}

/// Places a built-in finding on a line whose secrets are already masked.
fn placed(finding: Finding, (number, masked): Line) -> Finding {
    let quote = text::shorten(masked.trim(), MAX_QUOTE_CHARS).into_owned();
    Finding { line: Some(number), quote, verdict: Verdict::BuiltIn, ..finding }
}
