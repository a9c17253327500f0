//! A tree with some files replaced or hidden.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::config::Globs;
use crate::domain::tree::{Tree, Unreadable};

pub struct Overlay {
    under: Arc<dyn Tree>,
    /// None removes the file.
    replaced: BTreeMap<String, Option<String>>,
    hidden: Globs,
}

impl Overlay {
    pub fn replacing(under: Arc<dyn Tree>, files: impl IntoIterator<Item = (String, Option<String>)>) -> Self {
        Self { under, replaced: files.into_iter().collect(), hidden: Globs::default() }
    }

    pub fn hiding(under: Arc<dyn Tree>, hidden: &Globs) -> Self {
        Self { under, replaced: BTreeMap::new(), hidden: hidden.clone() }
    }
}

impl Tree for Overlay {
    fn paths(&self) -> Vec<String> {
        let mut paths = self.under.paths();
        paths.retain(|path| !self.replaced.contains_key(path) && !self.hidden.matches(path));
        paths.extend(self.replaced.iter().filter(|(_, text)| text.is_some()).map(|(path, _)| path.clone()));
        paths.sort();
        paths
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, Unreadable> {
        // Another spelling of a hidden path, such as `a//b`, must not slip past the globs.
        if path.split('/').any(|part| matches!(part, "" | "." | "..")) || self.hidden.matches(path) {
            return Err(Unreadable::Missing);
        }
        match self.replaced.get(path) {
            Some(text) => text.clone().map(String::into_bytes).ok_or(Unreadable::Missing),
            None => self.under.read(path),
        }
    }
}
