//! Finds what is said more than once: word for word, before this run, or in other words.

mod earlier;
mod matches;
mod merge;

pub use self::earlier::{Earlier, Source, Wording};
pub use self::matches::Matches;
pub use self::merge::ask;
