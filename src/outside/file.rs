//! Files on disk: written whole or not at all, and never outside their folder.
//!
//! Whatever is made here belongs at once to the owner of the folder that it is in. The action runs as root, and
//! however it is stopped, the runner's own user must be able to delete what it left.

use std::fs::{DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, lchown};
use std::path::Path;

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::domain::text;
use crate::domain::tree::MemoryTree;
use crate::report::defuse;

/// Replaces `path` by renaming, so a reader never sees half a file and a link at `path` is not followed.
pub fn replace(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let write = || -> io::Result<()> {
        let folder = folder_of(path);
        create_folder(folder)?;
        let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        hand_over(file.path());
        file.write_all(contents.as_ref())?;
        file.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}; check the folder's permissions and free space", path.display()))
}

pub fn replace_json(path: &Path, value: &impl serde::Serialize) -> Result<()> {
    replace(path, defuse::json(&serde_json::to_string_pretty(value)?) + "\n")
}

/// For a file that stays open, such as a lock.
pub fn create(path: &Path) -> io::Result<File> {
    File::create(path).inspect(|_| hand_over(path))
}

/// Also makes the folders above it.
pub fn create_folder(path: &Path) -> io::Result<()> {
    create_folders(path, 0o777)
}

/// The same, for the owner's eyes only.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    create_folders(path, 0o700)
}

fn create_folders(path: &Path, mode: u32) -> io::Result<()> {
    let is_missing = |folder: &&Path| !folder.as_os_str().is_empty() && !folder.is_dir();
    let missing: Vec<&Path> = path.ancestors().take_while(is_missing).collect();
    for folder in missing.into_iter().rev() {
        match DirBuilder::new().mode(mode).create(folder) {
            Ok(()) => hand_over(folder),
            // Another process has just made it, or the path ends in `..`.
            Err(_) if folder.is_dir() => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// Only root can give anything away, so for anyone else this does nothing.
fn hand_over(path: &Path) {
    if let (Ok(made), Ok(folder)) = (path.symlink_metadata(), folder_of(path).metadata())
        && made.uid() != folder.uid()
    {
        let _ = lchown(path, Some(folder.uid()), Some(folder.gid()));
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The files below a folder that have one extension.
pub fn read_folder(root: &Path, extension: &str) -> io::Result<MemoryTree> {
    let mut tree = MemoryTree::default();
    // With a final slash, a root that is no folder is an error.
    for entry in WalkDir::new(root.join("")) {
        let entry = entry?;
        let path = entry.path();
        if !entry.file_type().is_dir() && path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension)) {
            let name = path.strip_prefix(root).unwrap_or(path).to_string_lossy().into_owned();
            tree.0.insert(name, text::decode(&std::fs::read(path)?));
        }
    }
    Ok(tree)
}

/// The part of a path below `root` that is a symbolic link. A repository could commit one to make us read or write
/// elsewhere.
pub fn link_in<'a>(root: &Path, relative: &'a Path) -> Option<&'a Path> {
    relative.ancestors().find(|part| !part.as_os_str().is_empty() && root.join(part).is_symlink())
}
