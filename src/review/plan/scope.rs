//! Gives every changed file a state: to be reviewed, or set aside with a reason.

use serde::{Deserialize, Serialize};
use std::collections::HashSet;

use crate::code::language::is_lock_file;
use crate::config::{Globs, Settings};
use crate::domain::candidate::Candidate;
use crate::domain::change::{Change, Content, FileChange, FileStatus};
use crate::domain::coverage::{FileCoverage, FileState};
use crate::domain::diff::Side;
use crate::domain::tree::{Tree, stays_inside};
use crate::door::Visible;
use crate::rules::checks::secrets;
use crate::rules::{self, Group, RuleSet};

const GENERATED_MARKS: [&str; 4] = ["@generated", "do not edit", "auto-generated", "automatically generated"];
const GENERATED_NAMES: [&str; 9] =
    [".pb.", "_pb2", "generated", ".gen.", "_gen.", ".g.", "_easyjson.", "bindings.", ".designer."];
const MINIFIED: [&str; 3] = [".min.js", ".min.css", ".js.map"];

/// How much a run does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reach {
    Review,
    /// There is no model.
    ChecksOnly,
    /// Someone replied in a thread. Code that is still unreviewed stays so.
    RepliesOnly,
}

pub(super) struct Scope {
    /// With secrets masked, and without the files that are set aside.
    pub change: Change,
    /// Those that a rule reaches are `incomplete`, as nothing has read them yet.
    pub files: Vec<FileCoverage>,
    pub groups: Vec<Group>,
    pub secrets: Vec<Candidate>,
}

/// Which files a repository does not want reviewed. The change itself has no say in this.
pub struct SetAside<'a> {
    exclude: Globs,
    rules: &'a RuleSet,
    base: &'a dyn Tree,
    by_attributes: Box<dyn Fn(&str) -> bool>,
}

impl<'a> SetAside<'a> {
    pub fn new(settings: &Settings, rules: &'a RuleSet, policy: &dyn Tree, base: &'a dyn Tree) -> Self {
        Self {
            exclude: settings.exclude.clone(),
            rules,
            base,
            by_attributes: Box::new(rules::generated_by_attributes(policy)),
        }
    }

    /// What the path alone tells.
    pub fn by_path(&self, path: &str) -> Option<FileState> {
        if self.exclude.matches(path) || self.rules.filters_out(path) {
            return Some(FileState::Excluded);
        }
        ((self.by_attributes)(path) || MINIFIED.iter().any(|ending| path.ends_with(ending)))
            .then_some(FileState::Generated)
    }

    /// What the text of a committed file tells.
    pub fn by_text(text: &str) -> Option<FileState> {
        has_generated_header(text.lines()).then_some(FileState::Generated)
    }

    fn state(&self, file: &FileChange) -> Option<FileState> {
        self.by_path(&file.path).or_else(|| match file.content {
            // One NUL byte makes a source file binary, and must not take it out of the review unnoticed.
            Content::Binary if self.rules.covers(&file.path) => Some(FileState::Unreadable),
            Content::TooLarge | Content::Unreadable if !self.rules.covers(&file.path) => Some(FileState::NoRule),
            Content::Binary | Content::Symlink | Content::Submodule => Some(FileState::NotText),
            Content::TooLarge => Some(FileState::TooLarge),
            Content::Unreadable => Some(FileState::Unreadable),
            Content::Text if !stays_inside(&file.path) => Some(FileState::Unreadable),
            Content::Text => self.says_generated(file).then_some(FileState::Generated),
        })
    }

    /// A header counts if the base has it. In a new file, where anyone could type it, the name must agree.
    fn says_generated(&self, file: &FileChange) -> bool {
        if is_lock_file(&file.path) {
            return false;
        }
        if file.status != FileStatus::Added {
            return self.base.text(file.base_path()).is_ok_and(|text| has_generated_header(text.lines()));
        }
        GENERATED_NAMES.iter().any(|part| file.path.contains(part))
            && has_generated_header(file.changed(Side::Right).map(|(_, line)| line))
    }
}

pub(super) fn decide(mut change: Change, set_aside: &SetAside, rules: &RuleSet, head: &Visible) -> Scope {
    let (mut files, mut found) = (Vec::new(), Vec::new());
    change.files.retain(|file| {
        let state = set_aside.state(file);
        let changed_lines = file.changed_lines();
        files.push(FileCoverage {
            path: file.path.clone(),
            state: state.unwrap_or(FileState::NoRule),
            changed_lines,
            reason: None,
        });
        if state.is_none() {
            found.extend(secrets::added(file));
        }
        state.is_none()
    });
    let change = head.door.change(change);
    let present = change.files.iter().filter(|file| file.status != FileStatus::Deleted);
    let paths: Vec<&str> = present.map(|file| file.path.as_str()).collect();
    // Of a patch that fits no commit, only the hunks are known.
    let hunks = |path: &str| change.file(path).map(|file| file.lines().flat_map(|line| [&line.text, "\n"]).collect());
    let groups = rules.mdl_matches(&paths, &mut |path| head.text(path).ok().or_else(|| hunks(path)));
    let grouped: HashSet<&String> = groups.iter().flat_map(|group| &group.files).collect();
    for file in files.iter_mut().filter(|file| file.state == FileState::NoRule) {
        if rules.covers(&file.path) || grouped.contains(&file.path) {
            file.state = FileState::Incomplete;
        }
    }
    Scope { change, files, groups, secrets: found }
}

fn has_generated_header<'a>(lines: impl Iterator<Item = &'a str>) -> bool {
    let comments = lines.take(10).filter(|line| line.trim_start().starts_with(['/', '#', '*', '-', '<', ';']));
    comments
        .map(str::to_lowercase)
        .any(|line| line.contains("generated") && GENERATED_MARKS.iter().any(|mark| line.contains(mark)))
}
