//! Read-only views of a repository, so that logic needs neither git nor a file system.

use std::collections::BTreeMap;

use super::text;

/// Larger files are never loaded.
pub const MAX_FILE_BYTES: usize = 2 * 1024 * 1024;

/// The files of one commit. Paths are relative to the root and use `/`.
pub trait Tree: Send + Sync {
    /// Every file and symbolic link, sorted.
    fn paths(&self) -> Vec<String>;

    /// A file's bytes. A link is never followed.
    fn read(&self, path: &str) -> Result<Vec<u8>, Unreadable>;

    fn text(&self, path: &str) -> Result<String, Unreadable> {
        let text = text::decode(&self.read(path)?);
        if text::is_binary(text.as_bytes()) { Err(Unreadable::Binary) } else { Ok(text) }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("no such file")]
    Missing,
    #[error("it is a symbolic link to {0}")]
    Link(String),
    #[error("it is not a text file")]
    Binary,
    #[error("it is larger than {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge,
    #[error("{0}")]
    Failed(String),
}

pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// Whether a path from a change or a repository's settings stays inside the folder that it is joined to.
pub fn stays_inside(path: &str) -> bool {
    !path.contains('\0') && path.split('/').all(|part| !matches!(part, "" | "..") && !part.eq_ignore_ascii_case(".git"))
}

/// The commits behind a tree, worded for a reader. Each answer says so if the history is cut short.
pub trait History: Send + Sync {
    /// The latest commits that touched a path, or any commits if it is empty.
    fn log(&self, path: &str, limit: usize) -> Result<String, String>;

    /// Who last changed each line of an inclusive range.
    fn blame(&self, path: &str, first: u32, last: u32) -> Result<String, String>;
}

/// Text files by path.
#[derive(Debug, Clone, Default)]
pub struct MemoryTree(pub BTreeMap<String, String>);

impl<P: Into<String>, T: Into<String>> FromIterator<(P, T)> for MemoryTree {
    fn from_iter<I: IntoIterator<Item = (P, T)>>(files: I) -> Self {
        Self(files.into_iter().map(|(path, text)| (path.into(), text.into())).collect())
    }
}

impl Tree for MemoryTree {
    fn paths(&self) -> Vec<String> {
        self.0.keys().cloned().collect()
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, Unreadable> {
        self.0.get(path).map(|text| text.clone().into_bytes()).ok_or(Unreadable::Missing)
    }
}
