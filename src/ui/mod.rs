//! The terminal: logs, progress and questions.

mod dialog;
pub mod log;
mod progress;

pub use dialog::{Cancelled, Dialog};
pub use progress::Progress;
