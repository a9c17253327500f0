//! A private bare repository that borrows the checkout's objects and takes everything we fetch or write.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use git2::{Config, ObjectType, Oid, Repository, RepositoryInitOptions};

use super::checkout::Checkout;
use super::error::Error;
use super::fetch::{self, Remote};
use super::history::CommitHistory;
use super::libgit2::{self, SharedRepository};
use super::snapshot::Snapshot;
use super::{ancestry, apply, change, objects};
use crate::domain::change::Change;
use crate::domain::tree::{History, Tree};

/// Tells a store, which may be replaced, from a folder of someone else's.
const MARKER: &str = "reviewer-store";

#[derive(Debug, Clone)]
pub struct Store {
    dir: PathBuf,
    pub(super) repository: SharedRepository,
    /// One fetch at a time. Each has a handle of its own, so that readers do not wait for the network.
    fetching: Arc<Mutex<()>>,
}

impl Store {
    /// Replaces an earlier store in `dir`.
    pub fn create(dir: &Path, lender: Option<&Checkout>) -> Result<Self, Error> {
        libgit2::configure();
        let failed = |cause| Error::Write { path: dir.to_owned(), cause };
        if dir.join(MARKER).exists() {
            fs::remove_dir_all(dir).map_err(failed)?;
        } else if dir.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
            return Err(Error::Occupied(dir.to_owned()));
        }
        fs::create_dir_all(dir).and_then(|()| fs::write(dir.join(MARKER), "")).map_err(failed)?;
        Repository::init_opts(dir, RepositoryInitOptions::new().bare(true).external_template(false))?;
        if let Some(lender) = lender {
            let alternates = [lender.objects_dir().as_os_str().as_encoded_bytes(), b"\n"].concat();
            fs::write(dir.join("objects/info/alternates"), alternates).map_err(failed)?;
        }
        let store = Self::open(dir)?;
        if let Some(lender) = lender {
            // HEAD may be unpushed work, which the server cannot use. It does know the trunk.
            for id in ["HEAD".to_owned()].into_iter().chain(lender.trunk()).flat_map(|name| lender.commit_id(&name)) {
                fetch::remember(&store.repository.lock(), id)?;
            }
        }
        Ok(store)
    }

    pub fn open(dir: &Path) -> Result<Self, Error> {
        libgit2::configure();
        if !dir.join(MARKER).exists() {
            return Err(Error::NoStore(dir.to_owned()));
        }
        Ok(Self {
            dir: dir.to_owned(),
            repository: SharedRepository::new(open_isolated(dir)?),
            fetching: Arc::default(),
        })
    }

    /// Whether a commit or tree is present. In a partial clone its files may not be.
    pub fn has(&self, id: &str) -> bool {
        let kind = |id| Some(self.repository.lock().odb().ok()?.read_header(id).ok()?.1);
        matches!(objects::parse_id(id).ok().and_then(kind), Some(ObjectType::Commit | ObjectType::Tree))
    }

    /// Makes the commits and all their files present, in one fetch without history, or in none if they are already.
    pub fn fetch(&self, remote: &Remote, commits: &[&str]) -> Result<(), Error> {
        let commits: Vec<Oid> = commits.iter().map(|id| objects::parse_id(id)).collect::<Result<_, _>>()?;
        let _turn = self.fetching.lock().unwrap_or_else(PoisonError::into_inner);
        fetch::commits(open_isolated(&self.dir)?, remote, &commits)
    }

    /// The checkout's index as a tree. The checkout must be this store's lender.
    pub fn staged_tree(&self, checkout: &Checkout) -> Result<String, Error> {
        let files = checkout.staged_files()?;
        let tree = objects::write_tree(&self.repository.lock(), &files)?;
        if checkout.staged_files()? == files { Ok(tree.to_string()) } else { Err(Error::IndexChanged) }
    }

    /// The files of a commit or tree.
    pub fn tree(&self, id: &str) -> Result<Arc<dyn Tree>, Error> {
        Ok(Arc::new(Snapshot::new(self.repository.clone(), self.root(id)?)))
    }

    /// With a remote, the first answer that meets the end of a cut history fetches some more of it.
    pub fn history(&self, commit: &str, remote: Option<Remote>) -> Arc<dyn History> {
        Arc::new(CommitHistory::new(self.clone(), commit, remote))
    }

    /// What `git diff` shows between two commits or trees.
    pub fn change(&self, base: &str, head: &str) -> Result<Change, Error> {
        let (base, head) = (self.root(base)?, self.root(head)?);
        change::between(&self.repository.lock(), base, head)
    }

    /// The paths of `head` that are new or differ from `base`. No file is read.
    pub fn changed_paths(&self, base: &str, head: &str) -> Result<Vec<String>, Error> {
        let (base, head) = (self.root(base)?, self.root(head)?);
        let differences = objects::compare(&self.repository.lock(), Some(base), head)?;
        let present = differences.iter().filter(|difference| difference.new.is_some());
        Ok(present.map(|difference| String::from_utf8_lossy(&difference.path).into_owned()).collect())
    }

    /// The subjects of the latest commits that `head` has and `base` lacks, oldest first, as far as they are present.
    pub fn subjects(&self, base: &str, head: &str, limit: usize) -> Vec<String> {
        let (Ok(base), Ok(head)) = (objects::parse_id(base), objects::parse_id(head)) else { return Vec::new() };
        ancestry::subjects(&self.repository.lock(), base, head, limit)
    }

    /// The trees before and after a patch, if it applies to the commit at its own line numbers or the commit holds it.
    pub fn patched_tree(&self, commit: &str, patch: &Change) -> Option<(String, String)> {
        let root = self.root(commit).ok()?;
        let (base, head) = apply::either_way(&self.repository.lock(), root, patch)?;
        Some((base.to_string(), head.to_string()))
    }

    pub(super) fn deepen(&self, remote: &Remote, commit: Oid) -> Result<(), Error> {
        let _turn = self.fetching.lock().unwrap_or_else(PoisonError::into_inner);
        fetch::history(open_isolated(&self.dir)?, remote, commit)
    }

    fn root(&self, id: &str) -> Result<Oid, Error> {
        objects::root(&self.repository.lock(), objects::parse_id(id)?)
    }
}

/// Leaves out the user's git configuration, which could rewrite a URL or alter a diff.
fn open_isolated(dir: &Path) -> Result<Repository, Error> {
    let repository = Repository::open_bare(dir)?;
    repository.set_config(&Config::open(&dir.join("config"))?)?;
    Ok(repository)
}
