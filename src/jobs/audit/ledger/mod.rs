//! The run store: `.agents/reviews/<slug>/REVIEW.md` holds what an audit found, and `RESOLUTION.md` what people did
//! about it.

mod field;
mod resolution;
mod review;
mod run;
mod store;
#[cfg(test)]
mod tests;

pub use self::run::{AuditRun, Issue, Status};
pub use self::store::{Paths, STORES, issues, read, read_all, review_path, unresolved, write};
