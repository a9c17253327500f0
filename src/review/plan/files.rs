//! Parses each changed file once, for the built-in checks and for all that prompts show of it.

use std::collections::HashSet;
use std::ops::Range;

use super::scope::is_lock_file;
use super::shards::View;
use super::{Plan, Reach};
use crate::code::context::{self, Moves, Source, Symbols};
use crate::code::syntax;
use crate::domain::change::FileChange;
use crate::domain::coverage::FileState;
use crate::domain::diff::Side;
use crate::domain::finding::Finding;
use crate::domain::tree::Tree;
use crate::rules::checks::{self, secrets};
use crate::rules::{RuleSet, Suppression, suppressions};

/// The files that agents will read, in path order.
#[derive(Default)]
pub(super) struct Read {
    pub files: Vec<ReadFile>,
    /// One for each of `files`.
    pub symbols: Vec<Symbols>,
    /// Outlines of the files whose change an earlier run reviewed.
    pub earlier: Vec<String>,
}

pub(super) struct ReadFile {
    pub path: String,
    /// Indexes into the plan's views: several if the file outgrows a shard.
    pub views: Range<usize>,
    pub outline: String,
}

pub(super) fn read(plan: &mut Plan, rules: &RuleSet, head: &dyn Tree, secrets: Vec<Finding>, limit: usize) -> Read {
    let change = plan.change.clone();
    let moves = Moves::find(&change);
    let (mut read, mut found) = (Read::default(), secrets);
    for index in 0..plan.files.len() {
        let Some(file) = change.file(&plan.files[index].path) else { continue };
        if plan.files[index].state != FileState::Reviewed {
            continue;
        }
        let raw = head.text(&file.path).ok().filter(|_| !is_lock_file(&file.path));
        let text = raw.as_deref().map(secrets::mask);
        let parsed = text.as_deref().and_then(|text| syntax::parse(&file.path, text));
        let items = parsed.as_ref().map(syntax::items);
        let source = Source { file, text: text.as_deref(), items: items.as_deref() };
        found.extend(checks::run(file, parsed.as_ref()));
        plan.notes.extend(added_suppressions(file, source.text));
        plan.files[index].state = match plan.reach {
            Reach::ChecksOnly => FileState::ChecksOnly,
            _ if plan.seen.has_all_of(file) => {
                read.earlier.push(context::outline(&source));
                FileState::ReviewedEarlier
            }
            Reach::RepliesOnly => FileState::Incomplete,
            Reach::Review => {
                let is_fresh = |side, line| !plan.seen.has(&file.path, side, line);
                let first = plan.views.len();
                plan.views.extend(View::of(file, context::view(&source, &moves, &is_fresh)).into_parts(limit));
                read.symbols.push(Symbols::of(&source, &is_fresh));
                let (path, outline) = (file.path.clone(), context::outline(&source));
                read.files.push(ReadFile { path, views: first..plan.views.len(), outline });
                FileState::Reviewed
            }
        };
    }
    let only_moved = |finding: &Finding| finding.line.is_some_and(|line| moves.origin(&finding.file, line).is_some());
    found.retain(|finding| !rules.switches_off(&finding.id) && !only_moved(finding));
    for finding in &mut found {
        finding.severity = rules.severity_override(&finding.id).unwrap_or(finding.severity);
    }
    plan.checks = found;
    plan.adopt_checks();
    read
}

/// A change may silence a rule, but not unseen.
fn added_suppressions(file: &FileChange, text: Option<&str>) -> Vec<String> {
    let mut suppressions = text.map(suppressions).unwrap_or_default();
    let added: HashSet<u32> = file.changed(Side::Right).map(|(line, _)| line).collect();
    suppressions.retain(|suppression| added.contains(&suppression.line));
    let note = |added: &Suppression| {
        let reason = if added.reason.is_empty() { "no reason given" } else { &added.reason };
        format!("This change suppresses `{}` at `{}:{}`: {reason}", added.rule, file.path, added.line)
    };
    suppressions.iter().map(note).collect()
}
