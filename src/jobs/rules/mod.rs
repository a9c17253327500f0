//! Looking through the rules, trying them on their examples, and learning new ones.

pub mod entry;
pub mod learn;
mod lessons;
pub mod proposal;
mod repeats;
pub mod trials;
