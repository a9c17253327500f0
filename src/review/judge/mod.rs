//! From claims to findings: each is anchored, matched, verified, and then settled.

pub mod anchor;
mod cited;
pub mod dedup;
mod examiner;
pub mod matcher;
mod numbering;
mod precedents;
mod settle;
#[cfg(test)]
mod settle_tests;
mod suggestion;
pub mod verify;

pub use self::examiner::Examiner;
pub use self::settle::{Recorded, Settlement, settle};
