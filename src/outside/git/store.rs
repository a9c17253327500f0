//! A private bare repository that borrows the checkout's objects and takes everything we fetch or write.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use git2::{ObjectType, Oid, Repository, RepositoryInitOptions};

use super::checkout::Checkout;
use super::error::Error;
use super::fetch::{self, Fetcher};
use super::history::CommitHistory;
use super::libgit2::{self, SharedRepository};
use super::snapshot::Snapshot;
use super::unstaged::Unstaged;
use super::{ancestry, apply, change, objects};
use crate::domain::change::Change;
use crate::domain::intent::Message;
use crate::domain::text;
use crate::domain::tree::{History, Tree};
use crate::outside::net::Remote;

#[derive(Debug, Clone)]
pub struct Store {
    repository: SharedRepository,
    fetcher: Arc<Fetcher>,
}

impl Store {
    /// `dir` must be a new folder.
    pub fn create(dir: &Path, lender: Option<&Checkout>) -> Result<Self, Error> {
        libgit2::configure();
        Repository::init_opts(dir, RepositoryInitOptions::new().bare(true).external_template(false))?;
        if let Some(lender) = lender {
            let alternates = [lender.objects_dir().as_os_str().as_encoded_bytes(), b"\n"].concat();
            let path = dir.join("objects/info/alternates");
            fs::write(&path, alternates).map_err(|cause| Error::Write { path, cause })?;
        }
        let repository = libgit2::open_isolated(dir)?;
        if let Some(lender) = lender {
            // HEAD may be unpushed work, which the server cannot use. It does know the trunk.
            let trunk = lender.trunks().into_iter().next().map(|trunk| trunk.commit);
            for id in ["HEAD".to_owned()].into_iter().chain(trunk).flat_map(|name| lender.commit_id(&name)) {
                fetch::remember(&repository, id)?;
            }
        }
        Ok(Self { repository: SharedRepository::new(repository), fetcher: Arc::new(Fetcher::new(dir.to_owned())) })
    }

    /// Whether a commit or tree is present. In a partial clone its files may not be.
    pub fn has(&self, id: &str) -> bool {
        let kind = |id| Some(self.repository.lock().odb().ok()?.read_header(id).ok()?.1);
        matches!(objects::parse_id(id).ok().and_then(kind), Some(ObjectType::Commit | ObjectType::Tree))
    }

    /// Makes the commits and all their files present, in one fetch without history, or in none if they are already.
    pub fn fetch(&self, remote: &Remote, commits: &[&str]) -> Result<(), Error> {
        let commits: Vec<Oid> = commits.iter().map(|id| objects::parse_id(id)).collect::<Result<_, _>>()?;
        self.fetcher.commits(remote, &commits)
    }

    /// Fetches the tip of the remote's branch, if it has that branch.
    pub fn branch_tip(&self, remote: &Remote, branch: &str) -> Result<Option<String>, Error> {
        Ok(self.fetcher.branch_tip(remote, branch)?.map(|id| id.to_string()))
    }

    /// The merge base of two of the remote's commits, whose history is fetched as far as needed.
    pub fn merge_base(&self, remote: &Remote, base: &str, head: &str) -> Result<String, Error> {
        let found = self.fetcher.merge_base(remote, objects::parse_id(base)?, objects::parse_id(head)?)?;
        found.map(|id| id.to_string()).ok_or_else(|| Error::Unrelated(base.into(), head.into()))
    }

    /// The checkout's index as a tree, with some unstaged files added. The checkout must be this store's lender.
    pub fn staged_tree(&self, checkout: &Checkout, added: &[Unstaged]) -> Result<String, Error> {
        let (staged, repository) = (checkout.staged_files()?, self.repository.lock());
        let mut files = staged.clone();
        added.iter().try_for_each(|file| checkout.stage(file, &mut files, &repository))?;
        let tree = objects::write_tree(&repository, &files)?;
        if checkout.staged_files()? == staged { Ok(tree.to_string()) } else { Err(Error::IndexChanged) }
    }

    /// What comes before a first commit.
    pub fn empty_tree(&self) -> Result<String, Error> {
        Ok(objects::write_tree(&self.repository.lock(), &objects::Files::new())?.to_string())
    }

    /// The files of a commit or tree.
    pub fn tree(&self, id: &str) -> Result<Arc<dyn Tree>, Error> {
        Ok(Arc::new(Snapshot::list(self.repository.clone(), self.root(id)?)?))
    }

    /// With a remote, the first answer that meets the end of a cut history fetches some more of it.
    pub fn history(&self, commit: &str, remote: Option<Remote>) -> Arc<dyn History> {
        Arc::new(CommitHistory::new(self.repository.clone(), self.fetcher.clone(), commit, remote))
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
        Ok(present.map(|difference| text::decode_name(&difference.path)).collect())
    }

    /// The messages of the latest commits that `head` has and `base` lacks, oldest first, as far as they are present.
    pub fn messages(&self, base: &str, head: &str, limit: usize) -> Vec<Message> {
        let (Ok(base), Ok(head)) = (objects::parse_id(base), objects::parse_id(head)) else { return Vec::new() };
        ancestry::messages(&self.repository.lock(), base, head, limit)
    }

    /// The trees before and after a patch, if it applies to the commit at its own line numbers or the commit holds it.
    pub fn patched_tree(&self, commit: &str, patch: &Change) -> Option<(String, String)> {
        let root = self.root(commit).ok()?;
        let (base, head) = apply::either_way(&self.repository.lock(), root, patch)?;
        Some((base.to_string(), head.to_string()))
    }

    fn root(&self, id: &str) -> Result<Oid, Error> {
        objects::root(&self.repository.lock(), objects::parse_id(id)?)
    }
}
