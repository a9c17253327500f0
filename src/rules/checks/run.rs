//! Runs the syntax checks on the lines that a change adds.

use std::collections::HashMap;

use super::catalogue::{CHECKS, CheckFile};
use super::description::Line;
use super::matches;
use crate::code::language::Language;
use crate::code::syntax::{self, Parsed};
use crate::domain::candidate::Candidate;
use crate::domain::change::FileChange;
use crate::domain::diff::Hunk;

/// Longer lines are minified or generated, and syntax checks pass over them.
const MAX_LINE_BYTES: usize = 2000;
/// How many lines of one file a check examines, of those that hold one of its triggers.
const MAX_SUSPECT_LINES: usize = 1000;

/// What the syntax checks find on a file's added lines, in line order.
///
/// Without `head` only an added file can be checked, because only then do the hunks hold all of it.
pub fn run(file: &FileChange, head: Option<&Parsed>) -> Vec<Candidate> {
    let added = if head.is_none() {
        file.added_text().and_then(|text| syntax::parse_around(&file.path, &text, &suspect_lines(file)))
    } else {
        None
    };
    head.or(added.as_ref()).map(|head| run_on(file, head)).unwrap_or_default()
}

/// The added lines that some check will look at, ascending. A tree for `run` needs no other function's body.
pub fn suspect_lines(file: &FileChange) -> Vec<u32> {
    let language = Language::of(&file.path);
    let applies = |entry: &&CheckFile| language.is_none_or(|language| language.grammars.contains_key(&entry.language));
    let checks: Vec<&CheckFile> = CHECKS.iter().filter(applies).collect();
    let lines = file.hunks.iter().flat_map(new_lines);
    lines.filter(|(_, text)| checks.iter().any(|entry| entry.suspects(text))).map(|(number, _)| number).collect()
}

fn run_on(file: &FileChange, head: &Parsed) -> Vec<Candidate> {
    let Some(language) = Language::with_grammar(*head.lang()) else { return Vec::new() };
    let lines: Vec<Line> = file.hunks.iter().flat_map(new_lines).collect();
    let mut findings = Vec::new();
    for entry in CHECKS.iter().filter(|entry| language.grammars.contains_key(&entry.language)) {
        let suspects: Vec<Line> =
            lines.iter().copied().filter(|(_, text)| entry.suspects(text)).take(MAX_SUSPECT_LINES).collect();
        if !suspects.is_empty() && entry.check().covers(&file.path) {
            let check = entry.check();
            let found = matches::on_lines(check, language, head, &suspects);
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
