//! Addresses and credentials, and the model that they add up to.

use std::path::Path;

use anyhow::Result;
use schemars::JsonSchema;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;

use super::environment::Environment;
use super::settings::{Provider, Settings};
use crate::domain::misuse::{Misuse, misuse};
use crate::outside::llm;
use crate::outside::net::Network;

const SECRET_VARIABLES: [&str; 6] =
    ["GITHUB_TOKEN", "GH_TOKEN", "OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", BEDROCK_TOKEN];
const BEDROCK_TOKEN: &str = "AWS_BEARER_TOKEN_BEDROCK";

/// Never read from a repository's file.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct Access {
    /// The model host's key. Also read from `ANTHROPIC_API_KEY` or `OPENAI_API_KEY`.
    #[schemars(with = "Option<String>")]
    api_key: Option<SecretString>,
    /// A bearer token for a gateway, sent in place of the key. Also read from `ANTHROPIC_AUTH_TOKEN`.
    #[schemars(with = "Option<String>")]
    auth_token: Option<SecretString>,
    /// The model host's address: with `/v1` for `openai`, without it for `anthropic`.
    base_url: Option<String>,
    /// Further headers for the model host, one `Name: value` a line.
    #[schemars(with = "Option<String>")]
    model_headers: Option<SecretString>,
    /// The token for GitHub. Also read from `GITHUB_TOKEN`.
    #[schemars(with = "Option<String>")]
    github_token: Option<SecretString>,
    /// A PEM file of further certificate authorities to trust.
    ca_file: Option<String>,
}

pub enum ModelChoice {
    Ready(Box<llm::Config>),
    /// Nothing asks for a model.
    None,
    /// A provider or model is named, and its key is missing. The error says how to add it.
    LacksKey(Misuse),
}

impl Access {
    pub fn network(&self) -> Result<Network> {
        let Some(path) = &self.ca_file else { return Ok(Network::default()) };
        Network::with_ca_file(Path::new(path)).map_err(|error| Misuse(format!("{error:#}")).into())
    }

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

    /// `model_given` is whether the caller named the model, which then wins over the provider's variable.
    pub fn model(&self, settings: &Settings, model_given: bool, environment: &Environment) -> Result<ModelChoice> {
        let (provider, prefix) = match settings.provider.unwrap_or_else(|| self.detect(settings, environment)) {
            Provider::None => return Ok(ModelChoice::None),
            Provider::Anthropic => (llm::Provider::Anthropic, "ANTHROPIC"),
            Provider::OpenAi => (llm::Provider::OpenAi, "OPENAI"),
        };
        let variable = |name: &str| environment.get(&format!("{prefix}_{name}"));
        let base_url = self.base_url.as_deref().or(variable("BASE_URL"));
        if base_url.is_some_and(|url| !url::Url::parse(url).is_ok_and(|url| matches!(url.scheme(), "http" | "https"))) {
            misuse!("base-url is not a web address; write it in full, like https://gateway.example.com/v1");
        }
        let (api_key, auth_token) = if self.api_key.is_some() || self.auth_token.is_some() {
            (self.api_key.clone(), self.auth_token.clone())
        } else {
            let bedrock =
                environment.get(BEDROCK_TOKEN).filter(|_| base_url.is_some_and(|url| url.contains("bedrock")));
            (variable("API_KEY").map(Into::into), bedrock.or(variable("AUTH_TOKEN")).map(Into::into))
        };
        let headers = self.headers()?;
        let may_be_keyless = base_url.is_some() && (provider == llm::Provider::OpenAi || !headers.is_empty());
        if api_key.is_none() && auth_token.is_none() && !may_be_keyless {
            return Ok(ModelChoice::LacksKey(Misuse(format!(
                "the {} provider has no key; give api-key or set {prefix}_API_KEY, or set provider to none for built-in checks only",
                prefix.to_lowercase(),
            ))));
        }
        let from_variable = variable("MODEL").filter(|_| !model_given);
        Ok(ModelChoice::Ready(Box::new(llm::Config {
            provider,
            model: from_variable.map_or_else(|| settings.model_or_default(provider), Into::into),
            base_url: base_url.map(Into::into),
            api_key,
            auth_token,
            headers,
            effort: settings.effort.map(|effort| format!("{effort:?}").to_lowercase()),
            price: settings.price()?,
            window: settings.context_window.map(Into::into),
        })))
    }

    fn detect(&self, settings: &Settings, environment: &Environment) -> Provider {
        let has = |name| environment.get(name).is_some();
        let names_claude = settings.model.as_deref().is_some_and(|model| model.starts_with("claude"));
        let speaks_openai = self.base_url.as_deref().is_some_and(|url| url.trim_end_matches('/').ends_with("/v1"));
        let by_hint = if names_claude && !speaks_openai { Provider::Anthropic } else { Provider::OpenAi };
        match &self.api_key {
            Some(key) if key.expose_secret().starts_with("sk-ant-") => Provider::Anthropic,
            Some(_) => by_hint,
            None if self.auth_token.is_some() => Provider::Anthropic,
            None if has("OPENAI_API_KEY") || speaks_openai => Provider::OpenAi,
            None if has("ANTHROPIC_API_KEY") || has("ANTHROPIC_AUTH_TOKEN") => Provider::Anthropic,
            None if self.base_url.is_some() || has("OPENAI_BASE_URL") || settings.model.is_some() => by_hint,
            None => Provider::None,
        }
    }

    fn headers(&self) -> Result<Vec<(String, SecretString)>, Misuse> {
        let lines = self.model_headers.iter().flat_map(|text| text.expose_secret().lines());
        lines
            .filter(|line| !line.trim().is_empty())
            .map(|line| line.split_once(':').map(|(name, value)| (name.trim().into(), value.trim().into())))
            .collect::<Option<_>>()
            .ok_or_else(|| Misuse("model-headers has a line with no colon; write one `Name: value` a line".into()))
    }
}
