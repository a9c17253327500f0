//! Model hosts: one request in, one response out.
//!
//! The caller owns retries, the budget, the deadline and the tool loop. Only the negotiation of what a host accepts
//! happens here.

mod bill;
mod body;
mod client;
mod config;
mod dialect;
mod endpoint;
mod error;
mod fault;
mod federation;
mod model;
mod negotiation;
mod protocol;
mod request;
#[cfg(test)]
mod tests;
mod transcript;
mod wait;

pub use self::client::{Attempt, Client};
pub use self::config::{Config, Provider};
pub use self::error::{Error, Throttle};
pub use self::federation::{Account, Federation};
pub use self::model::{Model, Price};
pub use self::transcript::{Prompt, Reply, ToolCall, ToolResult, ToolSpec, Transcript};
