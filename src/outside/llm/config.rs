//! Which model to ask, where, and with what credential.

use std::sync::Arc;

use secrecy::SecretString;

use super::federation::Federation;
use super::model::Price;
use crate::config::Effort;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Provider {
    Anthropic,
    /// OpenAI itself, or any host that is compatible with it.
    OpenAi,
}

impl Provider {
    pub fn default_model(self) -> &'static str {
        match self {
            Self::Anthropic => "claude-sonnet-5-6",
            Self::OpenAi => "gpt-6.2-sol",
        }
    }
}

#[derive(Debug, Clone)]
pub struct Config {
    pub provider: Provider,
    pub model: String,
    /// Includes the version (`/v1`) for OpenAI, and not for Anthropic.
    pub base_url: Option<String>,
    pub api_key: Option<SecretString>,
    /// Always sent as a bearer token.
    pub auth_token: Option<SecretString>,
    /// In place of a key. All models share it, and so its token.
    pub federation: Option<Arc<Federation>>,
    /// For gateways. A credential header among them replaces the key and the token.
    pub headers: Vec<(String, SecretString)>,
    pub effort: Option<Effort>,
    pub price: Option<Price>,
    pub window: Option<u64>,
}

impl Config {
    pub fn has_credential(&self) -> bool {
        self.api_key.is_some() || self.auth_token.is_some() || self.federation.is_some()
    }
}
