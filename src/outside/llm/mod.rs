//! Model hosts: one request in, one response out.
//!
//! The caller owns retries, the budget, the deadline and the tool loop. Only the negotiation of what a host accepts
//! happens here.

mod body;
mod client;
mod config;
mod conversation;
mod dialect;
mod endpoint;
mod error;
mod model;
mod protocol;
mod reasoning;
#[cfg(test)]
mod tests;

pub use self::client::Client;
pub use self::config::{Config, Provider};
pub use self::conversation::{Conversation, Prompt, Reply, ToolCall, ToolResult, ToolSpec};
pub use self::error::Error;
pub use self::model::{Model, Price};
