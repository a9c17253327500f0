//! The user's repository, which is read and never written.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use git2::{ErrorCode, Index, Oid, Repository, Status, StatusOptions};

use super::ancestry;
use super::discovery::{self, GitVariables};
use super::error::Error;
use super::libgit2::{SharedRepository, extended_flags};
use super::objects::{self, Entry, Files};
use super::snapshot::Snapshot;
use super::unstaged::{self, Unstaged};
use super::working_tree::WorkingTree;
use crate::config::Environment;
use crate::domain::text;
use crate::domain::tree::Tree;

/// In a fork, `upstream` is the repository that pull requests go to.
const PREFERRED_REMOTES: [&str; 2] = ["upstream", "origin"];

#[derive(Debug, Clone)]
pub struct Checkout {
    repository: SharedRepository,
    root: PathBuf,
    /// The index that git named in place of the repository's own.
    named_index: Option<PathBuf>,
}

/// A branch that work is merged into.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Trunk {
    /// Such as `origin/main`.
    pub name: String,
    pub commit: String,
}

impl Checkout {
    /// The repository that git would use in the current folder. In a hook, git names it and its index.
    pub fn here(environment: &Environment) -> Result<Self, Error> {
        Self::open(Path::new("."), &GitVariables::of(environment))
    }

    /// None only if there is no repository. One that cannot be opened is an error, since its settings would be lost.
    pub fn here_if_any(environment: &Environment) -> Result<Option<Self>, Error> {
        match Self::here(environment) {
            Err(Error::NoRepository(_)) => Ok(None),
            found => found.map(Some),
        }
    }

    /// The repository that holds `dir`, whatever git's variables say.
    pub fn discover(dir: &Path) -> Result<Self, Error> {
        Self::open(dir, &GitVariables::default())
    }

    fn open(dir: &Path, variables: &GitVariables) -> Result<Self, Error> {
        let repository = discovery::open(dir, variables)?;
        let root: PathBuf = repository.workdir().unwrap_or(repository.path()).components().collect();
        let named_index = variables.index_file.as_ref().map(|path| root.join(path));
        // An index that cannot be read is reported by whatever needs it.
        if let Some(mut index) = named_index.as_ref().and_then(|path| Index::open(path).ok()) {
            repository.set_index(&mut index)?;
        }
        Ok(Self { repository: SharedRepository::new(repository), root, named_index })
    }

    pub fn is_bare(&self) -> bool {
        self.repository.lock().is_bare()
    }

    /// A bare repository has none, and neither has a clone that was never checked out.
    pub fn has_index(&self) -> bool {
        self.named_index.is_some() || self.index_path().exists()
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

    /// The first parent of a commit. None for a root commit, and an error where a shallow clone ends.
    pub fn parent(&self, commit: &str) -> Result<Option<String>, Error> {
        let id = self.commit_id(commit)?;
        let repository = self.repository.lock();
        match ancestry::parents(&repository.find_commit(id)?).first() {
            Some(&parent) if repository.find_commit(parent).is_err() => Err(Error::NoParent(commit.into())),
            parent => Ok(parent.map(Oid::to_string)),
        }
    }

    /// The trunk whose merge base with a revision is nearest, since any other is stale and would add others' commits.
    /// A branch is its own trunk only if there is no other.
    pub fn trunk_of(&self, revision: &str) -> Result<Trunk, Error> {
        let head = self.commit_id(revision)?;
        let own_name = if revision == "HEAD" { self.current_branch() } else { Some(revision.into()) };
        let trunks = self.trunks();
        let repository = self.repository.lock();
        let distance = |trunk: &Trunk| {
            let base = repository.merge_base(head, objects::parse_id(&trunk.commit).ok()?).ok()?;
            Some(repository.graph_ahead_behind(head, base).ok()?.0)
        };
        let rank = |trunk: &Trunk| (own_name.as_ref() == Some(&trunk.name), distance(trunk).unwrap_or(usize::MAX));
        trunks.into_iter().min_by_key(rank).ok_or(Error::NoTrunk)
    }

    /// Those of `upstream`, then `origin`, then this repository.
    pub(super) fn trunks(&self) -> Vec<Trunk> {
        let repository = self.repository.lock();
        let remote = PREFERRED_REMOTES
            .iter()
            .flat_map(|remote| ["HEAD", "main", "master"].map(|branch| format!("refs/remotes/{remote}/{branch}")));
        let local = ["main", "master"].map(|branch| format!("refs/heads/{branch}"));
        let trunk = |name: String| {
            let reference = repository.find_reference(&name).ok()?.resolve().ok()?;
            Some(Trunk { name: reference.shorthand().ok()?.to_owned(), commit: reference.target()?.to_string() })
        };
        remote.chain(local).filter_map(trunk).collect()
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

    /// The files on disk that differ from the index, without those that git ignores.
    pub fn unstaged(&self) -> Result<Vec<Unstaged>, Error> {
        unstaged::list(&self.repository.lock(), &self.root)
    }

    /// Tracked and unignored files as they are on disk. Empty if they cannot be listed.
    pub fn working_tree(&self) -> Arc<dyn Tree> {
        let listed = WorkingTree::list(&self.repository, &self.root);
        Arc::new(listed.inspect_err(|error| tracing::warn!("{error}")).unwrap_or_default())
    }

    /// Where settings and rules come from: the files on disk, and those that a sparse checkout leaves out. Outside a
    /// repository it is the current folder's settings file alone.
    pub fn policy(checkout: Option<&Self>) -> Result<Arc<dyn Tree>, Error> {
        let Some(checkout) = checkout else { return Ok(Arc::new(WorkingTree::default().with_settings_file())) };
        let Self { repository, root, .. } = checkout;
        if let (false, Ok(head)) = (checkout.has_index(), checkout.commit_id("HEAD")) {
            let tree = objects::root(&repository.lock(), head)?;
            return Ok(Arc::new(Snapshot::list(repository.clone(), tree)?));
        }
        Ok(Arc::new(WorkingTree::list(repository, root)?.with_sparse_files(repository)?.with_settings_file()))
    }

    /// Puts one unstaged file among `files` as `git add` would, with its content in `store`.
    pub(super) fn stage(&self, file: &Unstaged, files: &mut Files, store: &Repository) -> Result<(), Error> {
        unstaged::stage(&self.repository.lock(), &self.root, file, files, store)
    }

    fn index_path(&self) -> PathBuf {
        self.named_index.clone().unwrap_or_else(|| self.repository.lock().path().join("index"))
    }

    /// The object folder, which linked worktrees share.
    pub(super) fn objects_dir(&self) -> PathBuf {
        self.repository.lock().commondir().join("objects")
    }

    /// What a commit made now would hold.
    pub(super) fn staged_files(&self) -> Result<Files, Error> {
        if let Some(missing) = self.named_index.as_ref().filter(|path| !path.exists()) {
            return Err(Error::NoIndex(missing.clone()));
        }
        let index = Index::open(&self.index_path()).map_err(Error::of_index)?;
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
