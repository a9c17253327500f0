//! From findings to the pull request: `place` and `compose` decide, and `send` writes.

mod compose;
mod place;
mod send;
#[cfg(test)]
mod tests;
mod threads;

pub use self::compose::Composer;
pub use self::place::{Placing, place};
pub use self::send::{NOT_UPDATED, ensure_can_post, send};
