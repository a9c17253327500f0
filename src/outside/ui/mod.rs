//! The person who runs us: logs, progress and questions.

mod dialog;
pub mod log;
mod progress;
mod terminal;

pub use self::dialog::{Cancelled, Dialog, Screen};
pub use self::progress::Progress;
pub use self::terminal::Terminal;
