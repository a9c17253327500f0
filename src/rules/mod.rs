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
mod idle;
mod imports;
mod instructions;
mod markdown;
mod mdl;
mod mdl_syntax;
mod options;
mod packs;
mod parsed_packs;
mod problem;
mod rule;
mod rules_text;
mod set;

#[cfg(test)]
mod slip_tests;
#[cfg(test)]
mod tests;
mod toolchain;
mod yaml;

pub use self::agents::AGENTS;
pub use self::attributes::Attributes;
pub use self::examples::Example;
pub use self::globs::matches_a_file;
pub use self::groups::{Group, split_groups};
pub use self::markdown::DEFAULT_FOLDER;
pub use self::options::{CHECKS_PACK, Options};
pub use self::packs::{built_in, built_in_problems};
pub use self::problem::Problem;
pub use self::rule::{Origin, Rule};
pub use self::set::RuleSet;
pub use self::yaml::read_yaml;
