//! What tree-sitter can tell about source code, with no build.

mod items;
mod parse;

pub use self::items::{Item, items, items_in};
pub use self::parse::{Parsed, error_count, parse};
