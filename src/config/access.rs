//! Addresses and credentials.

use schemars::JsonSchema;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;

use super::environment::Environment;
use crate::domain::misuse::Misuse;

const SECRET_VARIABLES: [&str; 10] = [
    "GITHUB_TOKEN",
    "GH_TOKEN",
    "GITEA_TOKEN",
    "GITLAB_TOKEN",
    "CI_JOB_TOKEN",
    "OPENAI_API_KEY",
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    BEDROCK_TOKEN,
    IDENTITY_REQUEST_TOKEN,
];
pub const BEDROCK_TOKEN: &str = "AWS_BEARER_TOKEN_BEDROCK";
/// With `id-token: write`, it lets a job ask GitHub for OIDC tokens.
pub const IDENTITY_REQUEST_TOKEN: &str = "ACTIONS_ID_TOKEN_REQUEST_TOKEN";

/// Never read from a repository's file.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct Access {
    /// The model host's key. Also read from `ANTHROPIC_API_KEY` or `OPENAI_API_KEY`.
    #[schemars(with = "Option<String>")]
    pub api_key: Option<SecretString>,
    /// A bearer token for a gateway, sent in place of the key. Also read from `ANTHROPIC_AUTH_TOKEN`.
    #[schemars(with = "Option<String>")]
    pub auth_token: Option<SecretString>,
    /// The model host's address: with `/v1` for `openai`, without it for `anthropic`.
    pub base_url: Option<String>,
    /// Further headers for the model host, one `Name: value` a line.
    #[schemars(with = "Option<String>")]
    model_headers: Option<SecretString>,
    /// In place of a key: Anthropic's federation rule that trusts this workflow. Needs `id-token: write`.
    pub federation_rule_id: Option<String>,
    /// In place of a key: OpenAI's identity provider that trusts this workflow. Needs `id-token: write`.
    pub identity_provider_id: Option<String>,
    /// The Anthropic organisation that holds `federation-rule-id`.
    pub organization_id: Option<String>,
    /// The service account that a workflow with no key acts as. OpenAI needs it.
    pub service_account_id: Option<String>,
    /// The Anthropic workspace that a workflow with no key spends in.
    pub workspace_id: Option<String>,
    /// The audience of GitHub's OIDC token, if the provider expects another than its API's address.
    pub oidc_audience: Option<String>,
    /// Where GitHub's OIDC token is exchanged, if not below `base-url` (Anthropic) or at OpenAI's own address.
    pub token_url: Option<String>,
    /// The token for GitHub, or in a workflow on Gitea for that. Also read from `GITHUB_TOKEN`.
    #[schemars(with = "Option<String>")]
    github_token: Option<SecretString>,
    /// A PEM file of further certificate authorities to trust.
    pub ca_file: Option<String>,
}

impl Access {
    pub fn github_token(&self, environment: &Environment) -> Option<SecretString> {
        let from_variable = || environment.get("GITHUB_TOKEN").or(environment.get("GH_TOKEN")).map(Into::into);
        self.github_token.clone().or_else(from_variable)
    }

    /// Every value that must stay out of logs.
    pub fn secrets(&self, environment: &Environment) -> Vec<SecretString> {
        let given = [&self.api_key, &self.auth_token, &self.github_token].into_iter().flatten().cloned();
        let headers = self.headers().unwrap_or_default().into_iter().map(|(_, value)| value);
        given
            .chain(headers)
            .chain(SECRET_VARIABLES.iter().filter_map(|name| environment.get(name)).map(Into::into))
            .collect()
    }

    pub fn headers(&self) -> Result<Vec<(String, SecretString)>, Misuse> {
        let lines = self.model_headers.iter().flat_map(|text| text.expose_secret().lines());
        lines
            .filter(|line| !line.trim().is_empty())
            .map(|line| line.split_once(':').map(|(name, value)| (name.trim().into(), value.trim().into())))
            .collect::<Option<_>>()
            .ok_or_else(|| Misuse("model-headers has a line with no colon; write one `Name: value` a line".into()))
    }
}
