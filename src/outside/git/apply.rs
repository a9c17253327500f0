//! Rebuilds the trees on both sides of a patch from a commit that is one of them.

use git2::{ObjectType, Oid, Repository};

use super::change;
use super::objects::{self, Entry, Kind};
use crate::domain::change::{Change, Content, FileChange, FileStatus};
use crate::domain::diff::{DiffLine, Side};

#[derive(Clone, Copy)]
enum Direction {
    Forward,
    Backward,
}

/// The base and head trees.
pub fn either_way(repository: &Repository, tree: Oid, patch: &Change) -> Option<(Oid, Oid)> {
    let as_base = || Some((tree, apply(repository, tree, patch, Direction::Forward)?));
    let as_head = || Some((apply(repository, tree, patch, Direction::Backward)?, tree));
    // Lines added at the end of a file could be added again. So the side with more lines to check goes first.
    let count = |side| patch.files.iter().map(|file| file.changed(side).count()).sum::<usize>();
    if count(Side::Right) > count(Side::Left) { as_head().or_else(as_base) } else { as_base().or_else(as_head) }
}

impl Direction {
    /// Turns a base and a head into a source and a target.
    fn order<T>(self, base: T, head: T) -> (T, T) {
        match self {
            Self::Forward => (base, head),
            Self::Backward => (head, base),
        }
    }
}

fn apply(repository: &Repository, tree: Oid, patch: &Change, direction: Direction) -> Option<Oid> {
    let mut files = objects::files(repository, tree).ok()?;
    let mut results = Vec::new();
    for file in &patch.files {
        let base = (file.status != FileStatus::Added).then(|| file.base_path());
        let head = (file.status != FileStatus::Deleted).then_some(file.path.as_str());
        let (source, target) = direction.order(base, head);
        let source = match source {
            Some(path) => Some(files.remove(path.as_bytes())?),
            None => None,
        };
        // A patch holds the content of text files only, so the others stay as they are.
        let is_edited = file.content == Content::Text && (source.is_none() || !file.hunks.is_empty());
        let entry = if is_edited { Some(edit_file(repository, source, file, direction)?) } else { source };
        results.extend(target.zip(entry));
    }
    for (path, entry) in results {
        if files.insert(path.into(), entry).is_some() {
            return None;
        }
    }
    objects::write_tree(repository, &files).ok()
}

fn edit_file(repository: &Repository, source: Option<Entry>, file: &FileChange, direction: Direction) -> Option<Entry> {
    let source = source.filter(|entry| entry.kind() == Kind::File);
    let blob = source.map(|entry| objects::blob(repository, entry.id)).transpose().ok()?;
    let content = edit(blob.as_ref().map_or(&[], |blob| blob.content()), file.lines(), direction)?;
    let id = objects::write(repository, ObjectType::Blob, &content).ok()?;
    Some(source.map_or(Entry::file(id), |entry| Entry { id, ..entry }))
}

/// Every line must stand at its own number, as findings are reported at the patch's numbers.
fn edit<'a>(source: &[u8], lines: impl Iterator<Item = &'a DiffLine>, direction: Direction) -> Option<Vec<u8>> {
    let ending: &[u8] =
        if change::lines(source).next().is_some_and(|line| line.ends_with(b"\r\n")) { b"\r\n" } else { b"\n" };
    let mut unread = (1..).zip(change::lines(source)).peekable();
    let mut result: Vec<u8> = Vec::new();
    let mut written = 0;
    for line in lines {
        match direction.order(line.old, line.new) {
            (Some(from), to) => {
                while let Some((_, raw)) = unread.next_if(|&(number, _)| number < from) {
                    result.extend(raw);
                    written += 1;
                }
                let (_, raw) = unread.next()?;
                if change::diff_line(line.old, line.new, raw) != *line {
                    return None;
                }
                if to.is_some() {
                    result.extend(raw);
                    written += 1;
                }
            }
            (None, to) => {
                while written + 1 < to? {
                    result.extend(unread.next()?.1);
                    written += 1;
                }
                if result.last().is_some_and(|&byte| byte != b'\n') {
                    result.extend(ending);
                }
                result.extend([line.text.as_bytes(), ending].concat());
                written += 1;
            }
        }
    }
    result.extend(unread.flat_map(|(_, raw)| raw));
    Some(result)
}
