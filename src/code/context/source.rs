//! What every view of a changed file is made from.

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
