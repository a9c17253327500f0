//! Whole-tree audits and their ledger.
