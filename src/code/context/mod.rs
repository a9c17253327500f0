//! What a prompt shows of the code: the changed files, and what they lack.

mod excerpt;
mod layout;
mod lexical;
mod moves;
mod outline;
mod query;
mod related;
mod rows;
mod symbols;
#[cfg(test)]
mod tests;
mod toolchain;
mod view;

pub use self::excerpt::excerpt;
pub use self::moves::Moves;
pub use self::outline::outline;
pub use self::related::related;
pub use self::rows::numbered;
pub use self::symbols::Symbols;
pub use self::toolchain::toolchain;
pub use self::view::view;
use super::syntax::Item;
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
