//! What tree-sitter can tell about source code, with no build.

mod depth;
mod highlight;
pub mod indentation;
mod item;
mod items;
mod parse;
mod skim;

pub use self::highlight::highlight;
pub use self::item::Item;
pub use self::items::{items, items_in};
pub use self::parse::{Parsed, parse, parse_around, survives_edit};
