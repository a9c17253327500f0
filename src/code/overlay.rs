//! A tree with some files replaced.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::domain::tree::{Tree, Unreadable};

pub struct Overlay {
    under: Arc<dyn Tree>,
    /// None removes the file.
    replaced: BTreeMap<String, Option<String>>,
}

impl Overlay {
    pub fn replacing(under: Arc<dyn Tree>, files: impl IntoIterator<Item = (String, Option<String>)>) -> Self {
        Self { under, replaced: files.into_iter().collect() }
    }
}

impl Tree for Overlay {
    fn paths(&self) -> Vec<String> {
        let mut paths = self.under.paths();
        paths.retain(|path| !self.replaced.contains_key(path));
        paths.extend(self.replaced.iter().filter(|(_, text)| text.is_some()).map(|(path, _)| path.clone()));
        paths.sort();
        paths
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, Unreadable> {
        match self.replaced.get(path) {
            Some(text) => text.clone().map(String::into_bytes).ok_or(Unreadable::Missing),
            None => self.under.read(path),
        }
    }
}
