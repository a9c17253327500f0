//! The words that every other part speaks in. Nothing here touches the outside world.

pub mod candidate;
pub mod change;
pub mod command;
pub mod coverage;
pub mod delivery;
pub mod diff;
pub mod fate;
pub mod finding;
pub mod glob;
pub mod highlight;
pub mod intent;
pub mod marker;
pub mod markup;
pub mod misuse;
pub mod patch;
pub mod profile;
pub mod pull;
pub mod review;
pub mod severity;
pub mod signal;
pub mod text;
pub mod thread;
pub mod tree;
pub mod usage;
