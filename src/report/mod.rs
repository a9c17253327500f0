//! Renders a review for each of its readers. Every function here is pure.

mod agent_prompt;
pub mod annotations;
pub mod body;
pub mod code_quality;
pub mod comment;
pub mod cost_line;
pub mod defuse;
pub mod layout;
mod links;
pub mod markdown;
pub mod page;
pub mod sarif;
pub mod summary;
pub mod terminal;
#[cfg(test)]
mod tests;
pub mod transcript;
pub mod wording;
