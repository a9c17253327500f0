//! What every view of a changed file is made from.

use crate::code::language::Language;
use crate::code::syntax::Item;
use crate::domain::change::FileChange;

/// One changed file, with as much as is known of it.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub file: &'a FileChange,
    /// The head's text. None if the file was deleted, or only the patch is known.
    pub text: Option<&'a str>,
    /// The head's declarations. None if it has no grammar.
    pub items: Option<&'a [Item]>,
}

impl Source<'_> {
    /// Without the head's text, a shebang is known only if a hunk starts with it.
    pub fn language(&self) -> Option<&'static Language> {
        let start = self.text.or_else(|| Some(&self.file.lines().next()?.text));
        Language::of_file(&self.file.path, start.unwrap_or_default())
    }
}
