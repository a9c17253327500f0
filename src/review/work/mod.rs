//! The work directory.

pub mod directory;
