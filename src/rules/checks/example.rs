//! Runs one syntax check on a piece of code that belongs to no change.

use ast_grep_language::SupportLang;

use super::catalogue::ENTRIES;
use crate::domain::change::{Content, FileChange, FileStatus};
use crate::domain::diff::{DiffLine, Hunk};

/// Whether the check flags the code. None for the check of secrets, whose examples are templates.
pub fn flags(id: &str, code: &str) -> Option<bool> {
    let path = match ENTRIES.iter().find(|entry| entry.check().id == id)?.language {
        SupportLang::Go => "main.go",
        SupportLang::Python => "app.py",
        SupportLang::TypeScript => "app.ts",
        SupportLang::Yaml => ".github/workflows/example.yml",
        _ => "src/lib.rs",
    };
    let lines = (1..).zip(code.lines()).map(|(new, text)| DiffLine { old: None, new: Some(new), text: text.into() });
    let hunks = vec![Hunk { lines: lines.collect() }];
    let file =
        FileChange { path: path.into(), old_path: None, status: FileStatus::Added, content: Content::Text, hunks };
    Some(super::run(&file, None).iter().any(|finding| finding.id == id))
}
