//! A change, with all else that a review of it starts from.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::domain::candidate::Candidate;
use crate::domain::change::Change;
use crate::domain::intent::Intent;
use crate::domain::pull::RepoName;
use crate::domain::review::{Mode, Subject};
use crate::domain::thread::Conversation;
use crate::domain::tree::{History, MemoryTree, Tree};
use crate::outside::git::{Checkout, Store};
use crate::outside::net::Remote;

pub struct Target {
    pub subject: Subject,
    pub change: Change,
    pub head: Revision,
    pub base: Arc<dyn Tree>,
    /// Where settings and rules come from. On a pull request this is the tip of the base branch.
    pub policy: Arc<dyn Tree>,
    /// The names by which the repository goes, for detecting packs.
    pub repos: Vec<RepoName>,
    /// The user's checkout, if the change comes from one.
    pub root: Option<PathBuf>,
    pub conversation: Option<Conversation>,
    pub intent: Intent,
    pub linted: Linted,
    pub notes: Vec<String>,
}

/// What linters said of the change.
#[derive(Default)]
pub struct Linted {
    /// On lines that it adds.
    pub findings: Vec<Candidate>,
    /// The changed files of which they saw every added line. Only there does their silence mean anything.
    pub files: BTreeSet<String>,
    /// Those whose reports were read.
    pub linters: BTreeSet<String>,
}

/// The code under review, and its history.
#[derive(Clone)]
pub struct Revision {
    pub tree: Arc<dyn Tree>,
    pub history: Option<Arc<dyn History>>,
    /// Keeps the private repository on disk.
    _scratch: Option<Arc<TempDir>>,
}

/// A private repository in a temporary folder, so that the user's is never written.
pub struct Scratch {
    pub store: Store,
    folder: Arc<TempDir>,
}

impl Revision {
    pub fn of_tree(tree: Arc<dyn Tree>) -> Self {
        Self { tree, history: None, _scratch: None }
    }

    pub fn empty() -> Self {
        Self::of_tree(Arc::new(MemoryTree::default()))
    }
}

impl Scratch {
    pub fn borrowing(lender: Option<&Checkout>) -> Result<Self> {
        let folder = TempDir::with_prefix("reviewer-git-").context("cannot make a temporary folder; check TMPDIR")?;
        Ok(Self { store: Store::create(&folder.path().join("git"), lender)?, folder: Arc::new(folder) })
    }

    /// `tree` differs from `commit` when staged changes or a patch lie on top of it.
    pub fn revision(&self, tree: &str, commit: &str, remote: Option<Remote>) -> Result<Revision> {
        let history = Some(self.store.history(commit, remote));
        Ok(Revision { tree: self.store.tree(tree)?, history, _scratch: Some(self.folder.clone()) })
    }
}

pub fn subject_of_today(mode: Mode) -> Subject {
    Subject { mode, date: jiff::Timestamp::now().strftime("%F").to_string(), ..Subject::default() }
}
