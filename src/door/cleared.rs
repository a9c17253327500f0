//! The door, and the text that has passed it. They share a file so that nothing else can make such text.

use std::ops::{Deref, Range};
use std::sync::Arc;

use super::secrets;
use crate::config::Globs;
use crate::domain::change::Change;

#[derive(Debug, Clone, Default)]
pub struct Door {
    exclude: Arc<Globs>,
}

/// Text that a model may see. Cutting and joining keep it so.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Cleared(String);

impl Door {
    pub fn new(exclude: &Globs) -> Self {
        Self { exclude: Arc::new(exclude.clone()) }
    }

    pub fn admits(&self, path: &str) -> bool {
        !self.exclude.matches(path)
    }

    /// Text that belongs to no one file.
    pub fn text(&self, text: &str) -> Cleared {
        Cleared(secrets::mask(text).into_owned())
    }

    /// Text from a file, or about it. None if the file is excluded.
    pub fn file(&self, path: &str, text: &str) -> Option<Cleared> {
        self.admits(path).then(|| self.text(text))
    }

    /// The change without its excluded files, and with the secrets of the others masked.
    pub fn change(&self, mut change: Change) -> Change {
        change.files.retain(|file| self.admits(&file.path));
        change.files.iter_mut().for_each(secrets::mask_change);
        change
    }
}

impl Cleared {
    /// A literal in our own source holds nothing of a repository's.
    pub fn literal(text: &'static str) -> Self {
        Self(text.into())
    }

    pub fn join<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        Self(parts.into_iter().map(Self::as_str).collect())
    }

    pub fn part(&self, bytes: Range<usize>) -> Self {
        Self(self.0[bytes].into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Deref for Cleared {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}
