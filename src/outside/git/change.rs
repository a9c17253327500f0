//! The change between two trees, line for line as `git diff` shows it.

use git2::{Blob, DiffOptions, Oid, Patch, Repository};

use super::error::Error;
use super::objects::{self, Entry, Kind};
use super::renames::{self, File};
use crate::domain::change::{Change, Content, FileChange, FileStatus};
use crate::domain::diff::{DiffLine, Hunk};
use crate::domain::text;
use crate::domain::tree::Unreadable;

/// The memory that all hunks may take. The largest files of a change beyond it count as too large.
const MAX_CHANGE_BYTES: usize = 96 << 20;
/// A diff takes memory by the line, however short the lines are.
const MAX_FILE_LINES: usize = 250_000;
const CONTEXT_LINES: u32 = 3;

/// One file on its two sides, of which at least one exists.
struct Pair {
    old: Option<File>,
    new: Option<File>,
}

pub fn between(repository: &Repository, base: Oid, head: Oid) -> Result<Change, Error> {
    let mut pairs = pairs(repository, base, head)?;
    pairs.sort_by_cached_key(|pair| pair.latest().and_then(|file| objects::size(repository, file.entry.id)));
    let mut room = MAX_CHANGE_BYTES;
    let mut files = Vec::new();
    for pair in pairs {
        let Some(latest) = pair.latest() else { continue };
        let old = pair.old.as_ref().map(|file| file.entry);
        let new = pair.new.as_ref().map(|file| file.entry);
        let hunks = hunks(repository, old, new).and_then(|hunks| {
            let bytes = hunks.iter().flat_map(|hunk| &hunk.lines).map(|line| size_of::<DiffLine>() + line.text.len());
            room = room.checked_sub(bytes.sum()).ok_or(Content::TooLarge)?;
            Ok(hunks)
        });
        let status = pair.status();
        files.push(FileChange {
            path: latest.name(),
            old_path: if status == FileStatus::Renamed { pair.old.as_ref().map(File::name) } else { None },
            status,
            content: hunks.as_ref().err().copied().unwrap_or(Content::Text),
            hunks: hunks.unwrap_or_default(),
        });
    }
    files.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(Change { files })
}

/// The hunks between two versions of a file, or else what the file is instead of text.
pub fn hunks(repository: &Repository, old: Option<Entry>, new: Option<Entry>) -> Result<Vec<Hunk>, Content> {
    match new.or(old).map(Entry::kind) {
        Some(Kind::Link) => return Err(Content::Symlink),
        Some(Kind::Submodule) => return Err(Content::Submodule),
        _ => {}
    }
    // A file that replaces a link or a submodule is new in every line.
    let old = old.filter(|entry| entry.kind() == Kind::File);
    let load = |entry: Option<Entry>| entry.map(|entry| text_blob(repository, entry.id)).transpose();
    match (load(old)?, load(new)?) {
        (Some(old), Some(new)) => diff(&old, &new).map_err(|_| Content::Unreadable),
        (Some(old), None) => Ok(whole_file(&old, |number| (Some(number), None))),
        (None, Some(new)) => Ok(whole_file(&new, |number| (None, Some(number)))),
        (None, None) => Ok(Vec::new()),
    }
}

/// A line without its ending.
pub fn diff_line(old: Option<u32>, new: Option<u32>, raw: &[u8]) -> DiffLine {
    DiffLine { old, new, text: text::decode_line(raw).trim_end_matches(['\r', '\n']).to_owned() }
}

/// Lines as git counts them, with their endings.
pub fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split_inclusive(|&byte| byte == b'\n')
}

impl Pair {
    fn latest(&self) -> Option<&File> {
        self.new.as_ref().or(self.old.as_ref())
    }

    fn status(&self) -> FileStatus {
        match (&self.old, &self.new) {
            (None, _) => FileStatus::Added,
            (_, None) => FileStatus::Deleted,
            (Some(old), Some(new)) if old.path == new.path => FileStatus::Modified,
            _ => FileStatus::Renamed,
        }
    }
}

fn pairs(repository: &Repository, base: Oid, head: Oid) -> Result<Vec<Pair>, Error> {
    let (mut pairs, mut deleted, mut added) = (Vec::new(), Vec::new(), Vec::new());
    for difference in objects::compare(repository, Some(base), head)? {
        let file = |entry| File { path: difference.path.clone(), entry };
        match (difference.old.map(file), difference.new.map(file)) {
            (Some(old), None) => deleted.push(old),
            (None, Some(new)) => added.push(new),
            (old, new) => pairs.push(Pair { old, new }),
        }
    }
    let sources = renames::detect(repository, &deleted, &added);
    let mut deleted: Vec<_> = deleted.into_iter().map(Some).collect();
    for (new, source) in added.into_iter().zip(sources) {
        pairs.push(Pair { old: source.and_then(|index| deleted[index].take()), new: Some(new) });
    }
    pairs.extend(deleted.into_iter().flatten().map(|old| Pair { old: Some(old), new: None }));
    Ok(pairs)
}

fn text_blob(repository: &Repository, id: Oid) -> Result<Blob<'_>, Content> {
    match objects::blob(repository, id) {
        Ok(blob) if text::is_binary(blob.content()) => Err(Content::Binary),
        Ok(blob) if memchr::memchr_iter(b'\n', blob.content()).count() > MAX_FILE_LINES => Err(Content::TooLarge),
        Ok(blob) => Ok(blob),
        Err(Unreadable::TooLarge) => Err(Content::TooLarge),
        Err(_) => Err(Content::Unreadable),
    }
}

fn diff(old: &Blob, new: &Blob) -> Result<Vec<Hunk>, git2::Error> {
    let mut options = DiffOptions::new();
    options.force_text(true).indent_heuristic(true).context_lines(CONTEXT_LINES);
    let patch = Patch::from_blobs(old, None, new, None, Some(&mut options))?;
    let mut hunks = Vec::new();
    for hunk in 0..patch.num_hunks() {
        let mut lines = Vec::new();
        for index in 0..patch.num_lines_in_hunk(hunk)? {
            let line = patch.line_in_hunk(hunk, index)?;
            // The other origins are notes about a missing final newline.
            if matches!(line.origin(), ' ' | '+' | '-') {
                lines.push(diff_line(line.old_lineno(), line.new_lineno(), line.content()));
            }
        }
        hunks.push(Hunk { lines });
    }
    Ok(hunks)
}

fn whole_file(blob: &Blob, sides: impl Fn(u32) -> (Option<u32>, Option<u32>)) -> Vec<Hunk> {
    let numbered = (1..).map(sides).zip(lines(blob.content()));
    let lines: Vec<_> = numbered.map(|((old, new), raw)| diff_line(old, new, raw)).collect();
    if lines.is_empty() { Vec::new() } else { vec![Hunk { lines }] }
}
