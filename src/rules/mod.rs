//! What reviewers look for: built-in packs, and the rules and instructions that a repository brings.

mod agents;
mod attributes;
pub mod checks;
mod coderabbit;
mod examples;
mod files;
mod frontmatter;
mod globs;
mod grep;
mod groups;
mod instructions;
mod markdown;
mod mdl;
mod options;
mod packs;
mod problem;
mod rule;
mod rules_text;
mod set;

#[cfg(test)]
mod tests;
mod toolchain;

pub use self::agents::AGENTS;
pub use self::attributes::generated_by_attributes;
pub use self::examples::Example;
pub use self::groups::{Group, split_groups};
pub use self::options::{CHECKS_PACK, Options};
pub use self::packs::{built_in, built_in_problems};
pub use self::problem::Problem;
pub use self::rule::{Origin, Rule};
pub use self::set::RuleSet;
