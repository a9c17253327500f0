//! What can go wrong with a repository or a patch.

use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0} is not in a git repository; run this in a checkout, or name one with -C")]
    NoRepository(PathBuf),
    #[error(
        "cannot open the repository at {path}: {cause}; use an intact clone with SHA-1 ids and `--ref-format=files`"
    )]
    Unsupported { path: PathBuf, cause: String },
    #[error("`{0}` names no commit in this repository; check the spelling, or fetch it first")]
    UnknownRevision(String),
    #[error("cannot tell which branch is the trunk, as there is no main or master; name it with --base")]
    NoTrunk,
    #[error(
        "{0} and {1} share no history here; run `git fetch --unshallow` in a shallow clone, or choose another --base"
    )]
    NoMergeBase(String, String),
    #[error("{0} and {1} share no history, so there is no change to review; rebase the branch onto its base")]
    Unrelated(String, String),
    #[error("the repository has SHA-256 ids, which cannot be read yet; pipe `git diff` into `reviewer diff`")]
    Sha256,
    #[error("the parent of {0} is not in this shallow clone; run `git fetch --deepen=1`")]
    NoParent(String),
    #[error("GIT_INDEX_FILE names {0}, which does not exist; unset it, or run this from the hook that git started")]
    NoIndex(PathBuf),
    #[error("cannot read {path}: {cause}; make it readable, or have git ignore it")]
    Read { path: PathBuf, cause: std::io::Error },
    #[error("{0} has an unresolved conflict; resolve it and stage the result, or abort the merge")]
    Conflict(String),
    #[error("the staged changes were altered while they were being read; run the command again")]
    IndexChanged,
    #[error("cannot read the staged changes: {0}; if index.sparse or core.splitIndex is on, turn it off")]
    UnreadableIndex(String),
    #[error("the input is not a usable patch: {0}; give the output of `git diff`, `git show` or `diff -u`")]
    NotAPatch(String),
    #[error("git object {0} is missing; fetch it, or use a complete clone")]
    MissingObject(String),
    #[error("the repository's tree is too large or too deeply nested to list; review the change with `reviewer diff`")]
    TreeTooLarge,
    #[error("cannot fetch from {url}: {cause}; {remedy}")]
    Fetch { url: String, cause: String, remedy: String },
    #[error("cannot write to {path}: {cause}; check the work directory's permissions and free space")]
    Write { path: PathBuf, cause: std::io::Error },
    #[error("git failed: {0}; check the repository with `git fsck`, and the work directory's free space")]
    Git(String),
}

impl Error {
    pub(super) fn of_index(error: git2::Error) -> Self {
        Self::UnreadableIndex(error.message().to_owned())
    }

    /// Whether this is the user's mistake rather than a fault.
    pub fn is_usage(&self) -> bool {
        matches!(
            self,
            Self::NoRepository(_)
                | Self::Unsupported { .. }
                | Self::UnknownRevision(_)
                | Self::NoTrunk
                | Self::NoMergeBase(..)
                | Self::Unrelated(..)
                | Self::Sha256
                | Self::NoParent(_)
                | Self::NoIndex(_)
                | Self::UnreadableIndex(_)
                | Self::Conflict(_)
                | Self::NotAPatch(_)
        )
    }
}

impl From<git2::Error> for Error {
    fn from(error: git2::Error) -> Self {
        Self::Git(error.message().to_owned())
    }
}
