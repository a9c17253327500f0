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

pub use excerpt::excerpt;
pub use moves::Moves;
pub use outline::outline;
pub use related::related;
pub use rows::numbered;
pub use symbols::Symbols;
pub use toolchain::toolchain;
pub use view::view;

use crate::domain::change::FileChange;
use crate::syntax::Item;

/// One changed file, with as much as is known of it.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub file: &'a FileChange,
    /// The head's text. None if the file was deleted, or only the patch is known.
    pub text: Option<&'a str>,
    /// The head's declarations. None if it has no grammar.
    pub items: Option<&'a [Item]>,
}
