//! What a prompt shows of the code: the changed files, and what they lack.

mod excerpt;
mod layout;
mod lexical;
mod moves;
mod outline;
mod related;
#[cfg(test)]
mod related_tests;
mod rows;
mod shown;
mod source;
#[cfg(test)]
mod tests;
mod toolchain;
mod view;

pub use self::excerpt::excerpt;
pub use self::moves::Moves;
pub use self::outline::outline;
pub use self::related::{Batch, NEEDS, Related, Symbols, related};
pub use self::rows::numbered;
pub use self::shown::shown_lines;
pub use self::source::Source;
pub use self::toolchain::{ToolchainLines, toolchain};
pub use self::view::view;
