//! What a prompt shows of the code: the changed files, and what they lack.

mod excerpt;
mod layout;
mod lexical;
mod moves;
mod outline;
mod query;
mod related;
mod rows;
mod shown;
mod source;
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
pub use self::shown::shown_lines;
pub use self::source::Source;
pub use self::symbols::Symbols;
pub use self::toolchain::toolchain;
pub use self::view::view;
