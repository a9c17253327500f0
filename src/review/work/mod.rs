//! The work directory: what outside agents read, and what later commands resume from.

mod context;
mod directory;
mod plan_file;

pub use self::directory::WorkDir;
