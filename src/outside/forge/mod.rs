//! Where pull requests live. Only this file knows which forges there are.

mod api;
mod github;

use secrecy::SecretString;

pub use self::api::{Access, Comparison, Error, Forge, Outgoing, Update};
use super::net::Network;
use crate::config::Environment;

/// Must be called inside a Tokio runtime.
pub fn connect(
    environment: &Environment,
    token: Option<SecretString>,
    network: &Network,
) -> anyhow::Result<Box<dyn Forge>> {
    Ok(Box::new(github::GitHub::new(environment, token, network)?))
}

/// The token that the forge's own command line holds.
pub async fn stored_login(environment: &Environment) -> Option<SecretString> {
    github::stored_login(environment).await
}
