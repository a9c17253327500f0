//! GitHub's REST and GraphQL APIs, through octocrab. Callers see only domain types.

mod access;
mod comments;
mod discussion;
mod discussion_rest;
mod endpoints;
mod error;
pub mod login;
mod pull;
mod refusal;
mod review;
mod scanning;
mod transport;

use secrecy::SecretString;

pub use self::access::Access;
pub use self::endpoints::Endpoints;
pub use self::error::Error;
use self::transport::Transport;

/// Each file of this folder adds the operations on its subject.
#[derive(Clone)]
pub struct Client {
    transport: Transport,
}

impl Client {
    /// Must be called inside a Tokio runtime, on which octocrab starts a worker.
    pub fn new(endpoints: &Endpoints, token: Option<&SecretString>, http: reqwest::Client) -> Result<Self, Error> {
        Ok(Self { transport: Transport::new(endpoints, token, http)? })
    }
}
