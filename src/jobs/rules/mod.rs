//! Looking through the rules, and trying them on their examples.

pub mod entry;
pub mod trials;
