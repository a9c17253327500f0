//! Gathers what is to be reviewed, and the rules for it. This is the only place where git and the forge meet.

mod local;
mod pull;
mod rules;
mod target;

pub use self::local::{between, branch, patch, repos_of};
pub use self::pull::{Fetcher, subject_of};
pub use self::rules::load_rules;
pub use self::target::{Revision, Scratch, Target, subject_of_today};
