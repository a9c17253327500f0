//! Deals a commit's files into groups. Each file is read once, and has one view however many rules select it.

use std::collections::HashMap;
use std::ops::Range;

use super::baseline::Deltas;
use super::ledger;
use super::request::Request;
use crate::domain::coverage::{FileCoverage, FileState};
use crate::domain::text;
use crate::domain::tree::Tree;
use crate::review::plan::{Assignment, Frame, SetAside, Unread, View};
use crate::rules::{self, RuleSet};

pub(super) struct Planner<'a> {
    pub rules: &'a RuleSet,
    pub tree: &'a dyn Tree,
    pub set_aside: SetAside<'a>,
    pub frame: Frame,
}

#[derive(Default)]
pub(super) struct Dealt {
    pub files: Vec<FileCoverage>,
    pub assignment: Assignment,
    /// A line that describes each group.
    pub groups: Vec<String>,
}

/// A file's text, or why no rule may read it.
type Loaded = Result<String, Unread>;

impl Planner<'_> {
    pub fn deal(&self, deltas: &Deltas, request: &Request) -> Dealt {
        let mut dealt = Dealt::default();
        let has_full_pass = self.rules.mdl_rules().any(|rule| deltas.of(&rule.id).is_none());
        let (all, stores) = (self.tree.paths(), format!("{}/", ledger::STORES));
        let is_due = |path: &&str| !path.starts_with(&stores) && (has_full_pass || deltas.any_holds(path));
        let paths: Vec<&str> = all.iter().map(String::as_str).filter(is_due).collect();

        let mut searched: HashMap<String, Loaded> = HashMap::new();
        let mut search = |path: &str| searched.entry(path.into()).or_insert_with(|| self.load(path)).clone().ok();
        let mut matches = self.rules.mdl_matches(&paths, &mut search);
        let mut views: HashMap<String, Range<usize>> = HashMap::new();
        for group in &mut matches {
            let delta = deltas.of(&group.rule);
            group.files.retain(|path| {
                if delta.is_some_and(|changed| !changed.contains(path)) {
                    return false;
                }
                if !views.contains_key(path) {
                    let loaded = searched.remove(path).unwrap_or_else(|| self.load(path));
                    views.insert(path.clone(), self.add_file(&mut dealt, path, loaded));
                }
                !views[path].is_empty()
            });
        }
        // A `grep` might have selected these, had they been readable.
        for (path, loaded) in searched.into_iter().filter(|(_, loaded)| loaded.is_err()) {
            self.add_file(&mut dealt, &path, loaded);
        }
        dealt.files.sort_by(|one, other| one.path.cmp(&other.path));
        dealt.assignment.notes.extend(SetAside::filter_note(&dealt.files));

        let groups = rules::split_groups(matches, request.chunk, request.max_groups).into_iter().map(|group| {
            let shown: Vec<usize> = group.files.iter().flat_map(|path| views[path].clone()).collect();
            dealt.assignment.add_group(&self.frame, self.rules, &group, &shown);
            let pass = if deltas.of(&group.rule).is_some() { "delta" } else { "full" };
            format!("{} ({}, {pass})", group.rule, text::count(group.files.len(), "file"))
        });
        dealt.groups = groups.collect();
        dealt
    }

    fn load(&self, path: &str) -> Loaded {
        let text = self.tree.text(path);
        match self.set_aside.of_file(path, &text) {
            Some(unread) => Err(unread),
            None => text.map_err(|_| FileState::Unreadable.into()),
        }
    }

    /// Accounts for a file, and gives its views: none if it is set aside.
    fn add_file(&self, dealt: &mut Dealt, path: &str, loaded: Loaded) -> Range<usize> {
        match loaded {
            Ok(text) => {
                let (state, changed_lines) = (FileState::Incomplete, text.lines().count());
                dealt.files.push(FileCoverage { path: path.into(), state, changed_lines, reason: None });
                dealt.assignment.add_view(&self.frame, View::of_file(&self.frame.door, path, &text))
            }
            Err(unread) => {
                dealt.files.push(unread.coverage(path, 0));
                0..0
            }
        }
    }
}
