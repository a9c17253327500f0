//! GitHub's REST and GraphQL APIs, through octocrab. Callers see only domain types.

mod access;
mod comments;
mod discussion;
mod discussion_rest;
mod endpoints;
mod error;
mod pull;
mod refusal;
mod review;
mod scanning;
mod transport;

pub use access::Access;
pub use endpoints::Endpoints;
pub use error::Error;
use secrecy::SecretString;
use transport::Transport;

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
