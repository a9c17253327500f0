//! Code outside the views that bears on a change.
//!
//! Each changed file yields lookups (`symbols`). One pass over the repository finds their matches (`corpus`, `scan`),
//! which are weighed (`strength`, `rank`) and cut into snippets. Each need then fills its budget (`choose`).

mod changed;
mod choose;
mod collector;
mod corpus;
mod digests;
mod extent;
mod imports;
mod keys;
mod literals;
mod need;
mod query;
mod rank;
mod scan;
mod search;
mod snippet;
mod strength;
mod symbols;
mod ties;
mod used;

pub use self::need::NEEDS;
pub use self::search::{Batch, Related, related};
pub use self::symbols::Symbols;
