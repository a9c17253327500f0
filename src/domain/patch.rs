//! A change written as a unified git diff.

use super::change::{Content, FileChange, FileStatus};
use super::diff::DiffLine;

/// The bytes that git writes in a quoted name as a backslash and a letter.
pub const ESCAPES: [(u8, u8); 9] = [
    (7, b'a'),
    (8, b'b'),
    (b'\t', b't'),
    (b'\n', b'n'),
    (11, b'v'),
    (12, b'f'),
    (b'\r', b'r'),
    (b'"', b'"'),
    (b'\\', b'\\'),
];

/// For reading: a change keeps no line endings or permissions, so the result may not apply.
pub fn render(files: &[FileChange]) -> String {
    let mut patch = String::new();
    for file in files {
        patch += &header(file);
        push_hunks(&mut patch, file);
    }
    patch
}

fn header(file: &FileChange) -> String {
    let (old, new) = (quote(&format!("a/{}", file.base_path())), quote(&format!("b/{}", file.path)));
    let mut header = format!("diff --git {old} {new}\n");
    let mode = match file.content {
        Content::Symlink => "120000",
        Content::Submodule => "160000",
        _ => "100644",
    };
    let (mut old, mut new) = (old.as_str(), new.as_str());
    match file.status {
        FileStatus::Added => {
            header += &format!("new file mode {mode}\n");
            old = "/dev/null";
        }
        FileStatus::Deleted => {
            header += &format!("deleted file mode {mode}\n");
            new = "/dev/null";
        }
        FileStatus::Renamed => {
            header += &format!("rename from {}\nrename to {}\n", quote(file.base_path()), quote(&file.path));
        }
        FileStatus::Modified => {}
    }
    match file.content {
        Content::Symlink | Content::Submodule => header + &format!("index 0000000..0000000 {mode}\n"),
        // Git says the same of a file that is too large to compare.
        Content::Binary | Content::TooLarge | Content::Unreadable => {
            header + &format!("Binary files {old} and {new} differ\n")
        }
        Content::Text if file.hunks.is_empty() => header,
        Content::Text => {
            let end = |name: &str| if name.contains(' ') { "\t" } else { "" };
            header + &format!("--- {old}{}\n+++ {new}{}\n", end(old), end(new))
        }
    }
}

fn push_hunks(patch: &mut String, file: &FileChange) {
    // How many lines the hunks so far have added. It places a hunk on a side where the hunk has no line.
    let mut growth = 0;
    for hunk in &file.hunks {
        let extent = |side: fn(&DiffLine) -> Option<u32>| {
            let numbers = || hunk.lines.iter().filter_map(side);
            (numbers().next().map(i64::from), numbers().map(|_| 1).sum::<i64>())
        };
        let ((old, old_count), (new, new_count)) = (extent(|line| line.old), extent(|line| line.new));
        let old_start = old.or(new.map(|new| new - growth - 1)).unwrap_or(0).max(0);
        let new_start = new.or(old.map(|old| old + growth - 1)).unwrap_or(0).max(0);
        growth += new_count - old_count;
        *patch += &format!("@@ -{old_start},{old_count} +{new_start},{new_count} @@\n");
        for line in &hunk.lines {
            let marker = match (line.old, line.new) {
                (None, _) => "+",
                (_, None) => "-",
                _ => " ",
            };
            patch.extend([marker, &line.text, "\n"]);
        }
    }
}

fn quote(name: &str) -> String {
    let escape = |letter: char| match ESCAPES.iter().find(|(byte, _)| char::from(*byte) == letter) {
        Some(&(_, escape)) => format!("\\{}", char::from(escape)),
        None if letter.is_ascii_control() => format!("\\{:03o}", u32::from(letter)),
        None => letter.to_string(),
    };
    let escaped: String = name.chars().map(escape).collect();
    if escaped == name { escaped } else { format!("\"{escaped}\"") }
}
