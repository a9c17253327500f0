//! Workspaces as `actions/checkout` leaves them, and clones as developers have them.

use std::fs;
use std::path::Path;

use super::git::{WorkTree, git};
use super::github::State;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Checkout {
    /// The default: the event's commit and nothing else.
    Shallow,
    Full,
    /// All commits, and only the blobs that are checked out.
    Partial,
    /// One commit, and only the blobs at the root.
    Sparse,
    /// The workflow has no checkout step.
    Absent,
}

impl Checkout {
    /// Fills `path` with the commit that `reference` names on GitHub.
    pub fn fill(self, path: &Path, github: &State, reference: &str) {
        let extent: &[&str] = match self {
            Self::Absent => return,
            Self::Shallow => &["--depth=1"],
            Self::Full => &["+refs/heads/*:refs/remotes/origin/*"],
            Self::Partial => &["--filter=blob:none", "+refs/heads/*:refs/remotes/origin/*"],
            Self::Sparse => &["--filter=blob:none", "--depth=1"],
        };
        if reference.ends_with("/merge") {
            github.pull.write_merge_ref();
        }
        let local =
            reference.replace("refs/heads/", "refs/remotes/origin/").replace("refs/pull/", "refs/remotes/pull/");
        git(path, &["init", "--quiet", "--template="]);
        edit_config(path, |config| format!("{config}[remote \"origin\"]\n\turl = {}\n", github.pull.origin.url()));
        git(path, &[&["fetch", "--quiet", "--no-tags", "origin", &format!("+{reference}:{local}")], extent].concat());
        if self == Self::Sparse {
            git(path, &["sparse-checkout", "set", ".github"]);
        }
        git(path, &["checkout", "--quiet", "--detach", &local]);
        point_at_github(path, github);
    }
}

/// A full clone with the pull request's branch checked out.
pub fn clone(path: &Path, github: &State) -> WorkTree {
    let (branch, origin) = (&github.pull.head_branch, github.pull.origin.url());
    git(path, &["clone", "--quiet", "--template=", "--branch", branch, &origin, "."]);
    point_at_github(path, github);
    WorkTree { path: path.into() }
}

fn point_at_github(path: &Path, github: &State) {
    edit_config(path, |config| config.replace(&github.pull.origin.url(), &github.repo_url()));
}

fn edit_config(path: &Path, edit: impl FnOnce(String) -> String) {
    let path = path.join(".git/config");
    fs::write(&path, edit(fs::read_to_string(&path).unwrap())).unwrap();
}
