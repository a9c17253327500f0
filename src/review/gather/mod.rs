//! Gathers what is to be reviewed, and the rules for it. This is the only place where git and the forge meet.

mod bounds;
mod issues;
mod lint;
mod local;
mod own_files;
mod patch;
mod precedents;
mod pull;
mod rules;
mod target;

pub use self::lint::add_lint_results;
pub use self::local::{Selection, between, local, repos_of};
pub use self::own_files::{WORK_ENTRIES, WORK_SIGN};
pub use self::patch::patch;
pub use self::precedents::precedents;
pub use self::pull::{Fetcher, repo_on, subject_of, writers_among};
pub use self::rules::{load_rules, load_rules_for};
pub use self::target::{Revision, Scratch, Target, subject_of_today};
