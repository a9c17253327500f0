//! Gives every changed file a state: to be reviewed, set aside with a reason, or unreadable.

use serde::{Deserialize, Serialize};

use super::set_aside::{SetAside, Unread};
use crate::code::notebook;
use crate::domain::candidate::Candidate;
use crate::domain::change::{Change, Content, FileChange, FileStatus};
use crate::domain::coverage::{FileCoverage, FileState};
use crate::domain::diff::{DiffLine, Hunk};
use crate::domain::text;
use crate::domain::tree::Tree;
use crate::door::Visible;
use crate::rules::checks::secrets;
use crate::rules::{Group, RuleSet};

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
    /// With secrets masked. A file that no agent reads is in it only if a secret's finding needs its lines.
    pub change: Change,
    /// Those that are due a reading are `incomplete`, as nothing has read them yet.
    pub files: Vec<FileCoverage>,
    pub groups: Vec<Group>,
    pub secrets: Vec<Candidate>,
}

pub(super) fn decide(
    mut change: Change,
    set_aside: &SetAside,
    rules: &RuleSet,
    base: &dyn Tree,
    head: &Visible,
) -> Scope {
    let (mut files, mut found) = (Vec::new(), Vec::new());
    change.files.retain_mut(|file| {
        delete_if_replaced(file, base);
        let unread = set_aside.of_change(file, head);
        let is_excluded = unread.is_some_and(|unread| unread.state == FileState::Excluded);
        let added = if is_excluded { Vec::new() } else { secrets::added(file) };
        let unread = unread.or_else(|| drop_outputs(file, base, head));
        let is_needed = unread.is_none() || !added.is_empty();
        files.push(unread.unwrap_or(FileState::Incomplete.into()).coverage(&file.path, file.changed_lines()));
        found.extend(added);
        is_needed
    });
    let change = head.door.change(change, base, head);

    let due =
        files.iter().filter(|file| file.state == FileState::Incomplete).filter_map(|file| change.file(&file.path));
    let present = due.filter(|file| file.status != FileStatus::Deleted);
    let paths: Vec<&str> = present.map(|file| file.path.as_str()).collect();
    // Of a patch that fits no commit, only the hunks are known.
    let hunks = |path: &str| change.file(path).map(|file| file.lines().flat_map(|line| [&line.text, "\n"]).collect());
    let groups = rules.mdl_matches(&paths, &mut |path| head.text(path).ok().or_else(|| hunks(path)));
    Scope { change, files, groups, secrets: found }
}

/// Takes a notebook's outputs out of its change, and sets the notebook aside if nothing else changed.
fn drop_outputs(file: &mut FileChange, base: &dyn Tree, head: &dyn Tree) -> Option<Unread> {
    if !notebook::is_notebook(&file.path) || file.hunks.is_empty() {
        return None;
    }
    let (old, new) = (base.text(file.base_path()).unwrap_or_default(), head.text(&file.path).unwrap_or_default());
    notebook::drop_outputs(file, &old, &new);
    let only_outputs = file.lines().all(|line| line.anchor().is_none() || notebook::is_output(&file.path, &line.text));
    only_outputs.then(|| Unread::because(FileState::Generated, "only its outputs changed"))
}

/// A text file that a link or a submodule replaces is read as a deleted one.
fn delete_if_replaced(file: &mut FileChange, base: &dyn Tree) {
    if matches!(file.content, Content::Symlink | Content::Submodule)
        && let Ok(bytes) = base.read(file.base_path())
        && !text::is_binary(&bytes)
    {
        let old = text::decode(&bytes);
        let lines = (1..).zip(old.lines()).map(|(old, text)| DiffLine { old: Some(old), new: None, text: text.into() });
        file.hunks = vec![Hunk { lines: lines.collect() }];
        (file.status, file.content) = (FileStatus::Deleted, Content::Text);
    }
}
