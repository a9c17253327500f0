//! The person who runs us: logs, progress and questions.

mod dialog;
pub mod log;
mod progress;
mod terminal;
mod web;

pub use self::dialog::{Cancelled, Dialog, Offer, Screen};
pub use self::progress::Progress;
pub use self::terminal::Terminal;
pub use self::web::{Mirror, Page, Shown, serve};
