//! Reads rule files from a tree, following symbolic links as long as they stay inside it.

use super::problem::{Place, Problem};
use crate::config::Globs;
use crate::domain::text;
use crate::domain::tree::{Tree, Unreadable};

/// More links in a row than this are taken for a loop.
const MAX_LINKS: usize = 16;

pub(super) struct Files<'a> {
    tree: &'a dyn Tree,
    paths: Vec<String>,
    exclude: Option<&'a Globs>,
}

impl<'a> Files<'a> {
    pub fn new(tree: &'a dyn Tree) -> Self {
        Self { tree, paths: tree.paths(), exclude: None }
    }

    pub fn excluding(self, exclude: &'a Globs) -> Self {
        Self { exclude: Some(exclude), ..self }
    }

    /// Whether `exclude` matches a file or a folder, or what it links to.
    pub fn is_excluded(&self, path: &str) -> bool {
        let links_into = |exclude: &Globs| self.resolve(path).is_ok_and(|target| exclude.matches(&target));
        self.exclude.is_some_and(|exclude| exclude.matches(path) || links_into(exclude))
    }

    /// The text of a file that is meant for a model, which an excluded file never reaches.
    pub fn text_for_model(&self, path: &str) -> Result<String, Problem> {
        if self.is_excluded(path) {
            return Err(Place::top(path).warning("is not used, as `exclude` matches it", "narrow `exclude` to use it"));
        }
        self.text(path)
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.paths.iter().map(String::as_str)
    }

    /// The text with plain line ends, or an error that names the file.
    pub fn text(&self, path: &str) -> Result<String, Problem> {
        let unreadable = |cause: String| {
            Place::top(path).error(format!("cannot be read: {cause}"), "make it a text file inside the repository")
        };
        let target = self.resolve(path).map_err(unreadable)?;
        match self.tree.text(&target) {
            Ok(text) => Ok(text::plain_line_ends(&text)),
            Err(cause) if target == path => Err(unreadable(cause.to_string())),
            Err(cause) => Err(unreadable(format!("it links to {target}: {cause}"))),
        }
    }

    /// Where a file or a folder really is.
    pub fn resolve(&self, path: &str) -> Result<String, String> {
        let mut path = path.to_owned();
        for _ in 0..MAX_LINKS {
            let Some((link, rest, target)) = self.first_link(&path) else { return Ok(path) };
            let inside = if target.starts_with('/') { None } else { join(folder_of(link), &format!("{target}{rest}")) };
            path = inside.ok_or_else(|| format!("it links to {target}, outside the repository"))?;
        }
        Err("its links form a loop".into())
    }

    pub fn contains(&self, path: &str) -> bool {
        self.paths.binary_search_by(|each| each.as_str().cmp(path)).is_ok()
    }

    /// The part of a path that is a link, the rest of the path, and the link's target.
    fn first_link<'p>(&self, path: &'p str) -> Option<(&'p str, &'p str, String)> {
        let ends = path.match_indices('/').map(|(end, _)| end).chain([path.len()]);
        let (link, rest) = ends.map(|end| path.split_at(end)).find(|(start, _)| self.contains(start))?;
        match self.tree.read(link) {
            Err(Unreadable::Link(target)) => Some((link, rest, target)),
            _ => None,
        }
    }
}

/// The folder of a path with its final `/`, or nothing at the root.
pub(super) fn folder_of(path: &str) -> &str {
    path.trim_end_matches(|c| c != '/')
}

/// The path without an ending, which may be in any case.
pub(super) fn strip_ending<'p>(path: &'p str, ending: &str) -> Option<&'p str> {
    let (stem, end) = path.split_at_checked(path.len().checked_sub(ending.len())?)?;
    end.eq_ignore_ascii_case(ending).then_some(stem)
}

/// The path without its start, which may be in any case.
pub(super) fn strip_start<'p>(path: &'p str, start: &str) -> Option<&'p str> {
    let (own, rest) = path.split_at_checked(start.len())?;
    own.eq_ignore_ascii_case(start).then_some(rest)
}

/// A relative path as seen from the root, unless it leaves the tree.
pub(super) fn join(folder: &str, relative: &str) -> Option<String> {
    let mut segments = Vec::new();
    for segment in folder.split('/').chain(relative.split('/')) {
        match segment {
            "" | "." => {}
            ".." => drop(segments.pop()?),
            _ => segments.push(segment),
        }
    }
    Some(segments.join("/"))
}
