//! Whole-tree rules and their ledger.
