//! The words that every other part speaks in. Nothing here touches the outside world.

pub mod change;
pub mod command;
pub mod coverage;
pub mod diff;
pub mod finding;
pub mod marker;
pub mod markup;
pub mod misuse;
pub mod patch;
pub mod pull;
pub mod review;
pub mod severity;
pub mod text;
pub mod thread;
pub mod tree;
pub mod usage;
