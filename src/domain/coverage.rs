//! An account of every changed file.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Coverage {
    pub changed_lines: usize,
    /// Lines of files that are `reviewed` or `reviewed-earlier`.
    pub reviewed_lines: usize,
    pub files: Vec<FileCoverage>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct FileCoverage {
    pub path: String,
    pub state: FileState,
    pub changed_lines: usize,
    /// What the state leaves unsaid, such as which agents failed.
    pub reason: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FileState {
    Reviewed,
    /// Its change is the same as in an earlier complete review.
    ReviewedEarlier,
    /// Built-in checks ran on it, and no model.
    ChecksOnly,
    /// At least one task that held it did not finish.
    Incomplete,
    /// Only in what release 1.0.0 stored, which read a file only if a rule reached it.
    NoRule,
    Excluded,
    Generated,
    LockFile,
    /// What a test tool recorded.
    Snapshot,
    Vendored,
    BulkData,
    /// A binary file, a symbolic link or a submodule.
    NotText,
    TooLarge,
    Unreadable,
}

impl Coverage {
    pub fn new(files: Vec<FileCoverage>) -> Self {
        let changed_lines = files.iter().map(|file| file.changed_lines).sum();
        let reviewed_lines = files.iter().filter(|file| file.state.is_reviewed()).map(|file| file.changed_lines).sum();
        Self { changed_lines, reviewed_lines, files }
    }

    /// The files that called for a review and could not be read.
    pub fn gaps(&self) -> impl Iterator<Item = &FileCoverage> {
        self.files.iter().filter(|file| file.state.is_gap())
    }
}

impl FileState {
    pub fn is_reviewed(self) -> bool {
        matches!(self, Self::Reviewed | Self::ReviewedEarlier)
    }

    /// Whether the file needs no reading, for a reason that the state names.
    pub fn is_set_aside(self) -> bool {
        matches!(
            self,
            Self::Excluded
                | Self::Generated
                | Self::LockFile
                | Self::Snapshot
                | Self::Vendored
                | Self::BulkData
                | Self::NotText
        )
    }

    pub fn is_gap(self) -> bool {
        matches!(self, Self::TooLarge | Self::Unreadable)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Reviewed => "reviewed",
            Self::ReviewedEarlier => "reviewed earlier",
            Self::ChecksOnly => "built-in checks only",
            Self::Incomplete => "incomplete",
            Self::NoRule => "no rule covers it",
            Self::Excluded => "excluded",
            Self::Generated => "generated",
            Self::LockFile => "lock file",
            Self::Snapshot => "snapshot",
            Self::Vendored => "vendored",
            Self::BulkData => "bulk data",
            Self::NotText => "not text",
            Self::TooLarge => "too large",
            Self::Unreadable => "unreadable",
        }
    }
}
