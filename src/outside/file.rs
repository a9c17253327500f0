//! Files on disk: written whole or not at all, and never outside their folder.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::domain::text;
use crate::domain::tree::MemoryTree;
use crate::report::defuse;

/// Replaces `path` by renaming, so a reader never sees half a file and a link at `path` is not followed.
pub fn replace(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let write = || -> std::io::Result<()> {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
        file.write_all(contents.as_ref())?;
        file.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}; check the folder's permissions and free space", path.display()))
}

pub fn replace_json(path: &Path, value: &impl serde::Serialize) -> Result<()> {
    replace(path, defuse::json(&serde_json::to_string_pretty(value)?) + "\n")
}

/// The files below a folder that have one extension.
pub fn read_folder(root: &Path, extension: &str) -> std::io::Result<MemoryTree> {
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
