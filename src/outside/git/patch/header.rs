//! The lines that open one file's part of a patch.

use super::cursor::Cursor;
use super::{hunk, names};
use crate::domain::change::{Content, FileChange, FileStatus};
use crate::outside::git::error::Error;

/// Header lines that say nothing we keep.
const IGNORED: [&str; 4] = ["old mode ", "similarity index ", "dissimilarity index ", "copy from "];

const SUBVERSION_BINARY: &str = "Cannot display: file marked as a binary type";

pub struct Header {
    path: Option<String>,
    old_path: Option<String>,
    status: FileStatus,
    content: Content,
}

impl Header {
    /// Consumes nothing unless a header begins at the cursor.
    pub fn read(cursor: &mut Cursor) -> Result<Option<Self>, Error> {
        let mut header = Self { path: None, old_path: None, status: FileStatus::Modified, content: Content::Text };
        if let Some(both) = cursor.take("diff --git ") {
            header.path = names::from_pair(both, " ");
            while header.read_extended_line(cursor).is_some() {}
            if header.read_names(cursor) || !cursor.peek().is_some_and(|line| line.starts_with("--- ")) {
                return Ok(Some(header));
            }
            return Err(cursor.error("names a file, but no hunk follows"));
        }
        let binary = cursor.peek().and_then(|line| line.strip_prefix("Binary files ")?.strip_suffix(" differ"));
        if let Some(path) = binary.and_then(|both| names::from_pair(both, " and ")) {
            cursor.advance();
            return Ok(Some(Self { path: Some(path), content: Content::Binary, ..header }));
        }
        if let [index, _, remark, ..] = cursor.rest
            && let Some(name) = index.strip_prefix("Index: ").filter(|_| remark.starts_with(SUBVERSION_BINARY))
        {
            cursor.advance();
            return Ok(Some(Self { path: Some(names::whole(name)), content: Content::Binary, ..header }));
        }
        Ok(header.read_names(cursor).then_some(header))
    }

    pub fn into_file(self) -> Option<FileChange> {
        let path = self.path.filter(|path| !path.is_empty())?;
        Some(FileChange {
            path,
            old_path: self.old_path,
            status: self.status,
            content: self.content,
            hunks: Vec::new(),
        })
    }

    fn read_extended_line(&mut self, cursor: &mut Cursor) -> Option<()> {
        if let Some(mode) = cursor.take("new file mode ") {
            self.status = FileStatus::Added;
            self.note_mode(mode);
        } else if let Some(mode) = cursor.take("deleted file mode ") {
            self.status = FileStatus::Deleted;
            self.note_mode(mode);
        } else if let Some(ending_in_mode) = cursor.take("new mode ").or_else(|| cursor.take("index ")) {
            self.note_mode(ending_in_mode);
        } else if let Some(name) = cursor.take("rename from ") {
            (self.status, self.old_path) = (FileStatus::Renamed, Some(names::whole(name)));
        } else if let Some(name) = cursor.take("rename to ") {
            self.path = Some(names::whole(name));
        } else if let Some(name) = cursor.take("copy to ") {
            // The patch holds only how the copy differs from its source, just as it does of an edited file.
            self.path = Some(names::whole(name));
        } else if cursor.take("Binary files ").or_else(|| cursor.take("GIT binary patch")).is_some() {
            self.content = Content::Binary;
        } else {
            IGNORED.iter().find_map(|prefix| cursor.take(prefix))?;
        }
        Some(())
    }

    fn note_mode(&mut self, ending_in_mode: &str) {
        match ending_in_mode.split_whitespace().next_back() {
            Some("120000") => self.content = Content::Symlink,
            Some("160000") => self.content = Content::Submodule,
            _ => {}
        }
    }

    /// Reads the `---` and `+++` lines, if they are at the cursor and a hunk follows.
    fn read_names(&mut self, cursor: &mut Cursor) -> bool {
        let [old, new, first_hunk, ..] = cursor.rest else { return false };
        let (Some(old), Some(new)) = (old.strip_prefix("--- "), new.strip_prefix("+++ ")) else { return false };
        if !hunk::is_header(first_hunk) {
            return false;
        }
        if names::is_absent(old) && first_hunk.starts_with("@@ -0,0 ") {
            self.status = FileStatus::Added;
        } else if names::is_absent(new) && first_hunk.contains(" +0,0 ") {
            self.status = FileStatus::Deleted;
        }
        self.path.get_or_insert_with(|| names::from_sides(old, new));
        cursor.advance();
        cursor.advance();
        true
    }
}
