//! Runs one syntax check on a piece of code that belongs to no change.

use super::catalogue::{CHECKS, SyntaxCheck};
use super::run::run;
use crate::code::language::Language;
use crate::domain::change::{Content, FileChange, FileStatus};
use crate::domain::diff::{DiffLine, Hunk};

/// Whether the check flags the code. None for the check of secrets, whose examples are templates.
pub fn flags(id: &str, code: &str) -> Option<bool> {
    let entry = CHECKS.iter().find(|entry| entry.check().id == id)?;
    let ending = Language::with_grammar(entry.language)?.grammars[&entry.language].first()?;
    let path = path(entry.check(), ending);
    let lines = (1..).zip(code.lines()).map(|(new, text)| DiffLine { old: None, new: Some(new), text: text.into() });
    let hunks = vec![Hunk { lines: lines.collect() }];
    let file = FileChange { path, old_path: None, status: FileStatus::Added, content: Content::Text, hunks };
    Some(run(&file, None).iter().any(|finding| finding.id == id))
}

/// A path that the check covers.
pub(super) fn path(check: &SyntaxCheck, ending: &str) -> String {
    check.files.first().map_or("*", String::as_str).replace("**/", "").replace('*', &format!("example.{ending}"))
}
