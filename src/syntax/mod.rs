//! What tree-sitter can tell about source code, with no build.

mod parse;

pub use parse::{Parsed, parse};
