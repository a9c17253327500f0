//! Reads a patch as people bring one: from git or `diff -u`, through mail, editors and shells.
//!
//! libgit2's parser takes only git's own untouched output.

mod cursor;
mod dialects;
mod header;
mod hunk;
mod names;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use self::cursor::Cursor;
use self::header::Header;
use super::error::Error;
use crate::domain::change::{Change, Content, FileChange, FileStatus};
use crate::domain::diff::Side;
use crate::domain::text;
use crate::domain::tree::MAX_FILE_BYTES;

pub const MAX_PATCH_BYTES: usize = 64 << 20;
const MAX_PATCH_LINES: usize = 1_500_000;

/// Empty input is an empty change. Text around the diffs, such as a commit message, is skipped.
pub fn parse_patch(bytes: &[u8]) -> Result<Change, Error> {
    if bytes.len() > MAX_PATCH_BYTES || memchr::memchr_iter(b'\n', bytes).count() > MAX_PATCH_LINES {
        let limits = format!("it is over {} MiB or {MAX_PATCH_LINES} lines, and must be split", MAX_PATCH_BYTES >> 20);
        return Err(Error::NotAPatch(limits));
    }
    let text = text::decode(bytes);
    let text = dialects::without_colour(&text);
    let lines: Vec<&str> = text.lines().map(|line| line.trim_end_matches('\r')).collect();
    let mut cursor = Cursor::new(&lines);
    let mut files = BTreeMap::new();
    let mut commits = 0;
    while let Some(line) = cursor.peek() {
        commits += usize::from(dialects::begins_commit(line));
        if let Some(header) = Header::read(&mut cursor)? {
            let file = read_file(header, &mut cursor)?;
            if let Some(source) = file.old_path.as_ref().filter(|source| commits > 1 && files.contains_key(*source)) {
                return Err(changed_twice(source));
            }
            add(&mut files, file)?;
        } else if let Some(obstacle) = dialects::obstacle(line, commits > 0) {
            return Err(cursor.error(obstacle));
        } else if hunk::is_header(line) && !files.is_empty() {
            return Err(cursor.error("begins a hunk that belongs to no file"));
        } else {
            cursor.advance();
        }
    }
    if files.is_empty() && !text.trim().is_empty() {
        return Err(Error::NotAPatch("it has no `diff --git` line, and no `---` and `+++` lines before a hunk".into()));
    }
    Ok(Change { files: files.into_values().collect() })
}

fn read_file(header: Header, cursor: &mut Cursor) -> Result<FileChange, Error> {
    let mut file = header.into_file().ok_or_else(|| cursor.error("follows a header that names no file"))?;
    let hunks = hunk::read_all(cursor)?;
    // The lines of an added file are taken for the whole of it.
    let mut lines = (1..).zip(hunks.iter().flat_map(|hunk| &hunk.lines));
    if file.status == FileStatus::Added && lines.any(|(number, line)| (line.old, line.new) != (None, Some(number))) {
        return Err(cursor.error("ends a file that is said to be new, of which the patch holds only a part"));
    }
    if file.content == Content::Text {
        file.hunks = hunks;
        let bytes = |side| file.changed(side).map(|(_, text)| text.len() + 1).sum::<usize>();
        if bytes(Side::Left).max(bytes(Side::Right)) > MAX_FILE_BYTES {
            (file.content, file.hunks) = (Content::TooLarge, Vec::new());
        }
    }
    Ok(file)
}

fn add(files: &mut BTreeMap<String, FileChange>, file: FileChange) -> Result<(), Error> {
    match files.entry(file.path.clone()) {
        Entry::Vacant(place) => {
            place.insert(file);
        }
        // Git shows a change of type, such as from a link to a file, as a deletion and an addition.
        Entry::Occupied(mut earlier)
            if (earlier.get().status, file.status) == (FileStatus::Deleted, FileStatus::Added) =>
        {
            earlier.insert(FileChange { status: FileStatus::Modified, ..file });
        }
        Entry::Occupied(_) => return Err(changed_twice(&file.path)),
    }
    Ok(())
}

fn changed_twice(path: &str) -> Error {
    Error::NotAPatch(format!("it changes {path:?} twice, so its commits must be joined (`git diff A...B`)"))
}
