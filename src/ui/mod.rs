//! The terminal: logs, progress and questions.

pub mod log;
mod progress;

pub use progress::Progress;
