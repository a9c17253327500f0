//! What surrounds the hunks in some patches: colour, which is removed, and signs that the patch cannot be read rightly.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

static COLOUR: LazyLock<Regex> = LazyLock::new(|| pattern(r"\x1b\[[0-9;:]*[mK]"));
/// A line of code in a hunk begins with its marker, so escapes in the code itself never match.
static COLOURED_HEADER: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^\x1b\[[0-9;:]*m(?:diff --|--- |@@ -)"));
static COMMIT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:From|commit) [0-9a-f]{7,64}\b"));
static ENCODED_MAIL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^content-transfer-encoding:\s*(?:quoted-printable|base64)"));

pub fn without_colour(patch: &str) -> Cow<'_, str> {
    if COLOURED_HEADER.is_match(patch) { COLOUR.replace_all(patch, "") } else { patch.into() }
}

pub fn begins_commit(line: &str) -> bool {
    COMMIT.is_match(line)
}

/// Why a line outside the hunks rules the patch out. A commit's message may say anything about `diff -r`.
pub fn obstacle(line: &str, is_in_commit: bool) -> Option<&'static str> {
    if ["diff --cc ", "diff --combined ", "@@@ -"].iter().any(|start| line.starts_with(start)) {
        Some("begins the combined diff of a merge, which has no single base (`git show --first-parent` has one)")
    } else if line.starts_with("* Unmerged path ") {
        Some("names a file with an unresolved conflict, and leaves its lines out")
    } else if !is_in_commit && line.starts_with("Only in ") && line.contains(": ") {
        Some("names a file on one side only, and leaves its lines out (`diff -ruN` keeps them)")
    } else if !is_in_commit && line == "***************" {
        Some("begins a hunk of a context diff (`diff -u` writes the form that is read)")
    } else if ENCODED_MAIL.is_match(line) {
        Some("says that the mail is encoded, which alters its code (`git mailinfo` decodes it)")
    } else {
        None
    }
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the patterns of this module are valid")
}
