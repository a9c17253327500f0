//! Whole-tree rules and their ledger.

pub mod ledger;
