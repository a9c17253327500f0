//! Where to fetch from, and as whom.

use secrecy::SecretString;

use crate::outside::net::Network;

#[derive(Debug, Clone)]
pub struct Remote {
    /// An `http` or `https` clone URL.
    pub url: String,
    /// The name that the host expects beside the token.
    pub user: String,
    pub token: Option<SecretString>,
    pub network: Network,
}
