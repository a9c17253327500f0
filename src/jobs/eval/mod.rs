//! Measures review quality on labelled changes. Each measurement can be run again and again: it goes as far as
//! the answers allow, with a configured model or with answers from outside.

mod bench;
mod cases;
pub mod fixes;
pub mod plain;
pub mod score;
pub mod verdicts;

pub use self::bench::Bench;
pub use self::cases::{Case, read_lines};
