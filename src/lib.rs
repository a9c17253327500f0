//! A pull-request reviewer. `docs/architecture.md` maps the code.

pub mod audit;
pub mod checks;
pub mod context;
pub mod domain;
pub mod git;
pub mod github;
pub mod llm;
pub mod matcher;
pub mod net;
pub mod report;
pub mod rules;
pub mod syntax;
