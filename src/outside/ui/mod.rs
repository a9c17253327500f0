//! The terminal: logs, progress and questions.

mod dialog;
pub mod log;
mod progress;

pub use self::dialog::{Cancelled, Dialog};
pub use self::progress::Progress;
