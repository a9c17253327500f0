//! A pull-request reviewer. `docs/architecture.md` maps the code.

mod code;
mod config;
mod domain;
mod door;
mod entry;
mod jobs;
mod outside;
mod report;
mod review;
mod rules;
mod task;

pub use entry::cli::main;
#[cfg(fuzzing)]
pub use entry::fuzzing;
