//! What differs between a base and a head.

use serde::{Deserialize, Serialize};

use super::diff::{self, DiffLine, Hunk, Side};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Change {
    /// Sorted by path.
    pub files: Vec<FileChange>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FileChange {
    /// The path in the head, or in the base if the file was deleted.
    pub path: String,
    /// Set for a rename only.
    pub old_path: Option<String>,
    pub status: FileStatus,
    pub content: Content,
    /// Empty unless the content is text.
    pub hunks: Vec<Hunk>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FileStatus {
    Added,
    Modified,
    Deleted,
    Renamed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Content {
    Text,
    Binary,
    Symlink,
    Submodule,
    /// Above [`super::tree::MAX_FILE_BYTES`].
    TooLarge,
    /// The repository lacks the object.
    Unreadable,
}

impl Change {
    pub fn file(&self, path: &str) -> Option<&FileChange> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok().map(|index| &self.files[index])
    }
}

impl FileChange {
    pub fn base_path(&self) -> &str {
        self.old_path.as_deref().unwrap_or(&self.path)
    }

    /// Every line of every hunk, context included.
    pub fn lines(&self) -> impl Iterator<Item = &DiffLine> {
        self.hunks.iter().flat_map(|hunk| &hunk.lines)
    }

    /// The added (RIGHT) or removed (LEFT) lines with their numbers.
    pub fn changed(&self, side: Side) -> impl Iterator<Item = (u32, &str)> {
        self.lines().filter_map(move |line| match line.anchor() {
            Some((on, number)) if on == side => Some((number, line.text.as_str())),
            _ => None,
        })
    }

    pub fn changed_lines(&self) -> usize {
        self.lines().filter_map(DiffLine::anchor).count()
    }

    /// The whole text of a file that the change adds.
    pub fn added_text(&self) -> Option<String> {
        (self.status == FileStatus::Added)
            .then(|| self.changed(Side::Right).flat_map(|(_, line)| [line, "\n"]).collect())
    }

    pub fn ranges(&self, side: Side) -> Vec<(u32, u32)> {
        diff::ranges(self.changed(side).map(|(number, _)| number))
    }
}

impl FileStatus {
    pub fn name(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Modified => "modified",
            Self::Deleted => "deleted",
            Self::Renamed => "renamed",
        }
    }
}
