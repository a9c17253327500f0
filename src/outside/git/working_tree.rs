//! The files of a checkout as they are on disk.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use git2::{Oid, StatusOptions, StatusShow};

use super::error::Error;
use super::libgit2::{SharedRepository, extended_flags};
use super::objects::{self, Entry, Kind};
use crate::config;
use crate::domain::text;
use crate::domain::tree::{MAX_FILE_BYTES, Tree, Unreadable};

/// By default the current folder, with no file listed.
#[derive(Default)]
pub struct WorkingTree {
    root: PathBuf,
    paths: BTreeSet<String>,
    /// Files that are not on disk, and the repository that holds them.
    sparse: Option<(SharedRepository, BTreeMap<String, Oid>)>,
}

impl WorkingTree {
    pub fn list(repository: &SharedRepository, root: &Path) -> Result<Self, Error> {
        let repository = repository.lock();
        repository.index().map_err(Error::of_index)?;
        let mut options = StatusOptions::new();
        options.show(StatusShow::Workdir).include_unmodified(true).include_untracked(true).recurse_untracked_dirs(true);
        let paths = repository
            .statuses(Some(&mut options))?
            .iter()
            .filter(|entry| !entry.status().is_wt_deleted())
            .filter_map(|entry| entry.path().ok().map(str::to_owned))
            .filter(|path| root.join(path).symlink_metadata().is_ok_and(|found| !found.is_dir()))
            .collect();
        Ok(Self { root: root.to_owned(), paths, sparse: None })
    }

    /// Adds the files that a sparse checkout leaves out, as the index has them.
    pub fn with_sparse_files(mut self, repository: &SharedRepository) -> Result<Self, Error> {
        let mut files = BTreeMap::new();
        for entry in repository.lock().index()?.iter().filter(|entry| extended_flags(entry).is_skip_worktree()) {
            let (name, kind) = (text::decode_name(&entry.path), Entry { id: entry.id, mode: entry.mode }.kind());
            if kind == Kind::File && self.root.join(&name).symlink_metadata().is_err() {
                self.paths.insert(name.clone());
                files.insert(name, entry.id);
            }
        }
        Ok(Self { sparse: Some((repository.clone(), files)), ..self })
    }

    /// Adds the settings file even if git ignores it, so that its `exclude` holds.
    pub fn with_settings_file(mut self) -> Self {
        if self.root.join(config::FILE).symlink_metadata().is_ok() {
            self.paths.insert(config::FILE.into());
        }
        self
    }
}

impl Tree for WorkingTree {
    fn paths(&self) -> Vec<String> {
        self.paths.iter().cloned().collect()
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, Unreadable> {
        if let Some((repository, files)) = &self.sparse
            && let Some(&id) = files.get(path)
        {
            return Ok(objects::blob(&repository.lock(), id)?.content().to_vec());
        }
        // Git lists nothing outside the root or behind a linked folder.
        if !self.paths.contains(path) {
            return Err(Unreadable::Missing);
        }
        let failed = |error: std::io::Error| Unreadable::Failed(error.to_string());
        let path = self.root.join(path);
        let metadata = path.symlink_metadata().map_err(failed)?;
        if metadata.is_symlink() {
            Err(Unreadable::Link(fs::read_link(&path).map_err(failed)?.display().to_string()))
        } else if !metadata.is_file() {
            Err(Unreadable::Binary)
        } else if metadata.len() > MAX_FILE_BYTES as u64 {
            Err(Unreadable::TooLarge)
        } else {
            fs::read(&path).map_err(failed)
        }
    }
}
