//! A pull-request reviewer. `docs/architecture.md` maps the code.

mod action;
mod audit;
mod checks;
mod cli;
mod config;
mod context;
mod domain;
mod eval;
mod exit;
mod file;
mod fix;
#[cfg(fuzzing)]
pub mod fuzzing;
mod git;
mod github;
mod launch;
mod llm;
mod matcher;
mod net;
mod recheck;
mod report;
mod review;
mod rules;
mod setup;
mod syntax;
mod task;
mod ui;

pub use cli::main;
