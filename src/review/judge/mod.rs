//! From claims to findings: each is anchored, matched, verified and settled.

pub mod anchor;
pub mod carry;
pub mod dedup;
pub mod matcher;
pub mod suggestion;
pub mod verify;
