//! Knows the files that we leave in a checkout, which are no part of anyone's change.

use std::path::Path;

use crate::domain::tree::Tree;
use crate::report::markdown;

/// Marks a folder as a work directory, in which we may replace and delete.
pub const WORK_SIGN: &str = ".reviewer-work";
/// All that we read or write in a work directory.
pub const WORK_ENTRIES: [&str; 12] = [
    WORK_SIGN,
    "audit.json",
    "audit.lock",
    "context.json",
    "diff.patch",
    "files",
    "findings.json",
    "meta.json",
    "out",
    "plan.json",
    "set-aside",
    "tasks",
];

/// The name alone says nothing, since people write files such as `REVIEW_GUIDE.md`.
pub(super) fn is_report(tree: &dyn Tree, path: &str) -> bool {
    let has_name = path.starts_with("REVIEW_") && path.ends_with(".md") && !path.contains('/');
    has_name && tree.text(path).is_ok_and(|text| text.starts_with(&format!("# {}", markdown::BRANCH_TITLE)))
}

/// Whether an untracked file is a report of ours, or part of a work directory.
pub(super) fn is_output(root: &Path, disk: &dyn Tree, path: &str) -> bool {
    let is_work_entry = |entry: &Path| {
        let has_name = entry.file_name().is_some_and(|name| WORK_ENTRIES.iter().any(|ours| name == *ours));
        has_name && root.join(entry).with_file_name(WORK_SIGN).exists()
    };
    let is_sarif = || {
        let log = disk.read(path).ok().and_then(|bytes| serde_json::from_slice::<serde_json::Value>(&bytes).ok());
        log.is_some_and(|log| log["runs"][0]["tool"]["driver"]["name"] == "reviewer")
    };
    is_report(disk, path) || Path::new(path).ancestors().any(is_work_entry) || (path.ends_with(".sarif") && is_sarif())
}
