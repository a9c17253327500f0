//! The door, and the text that has passed it. They share a file so that nothing else can make such text.

use std::collections::{HashMap, HashSet};
use std::ops::{Deref, Range};
use std::sync::Arc;

use super::{credentials, secrets};
use crate::config::Globs;
use crate::domain::change::Change;
use crate::domain::diff::Hunk;
use crate::domain::tree::Tree;

#[derive(Debug, Clone, Default)]
pub struct Door {
    exclude: Arc<Globs>,
    /// Files that were renamed from an excluded path. Only the lines that the change adds to them may be seen.
    formerly_excluded: Arc<HashSet<String>>,
    /// The old paths of renamed files, under which they may have held credentials.
    old_paths: Arc<HashMap<String, String>>,
}

/// Text that a model may see. Cutting and joining keep it so.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Cleared(String);

impl Door {
    pub fn new(exclude: &Globs) -> Self {
        Self { exclude: Arc::new(exclude.clone()), ..Self::default() }
    }

    /// The door for a review of this change.
    pub fn knowing(self, change: &Change) -> Self {
        let renamed = change.files.iter().filter(|file| self.admits(&file.path) && !self.admits(file.base_path()));
        let formerly_excluded = Arc::new(renamed.map(|file| file.path.clone()).collect());
        let old_paths = change.files.iter().filter_map(|file| Some((file.path.clone(), file.old_path.clone()?)));
        Self { formerly_excluded, old_paths: Arc::new(old_paths.collect()), ..self }
    }

    pub fn admits(&self, path: &str) -> bool {
        !self.exclude.matches(path)
    }

    /// Whether all of a file may be read.
    pub fn opens(&self, path: &str) -> bool {
        self.admits(path) && !self.formerly_excluded.contains(path)
    }

    /// Text that belongs to no one file.
    pub fn text(&self, text: &str) -> Cleared {
        Cleared(secrets::mask(text).into_owned())
    }

    /// A file's own lines, or a run of them. None if the file is excluded.
    pub fn file(&self, path: &str, text: &str) -> Option<Cleared> {
        match self.opens(path) {
            true => Some(self.text(&self.without_credentials(path, text))),
            false => self.admits(path).then(Cleared::default),
        }
    }

    /// Masks what a file's name, or its name before the change, shows to be secret.
    pub(super) fn without_credentials(&self, path: &str, text: &str) -> String {
        let masked = credentials::mask(path, text);
        credentials::mask(self.old_paths.get(path).map_or("", String::as_str), &masked).into_owned()
    }

    /// Text about a file, made of lines that have passed the door before. None if the file is excluded.
    pub fn about(&self, path: &str, text: &str) -> Option<Cleared> {
        self.admits(path).then(|| self.text(text))
    }

    /// A hunk of a diff, each of whose lines begins with a sign. None if the file is excluded.
    pub fn hunk(&self, path: &str, hunk: &str) -> Option<Cleared> {
        let (signs, lines): (Vec<&str>, Vec<&str>) =
            hunk.lines().map(|line| line.split_at(usize::from(line.starts_with(['+', '-', ' '])))).unzip();
        let cleared = self.file(path, &lines.join("\n"))?;
        Some(Cleared(
            Vec::from_iter(signs.into_iter().zip(cleared.lines()).map(|(sign, line)| format!("{sign}{line}")))
                .join("\n"),
        ))
    }

    /// The change without what is excluded, and with its secrets masked. The trees show what stands around each hunk.
    pub fn change(&self, mut change: Change, base: &dyn Tree, head: &dyn Tree) -> Change {
        change.files.retain(|file| self.admits(&file.path));
        for file in &mut change.files {
            if !self.admits(file.base_path()) {
                let runs = file.hunks.iter().flat_map(|hunk| hunk.lines.split(|line| line.old.is_some()));
                file.hunks = runs.filter(|run| !run.is_empty()).map(|run| Hunk { lines: run.into() }).collect();
            }
            credentials::mask_change(file, base, head);
            secrets::mask_change(file);
        }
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
