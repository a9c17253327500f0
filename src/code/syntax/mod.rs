//! What tree-sitter can tell about source code, with no build.

mod depth;
pub mod indentation;
mod item;
mod items;
mod parse;
mod skim;

pub use self::item::Item;
pub use self::items::{items, items_in};
pub use self::parse::{Parsed, parse, parse_around, survives_edit};
