//! The agents read the change, and make claims about it.

pub mod claim;
pub mod readings;
pub mod triage;
