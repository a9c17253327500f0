//! A tree without its excluded files.

use std::sync::Arc;

use super::cleared::{Cleared, Door};
use super::credentials;
use crate::domain::text;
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
        Ok(self.door.text(&self.text(path)?))
    }

    /// A hunk of some earlier commit. None if the file is excluded, or if the hunk could begin among secrets.
    pub fn hunk(&self, path: &str, hunk: &str) -> Option<Cleared> {
        let has_blocks = self.tree.text(path).is_ok_and(|text| credentials::has_blocks(path, &text));
        self.door.hunk(path, hunk).filter(|_| !has_blocks)
    }

    /// The last lines of such a hunk, each cut to a width. Empty where it may not be shown.
    pub fn hunk_end(&self, path: &str, hunk: &str, lines: usize, width: usize) -> String {
        let hunk = self.hunk(path, hunk).unwrap_or_default();
        let all: Vec<_> = hunk.lines().map(|line| text::shorten(line, width)).collect();
        all[all.len().saturating_sub(lines)..].join("\n")
    }

    fn admitted<'a>(&self, path: &'a str) -> Result<&'a str, Unreadable> {
        // Another spelling of an excluded path, such as `a//b`, must not slip past the globs.
        let is_plain = !path.split('/').any(|part| matches!(part, "" | "." | ".."));
        if is_plain && self.door.opens(path) { Ok(path) } else { Err(Unreadable::Missing) }
    }
}

impl Tree for Visible {
    fn paths(&self) -> Vec<String> {
        self.tree.paths().into_iter().filter(|path| self.door.opens(path)).collect()
    }

    /// Searches quote a line here and there, so what only the whole file shows to be a secret is masked already.
    fn text(&self, path: &str) -> Result<String, Unreadable> {
        let text = self.tree.text(self.admitted(path)?)?;
        Ok(self.door.without_credentials(path, &text))
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, Unreadable> {
        self.tree.read(self.admitted(path)?)
    }
}
