//! Linters' results, which an earlier step of the job left in files. No linter is run here.

mod cargo;
mod checkstyle;
mod diagnostic;
mod format;
mod lines;
mod paths;
mod rdjson;
mod reports;
mod results;
mod sarif;
#[cfg(test)]
mod tests;

pub use self::results::add_lint_results;
