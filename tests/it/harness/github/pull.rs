//! The pull request and the history behind it.

use std::cell::OnceCell;
use std::fs;
use std::path::PathBuf;

use super::diff::Diff;
use super::people::AUTHOR;
use super::{NUMBER, OWNER};
use crate::harness::git::{Edit, Origin, command};

pub struct Pull {
    pub origin: Origin,
    pub title: String,
    pub description: String,
    pub author: String,
    pub labels: Vec<String>,
    pub open: bool,
    pub draft: bool,
    pub fork: bool,
    pub base_branch: String,
    pub head_branch: String,
    /// The tip of the base branch.
    pub base: String,
    pub merge_base: String,
    pub head: String,
    /// The head before the last push.
    pub before: String,
    /// How often the head has moved since the pull request was opened.
    pub pushes: usize,
    diff: OnceCell<Diff>,
}

impl Pull {
    pub(super) fn open(path: PathBuf, base: &[Edit], change: &[Edit]) -> Self {
        let origin = Origin::create(path);
        let base = origin.commit(None, "Track stock levels", base);
        let head = origin.commit(Some(&base), "Add ordering", change);
        let pull = Self {
            origin,
            title: "Add ordering".into(),
            description: "Clerks can now order and move stock.".into(),
            author: AUTHOR.into(),
            labels: Vec::new(),
            open: true,
            draft: false,
            fork: false,
            base_branch: "main".into(),
            head_branch: "ordering".into(),
            merge_base: base.clone(),
            base,
            head,
            before: String::new(),
            pushes: 0,
            diff: OnceCell::new(),
        };
        pull.write_refs();
        pull
    }

    pub fn push(&mut self, edits: &[Edit]) {
        self.push_saying("Address remarks", edits);
    }

    pub fn push_saying(&mut self, message: &str, edits: &[Edit]) {
        self.move_head(self.origin.commit(Some(&self.head), message, edits));
    }

    /// Squashes the branch and the edits into one commit, and force-pushes it.
    pub fn amend(&mut self, edits: &[Edit]) {
        let tree = format!("{}^{{tree}}", self.origin.commit(Some(&self.head), "Amend", edits));
        let message = format!("Add ordering, take {}", self.pushes + 2);
        self.move_head(self.origin.git(&["commit-tree", &tree, "-p", &self.merge_base, "-m", &message]));
    }

    /// Someone else's work lands on the base branch.
    pub fn advance_base(&mut self, edits: &[Edit]) {
        self.base = self.origin.commit(Some(&self.base), "Land other work", edits);
        self.write_refs();
    }

    pub fn rebase(&mut self) {
        self.merge_base.clone_from(&self.base);
        self.move_head(self.origin.merge(&self.base, &self.head, &[&self.base]));
    }

    pub fn merge_base_branch(&mut self) {
        self.merge_base.clone_from(&self.base);
        self.move_head(self.origin.merge(&self.head, &self.base, &[&self.head, &self.base]));
    }

    /// Makes the present head a branch of its own, and this a pull request of `edits` against it.
    pub fn stack_on(&mut self, branch: &str, edits: &[Edit]) {
        (self.base_branch, self.base, self.merge_base) = (branch.into(), self.head.clone(), self.head.clone());
        self.push(edits);
    }

    pub fn rename_branch(&mut self, name: &str) {
        self.head_branch = name.into();
        self.write_refs();
    }

    /// From the merge base to the head.
    pub fn diff(&self) -> &Diff {
        self.diff.get_or_init(|| Diff::between(&self.origin, &self.merge_base, &self.head))
    }

    pub fn patch(&self) -> String {
        self.origin.git(&["diff", &self.merge_base, &self.head]) + "\n"
    }

    /// None if the commit lacks the file.
    pub fn file(&self, commit: &str, path: &str) -> Option<String> {
        let output = command(&self.origin.path).args(["show", &format!("{commit}:{path}")]).output().unwrap();
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into())
    }

    /// The change's commits, newest first, each with its parents and its message.
    pub fn commits(&self) -> Vec<(String, Vec<String>, String)> {
        let log = self.origin.git(&["log", "--format=%H %P%n%B%x00", &format!("{}..{}", self.base, self.head)]);
        let commit = |entry: &str| {
            let (ids, message) = entry.trim().split_once('\n').unwrap();
            let mut ids = ids.split(' ').map(String::from);
            (ids.next().unwrap(), ids.collect(), message.into())
        };
        log.split_terminator('\0').map(commit).collect()
    }

    pub fn head_owner(&self) -> &str {
        if self.fork { &self.author } else { OWNER }
    }

    /// The trial merge is made only for runs that check it out.
    pub fn write_merge_ref(&self) {
        let merge = self.origin.merge(&self.base, &self.head, &[&self.base, &self.head]);
        self.origin.set_ref(&format!("refs/pull/{NUMBER}/merge"), &merge);
    }

    /// The head stands in for a trial merge that was never made.
    pub fn commit_at(&self, reference: &str) -> String {
        fs::read_to_string(self.origin.path.join(reference)).map_or_else(|_| self.head.clone(), |id| id.trim().into())
    }

    fn move_head(&mut self, commit: String) {
        self.before = std::mem::replace(&mut self.head, commit);
        self.diff = OnceCell::new();
        self.pushes += 1;
        self.write_refs();
    }

    fn write_refs(&self) {
        self.origin.set_ref(&format!("refs/heads/{}", self.base_branch), &self.base);
        self.origin.set_ref(&format!("refs/pull/{NUMBER}/head"), &self.head);
        let branch = format!("refs/heads/{}", self.head_branch);
        self.origin.set_ref(&branch, &self.head);
        if self.fork {
            fs::remove_file(self.origin.path.join(branch)).unwrap();
        }
    }

    /// The head's branch now lives in the author's own repository.
    pub fn move_to_fork(&mut self) {
        self.fork = true;
        self.write_refs();
    }
}
