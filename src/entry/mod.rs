//! The ways in: flags and events become a job, and its result an exit code.

mod actions;
pub mod cli;
mod exit;
#[cfg(fuzzing)]
pub mod fuzzing;
mod gitlab;
mod job;
