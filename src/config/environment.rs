//! The process's variables, read once.

use std::collections::BTreeMap;

use crate::outside::forge::github::Endpoints;

#[derive(Clone, Default)]
pub struct Environment(BTreeMap<String, String>);

impl Environment {
    pub fn capture() -> Self {
        let lossy = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
        Self(std::env::vars_os().map(|(name, value)| (lossy(name), lossy(value))).collect())
    }

    /// An empty variable counts as unset, which is how the runner passes a withheld secret.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
    }

    pub fn github_endpoints(&self) -> Endpoints {
        let mut endpoints = self.get("GITHUB_SERVER_URL").map(Endpoints::for_server).unwrap_or_default();
        for (variable, url) in [("GITHUB_API_URL", &mut endpoints.api), ("GITHUB_GRAPHQL_URL", &mut endpoints.graphql)]
        {
            if let Some(given) = self.get(variable) {
                *url = given.trim_end_matches('/').into();
            }
        }
        endpoints
    }
}
