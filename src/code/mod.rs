//! Source code as the review looks at it: languages, syntax, and what a prompt shows.

pub mod context;
pub mod kinds;
pub mod language;
pub mod notebook;
pub mod overlay;
pub mod source;
pub mod suppression;
pub mod syntax;
