//! The user's repository, which is read and never written.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use git2::{ErrorCode, Index, IndexEntry, IndexEntryExtendedFlag, Oid, Repository, Status, StatusOptions};

use super::error::Error;
use super::libgit2::{self, SharedRepository};
use super::objects::{self, Entry, Files};
use super::working_tree::WorkingTree;
use crate::domain::text;
use crate::domain::tree::Tree;

/// In a fork, `upstream` is the repository that pull requests go to.
const PREFERRED_REMOTES: [&str; 2] = ["upstream", "origin"];

#[derive(Debug, Clone)]
pub struct Checkout {
    repository: SharedRepository,
    root: PathBuf,
}

impl Checkout {
    /// The repository that holds `dir`.
    pub fn discover(dir: &Path) -> Result<Self, Error> {
        libgit2::configure();
        let repository = Repository::discover(dir).map_err(|error| match error.code() {
            ErrorCode::NotFound => Error::NoRepository(std::path::absolute(dir).unwrap_or_else(|_| dir.into())),
            _ => Error::Unsupported { path: dir.into(), cause: error.message().to_owned() },
        })?;
        let root = repository.workdir().unwrap_or(repository.path()).components().collect();
        Ok(Self { repository: SharedRepository::new(repository), root })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Names and URLs: `upstream`, then `origin`, then the rest.
    pub fn remotes(&self) -> Vec<(String, String)> {
        let repository = self.repository.lock();
        let Ok(names) = repository.remotes() else { return Vec::new() };
        let with_url = |name: &str| Some((name.to_owned(), repository.find_remote(name).ok()?.url().ok()?.to_owned()));
        let mut remotes: Vec<_> = names.iter().flatten().flatten().filter_map(with_url).collect();
        remotes.sort_by_key(|(name, _)| PREFERRED_REMOTES.iter().position(|first| first == name).unwrap_or(usize::MAX));
        remotes
    }

    /// `None` when HEAD is detached.
    pub fn current_branch(&self) -> Option<String> {
        let repository = self.repository.lock();
        let head = repository.find_reference("HEAD").ok()?;
        Some(text::decode_name(head.symbolic_target_bytes()?.strip_prefix(b"refs/heads/")?))
    }

    /// The id of the commit that a revision names.
    pub fn resolve(&self, revision: &str) -> Result<String, Error> {
        Ok(self.commit_id(revision)?.to_string())
    }

    /// The name of the branch that work is merged into, such as `origin/main`.
    pub fn trunk(&self) -> Result<String, Error> {
        let repository = self.repository.lock();
        let remote = PREFERRED_REMOTES
            .iter()
            .flat_map(|remote| ["HEAD", "main", "master"].map(|branch| format!("refs/remotes/{remote}/{branch}")));
        let local = ["main", "master"].map(|branch| format!("refs/heads/{branch}"));
        let trunk = remote.chain(local).find_map(|name| repository.find_reference(&name).ok()?.resolve().ok());
        Ok(trunk.ok_or(Error::NoTrunk)?.shorthand()?.to_owned())
    }

    pub fn merge_base(&self, a: &str, b: &str) -> Result<String, Error> {
        let (first, second) = (self.commit_id(a)?, self.commit_id(b)?);
        match self.repository.lock().merge_base(first, second) {
            Ok(id) => Ok(id.to_string()),
            Err(error) if error.code() == ErrorCode::NotFound => Err(Error::NoMergeBase(a.into(), b.into())),
            Err(error) => Err(error.into()),
        }
    }

    /// The commit on the first-parent line of `head` that brought in a file. A shallow clone cannot tell.
    pub fn commit_that_added(&self, path: &str, head: &str) -> Option<String> {
        let head = self.commit_id(head).ok()?;
        let repository = self.repository.lock();
        if repository.is_shallow() {
            return None;
        }
        let line = std::iter::successors(repository.find_commit(head).ok(), |commit| commit.parent(0).ok());
        let holding =
            line.take_while(|commit| matches!(objects::find(&repository, commit.tree_id(), path), Ok(Some(_))));
        holding.last().map(|commit| commit.id().to_string())
    }

    pub fn config(&self, key: &str) -> Option<String> {
        self.repository.lock().config().ok()?.get_string(key).ok().filter(|value| !value.is_empty())
    }

    /// Compares the configured email, in any case, or the name if no email is configured.
    pub fn user_wrote_last_commit(&self) -> bool {
        let (email, name) = (self.config("user.email"), self.config("user.name"));
        let repository = self.repository.lock();
        let Ok(commit) = repository.head().and_then(|head| head.peel_to_commit()) else { return false };
        let author = commit.author();
        match email {
            Some(email) => author.email_bytes().eq_ignore_ascii_case(email.as_bytes()),
            None => name.is_some_and(|name| author.name_bytes() == name.as_bytes()),
        }
    }

    /// Whether anything is staged, modified, or new and not ignored.
    pub fn has_uncommitted_work(&self) -> bool {
        let repository = self.repository.lock();
        let mut options = StatusOptions::new();
        options.include_untracked(true).exclude_submodules(true);
        let (Ok(statuses), Ok(index)) = (repository.statuses(Some(&mut options)), repository.index()) else {
            return false;
        };
        // libgit2 takes the files that a sparse checkout leaves out for deleted.
        let is_left_out = |path: &str| {
            index.get_path(Path::new(path), 0).is_some_and(|entry| extended_flags(&entry).is_skip_worktree())
        };
        statuses.iter().any(|entry| entry.status() != Status::WT_DELETED || !entry.path().is_ok_and(is_left_out))
    }

    /// Tracked and unignored files as they are on disk.
    pub fn working_tree(&self) -> Arc<dyn Tree> {
        Arc::new(WorkingTree::list(&self.repository.lock(), &self.root))
    }

    /// The object folder, which linked worktrees share.
    pub(super) fn objects_dir(&self) -> PathBuf {
        self.repository.lock().commondir().join("objects")
    }

    /// What a commit made now would hold.
    pub(super) fn staged_files(&self) -> Result<Files, Error> {
        let path = self.repository.lock().path().join("index");
        let index = Index::open(&path).map_err(|error| Error::UnreadableIndex(error.message().to_owned()))?;
        if let Some(conflict) = index.conflicts()?.flatten().find_map(|sides| sides.our.or(sides.their)) {
            return Err(Error::Conflict(text::decode_name(&conflict.path)));
        }
        let staged = index.iter().filter(|entry| !extended_flags(entry).is_intent_to_add());
        Ok(staged.map(|entry| (entry.path, Entry { id: entry.id, mode: entry.mode })).collect())
    }

    pub(super) fn commit_id(&self, revision: &str) -> Result<Oid, Error> {
        let repository = self.repository.lock();
        let commit = repository.revparse_single(revision).and_then(|object| object.peel_to_commit());
        commit.map(|commit| commit.id()).map_err(|_| Error::UnknownRevision(revision.to_owned()))
    }
}

fn extended_flags(entry: &IndexEntry) -> IndexEntryExtendedFlag {
    IndexEntryExtendedFlag::from_bits_truncate(entry.flags_extended)
}
