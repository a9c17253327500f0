//! What tree-sitter can tell about source code, with no build.

mod depth;
mod items;
mod parse;

pub use self::items::{Item, items, items_in};
pub use self::parse::{Parsed, parse, survives_edit};
