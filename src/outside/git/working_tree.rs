//! The files of a checkout as they are on disk.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use git2::{Repository, StatusOptions, StatusShow};

use crate::domain::tree::{MAX_FILE_BYTES, Tree, Unreadable};

pub struct WorkingTree {
    root: PathBuf,
    paths: BTreeSet<String>,
}

impl WorkingTree {
    pub fn list(repository: &Repository, root: &Path) -> Self {
        let mut options = StatusOptions::new();
        options.show(StatusShow::Workdir).include_unmodified(true).include_untracked(true).recurse_untracked_dirs(true);
        let paths = match repository.statuses(Some(&mut options)) {
            Ok(statuses) => statuses
                .iter()
                .filter(|entry| !entry.status().is_wt_deleted())
                .filter_map(|entry| entry.path().ok().map(str::to_owned))
                .filter(|path| root.join(path).symlink_metadata().is_ok_and(|found| !found.is_dir()))
                .collect(),
            Err(error) => {
                tracing::warn!("cannot list the files of {}: {}", root.display(), error.message());
                BTreeSet::new()
            }
        };
        Self { root: root.to_owned(), paths }
    }
}

impl Tree for WorkingTree {
    fn paths(&self) -> Vec<String> {
        self.paths.iter().cloned().collect()
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, Unreadable> {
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
