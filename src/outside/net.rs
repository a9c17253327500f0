//! One proxy and certificate setting for the model, GitHub and git clients.

use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use reqwest::Certificate;
use reqwest::redirect::Policy;
use secrecy::SecretString;

const USER_AGENT: &str = concat!("reviewer/", env!("CARGO_PKG_VERSION"));
const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);

/// Proxies come from the usual variables, which reqwest reads itself.
#[derive(Debug, Clone, Default)]
pub struct Network {
    extra_roots: Vec<Certificate>,
    /// Building one reads every system certificate, so GitHub and the model share it.
    client: Arc<OnceLock<reqwest::Client>>,
}

impl Network {
    /// Trusts the certificates in a PEM file as well as the system's.
    pub fn with_ca_file(path: &Path) -> Result<Self> {
        let remedy = || format!("cannot use ca-file {}; give a readable PEM file of certificates", path.display());
        let pem = std::fs::read(path).with_context(remedy)?;
        let extra_roots = Certificate::from_pem_bundle(&pem).with_context(remedy)?;
        ensure!(!extra_roots.is_empty(), remedy());
        Ok(Self { extra_roots, ..Self::default() })
    }

    /// Has no overall timeout, because a model's answer may stream for minutes.
    pub fn client(&self) -> Result<reqwest::Client> {
        if let Some(client) = self.client.get() {
            return Ok(client.clone());
        }
        install_crypto();
        let builder = reqwest::Client::builder().user_agent(USER_AGENT).connect_timeout(CONNECT_TIMEOUT);
        let client = builder.redirect(same_origin()).tls_certs_merge(self.extra_roots.clone()).build();
        client.map(|client| self.client.get_or_init(|| client).clone()).context(NO_CLIENT)
    }

    /// For git2's synchronous transport. Must not be built, used or dropped on an async thread.
    pub fn blocking_client(&self, timeout: Duration) -> Result<reqwest::blocking::Client> {
        install_crypto();
        let builder = reqwest::blocking::Client::builder().user_agent(USER_AGENT).connect_timeout(CONNECT_TIMEOUT);
        let builder = builder.redirect(same_origin());
        builder.timeout(timeout).tls_certs_merge(self.extra_roots.clone()).build().context(NO_CLIENT)
    }
}

const NO_CLIENT: &str =
    "cannot set up HTTPS; install the system's CA certificates, and check ca-file and the proxy variables";

/// reqwest strips only `Authorization` on a redirect, and would hand an API key or a gateway's header to another host.
fn same_origin() -> Policy {
    Policy::custom(|attempt| {
        let stays = attempt.previous().first().is_some_and(|first| first.origin() == attempt.url().origin());
        if stays { Policy::default().redirect(attempt) } else { attempt.stop() }
    })
}

#[expect(deprecated, reason = "ring has no post-quantum key exchange, but the other back end doubles the build time")]
fn install_crypto() {
    // An error only means that it is installed already.
    let _ = rustls::crypto::ring::default_provider().install_default();
}

/// Where a forge serves a repository to git.
#[derive(Debug, Clone)]
pub struct Remote {
    /// An `http` or `https` clone URL.
    pub url: String,
    /// The name that the host expects beside the token.
    pub user: &'static str,
    pub token: Option<SecretString>,
    /// What the token needs in order to fetch.
    pub right: &'static str,
    pub network: Network,
}
