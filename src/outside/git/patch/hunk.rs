//! The hunks of one file in a patch.

use std::ops::Range;

use super::cursor::Cursor;
use crate::domain::diff::Hunk;
use crate::outside::git::change::diff_line;
use crate::outside::git::error::Error;

/// An editor or a shell that trims the end of a patch takes this many blank context lines at most.
const MAX_TRIMMED_LINES: usize = 3;
const MISCOUNTED: &str = "does not fit the line counts of its hunk, so the patch was cut or edited";

pub fn is_header(line: &str) -> bool {
    ranges(line).is_some()
}

pub fn read_all(cursor: &mut Cursor) -> Result<Vec<Hunk>, Error> {
    let mut hunks = Vec::new();
    let mut reached = (0, 0);
    while let Some((old, new)) = cursor.peek().and_then(ranges) {
        if old.start < reached.0 || new.start < reached.1 {
            return Err(cursor.error("begins a hunk that is out of order"));
        }
        reached = (old.end, new.end);
        cursor.advance();
        hunks.push(read(cursor, old, new)?);
    }
    // Skipping a changed line would pass it off as reviewed. Dashes also begin a mail signature and the next file.
    let is_changed_line = |line: &str| {
        line.starts_with(['+', '-']) && !line.starts_with("--- ") && !matches!(line.trim_end(), "--" | "---")
    };
    if cursor.peek().is_some_and(|line| line.starts_with("@@") || (!hunks.is_empty() && is_changed_line(line))) {
        return Err(cursor.error(MISCOUNTED));
    }
    Ok(hunks)
}

fn read(cursor: &mut Cursor, mut old: Range<u32>, mut new: Range<u32>) -> Result<Hunk, Error> {
    let mut hunk = Hunk { lines: Vec::new() };
    while !old.is_empty() || !new.is_empty() {
        let Some(line) = cursor.peek() else {
            let is_trimmed = old.len() == new.len()
                && old.len() <= MAX_TRIMMED_LINES
                && hunk.lines.iter().any(|line| line.anchor().is_some());
            return if is_trimmed { Ok(hunk) } else { Err(cursor.error(MISCOUNTED)) };
        };
        // An empty line is blank context whose space was stripped.
        let (marker, text) = line.split_at_checked(1).unwrap_or((line, ""));
        let numbers = match marker {
            " " | "" => old.next().zip(new.next()).map(|(old, new)| (Some(old), Some(new))),
            "-" => old.next().map(|old| (Some(old), None)),
            "+" => new.next().map(|new| (None, Some(new))),
            _ => None,
        };
        let (old, new) = numbers.ok_or_else(|| cursor.error(MISCOUNTED))?;
        hunk.lines.push(diff_line(old, new, text.as_bytes()));
        cursor.advance();
        // "\ No newline at end of file", in any language.
        cursor.take("\\");
    }
    if hunk.lines.iter().all(|line| line.anchor().is_none()) {
        return Err(cursor.error("ends a hunk that marks no line as added or removed, as with --word-diff"));
    }
    Ok(hunk)
}

/// The line numbers that `@@ -1,2 +1,3 @@` announces.
fn ranges(line: &str) -> Option<(Range<u32>, Range<u32>)> {
    let (old, new) = line.strip_prefix("@@ -")?.split_once(" @@")?.0.split_once(" +")?;
    Some((range(old)?, range(new)?))
}

fn range(text: &str) -> Option<Range<u32>> {
    let (start, count) = text.split_once(',').unwrap_or((text, "1"));
    let (start, count): (u32, u32) = (start.parse().ok()?, count.parse().ok()?);
    // An empty range names the line before it.
    let start = if count == 0 { start.checked_add(1)? } else { start };
    (start > 0).then_some(start..start.checked_add(count)?)
}
