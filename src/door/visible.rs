//! A tree without its excluded files.

use std::sync::Arc;

use super::cleared::{Cleared, Door};
use crate::domain::tree::{Tree, Unreadable};

#[derive(Clone)]
pub struct Visible {
    tree: Arc<dyn Tree>,
    pub door: Door,
}

impl Visible {
    pub fn new(tree: Arc<dyn Tree>, door: &Door) -> Self {
        Self { tree, door: door.clone() }
    }

    /// A file is masked whole, because a part of it could begin inside a private key.
    pub fn cleared(&self, path: &str) -> Result<Cleared, Unreadable> {
        self.door.file(path, &self.text(path)?).ok_or(Unreadable::Missing)
    }
}

impl Tree for Visible {
    fn paths(&self) -> Vec<String> {
        self.tree.paths().into_iter().filter(|path| self.door.admits(path)).collect()
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, Unreadable> {
        // Another spelling of an excluded path, such as `a//b`, must not slip past the globs.
        if path.split('/').any(|part| matches!(part, "" | "." | "..")) || !self.door.admits(path) {
            return Err(Unreadable::Missing);
        }
        self.tree.read(path)
    }
}
