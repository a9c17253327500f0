//! Which forge a command is about, where it answers, and which token it may be sent.

mod address;
mod known;
mod place;
mod server;
#[cfg(test)]
mod tests;

pub use self::place::{Clues, Site};
pub use self::server::Server;
