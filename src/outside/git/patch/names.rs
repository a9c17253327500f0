//! File names in a patch: quoted or not, behind any prefix or none.

use crate::domain::patch::ESCAPES;
use crate::domain::text;

const NO_FILE: &str = "/dev/null";
/// Two of the longest paths that Linux allows, with every byte escaped.
const MAX_PAIR_BYTES: usize = 2 * 4 * 4096;

/// A name that has no prefix.
pub fn whole(name: &str) -> String {
    components(&unquote(name)).join("/")
}

/// The file that a line such as `a/x y b/x y` names twice. Names may hold the separator, so each split is tried.
pub fn from_pair(both: &str, separator: &str) -> Option<String> {
    if both.len() > MAX_PAIR_BYTES {
        return None;
    }
    let splits =
        || both.match_indices(separator).map(|(at, _)| (unquote(&both[..at]), unquote(&both[at + separator.len()..])));
    let is_one_file = |(old, new): &(String, String)| {
        old == new || old.split_once('/').zip(new.split_once('/')).is_some_and(|(old, new)| old.1 == new.1)
    };
    let only_split = || if both.matches(separator).count() == 1 { splits().next() } else { None };
    splits().find(is_one_file).or_else(only_split).map(|(old, new)| path(&old, &new))
}

/// The file that a `---` and a `+++` line name.
pub fn from_sides(old: &str, new: &str) -> String {
    path(&unquote(without_time(old)), &unquote(without_time(new)))
}

/// `diff -N` dates a file that does not exist at the epoch, in local time. Subversion says so in words.
pub fn is_absent(side: &str) -> bool {
    let marks = ["\t1970-01-01 ", "\t1969-12-31 ", "\t(nonexistent)", "\t(revision 0)"];
    without_time(side) == NO_FILE || marks.iter().any(|mark| side.contains(mark))
}

fn without_time(side: &str) -> &str {
    // Git ends a name that holds a space with a tab, so any other space at the end is an editor's.
    side.split_once('\t').map_or(side.trim_end(), |(name, _)| name)
}

/// What two names end in alike. Whatever comes before that is a prefix, such as `a/` or `project.orig/`.
fn path(old: &str, new: &str) -> String {
    let (old_parts, new_parts) = (components(old), components(new));
    let shared = old_parts.iter().rev().zip(new_parts.iter().rev()).take_while(|(old, new)| old == new).count();
    if new == NO_FILE {
        old_parts.strip_prefix(&["a"]).unwrap_or(&old_parts).join("/")
    } else if old == NO_FILE || shared == 0 {
        new_parts.strip_prefix(&["b"]).filter(|rest| !rest.is_empty()).unwrap_or(&new_parts).join("/")
    } else {
        new_parts[new_parts.len() - shared..].join("/")
    }
}

/// Leaves out whatever could lead out of a folder.
fn components(name: &str) -> Vec<&str> {
    name.split('/').filter(|part| !matches!(*part, "" | "." | "..")).collect()
}

/// Undoes git's C-style quoting.
fn unquote(name: &str) -> String {
    let Some(quoted) = name.strip_prefix('"').and_then(|name| name.strip_suffix('"')) else { return name.to_owned() };
    let mut bytes = Vec::new();
    let mut rest = quoted.as_bytes();
    loop {
        let byte;
        (byte, rest) = match rest {
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', rest @ ..] => {
                ((a - b'0') << 6 | (b - b'0') << 3 | (c - b'0'), rest)
            }
            [b'\\', letter, rest @ ..] => {
                (ESCAPES.iter().find(|(_, escape)| escape == letter).map_or(*letter, |&(byte, _)| byte), rest)
            }
            [byte, rest @ ..] => (*byte, rest),
            [] => return text::decode_name(&bytes),
        };
        bytes.push(byte);
    }
}
