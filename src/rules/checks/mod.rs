//! Built-in checks, which need no model. The checks themselves are data, in `rules/checks/`.

mod catalogue;
mod description;
pub mod example;
mod matches;
mod public_keys;
mod run;
pub mod secrets;
#[cfg(test)]
mod secrets_tests;
#[cfg(test)]
mod tests;

use self::catalogue::CHECKS;
pub use self::description::Description;
pub use self::run::{run, suspect_lines};

/// Every check, sorted by id.
pub fn list() -> Vec<Description> {
    let mut all: Vec<_> = CHECKS.iter().map(|entry| entry.check().describe()).chain([secrets::describe()]).collect();
    all.sort_by(|one, other| one.id.cmp(&other.id));
    all
}
