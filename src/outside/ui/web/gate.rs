//! Decides which requests are let in. Whoever is let in can post with the user's token, and write to their files.

use anyhow::{Result, anyhow};
use http::HeaderMap;
use http::header::{HOST, ORIGIN};
use subtle::ConstantTimeEq;

const SECRET_BYTES: usize = 16;

pub struct Gate {
    host: String,
    origin: String,
    secret: String,
}

impl Gate {
    /// With a fresh secret.
    pub fn new(port: u16) -> Result<Self> {
        let mut bytes = [0; SECRET_BYTES];
        getrandom::fill(&mut bytes).map_err(|error| anyhow!("cannot make a secret for the page: {error}"))?;
        let host = format!("127.0.0.1:{port}");
        let secret = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        Ok(Self { origin: format!("http://{host}"), host, secret })
    }

    /// The secret is a folder, so that the page's relative addresses all hold it. A cookie would go to every port.
    pub fn address(&self) -> String {
        format!("{}/{}/", self.origin, self.secret)
    }

    /// What follows the secret in the path. None if the request is refused.
    ///
    /// Another `Host` is a site whose name was pointed at this machine, and another `Origin` is a site's script.
    pub fn admit<'a>(&self, path: &'a str, headers: &HeaderMap) -> Option<&'a str> {
        let (secret, rest) = path.strip_prefix('/')?.split_once('/')?;
        let has_secret = bool::from(secret.as_bytes().ct_eq(self.secret.as_bytes()));
        let is_our_host = headers.get_all(HOST).iter().eq([&self.host]);
        let is_our_origin = headers.get_all(ORIGIN).iter().all(|origin| *origin == self.origin);
        (has_secret && is_our_host && is_our_origin).then_some(rest)
    }
}
