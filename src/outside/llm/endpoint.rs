//! Where requests go, the credential that they carry, and keeping it out of messages.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use percent_encoding::{CONTROLS, utf8_percent_encode};
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use secrecy::{ExposeSecret, SecretString};
use url::Url;

use super::config::{Config, Provider};
use super::dialect::Protocol;
use super::error::Error;
use super::federation::Federation;
use super::model::is_azure;
use crate::domain::text::{one_line, shorten};
use crate::outside::redact::redact;

/// The version that gateways and compatible hosts know too.
const ANTHROPIC_VERSION: &str = "2023-06-01";
const CREDENTIAL_HEADERS: [&str; 3] = ["authorization", "x-api-key", "api-key"];
const MAX_MESSAGE_CHARS: usize = 400;
/// A shorter part of a value, such as `Bearer`, is no secret by itself.
const MIN_SECRET_PART: usize = 8;

pub struct Endpoint {
    base: Url,
    headers: HeaderMap,
    secrets: Vec<SecretString>,
    federation: Option<Arc<Federation>>,
}

impl Endpoint {
    pub fn new(config: &Config) -> Result<Self> {
        let base = base_url(config)?;
        let mut headers = HeaderMap::new();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        if config.provider == Provider::Anthropic {
            headers.insert("anthropic-version", HeaderValue::from_static(ANTHROPIC_VERSION));
        }
        for (name, value) in &config.headers {
            // A malformed name may be a misplaced secret, so it is not repeated.
            let name = HeaderName::try_from(name.trim())
                .context("model-headers holds an invalid header name; write `Name: value`, one to a line")?;
            let value = sensitive(value.expose_secret())
                .with_context(|| format!("the value of `{name}` in model-headers must be one line of text"))?;
            headers.insert(name, value);
        }
        let has_credential = CREDENTIAL_HEADERS.iter().any(|name| headers.contains_key(*name));
        let federation = config.federation.clone().filter(|_| !has_credential);
        if !has_credential && federation.is_none() {
            headers.extend(credential(config, &base)?);
        }
        Ok(Self { secrets: secrets(config, &base), base, headers, federation })
    }

    pub fn url(&self, protocol: Protocol) -> Url {
        self.below(protocol.path())
    }

    fn below(&self, path: &str) -> Url {
        let mut url = self.base.clone();
        url.set_path(&format!("{}/{path}", self.base.path().trim_end_matches('/')));
        url
    }

    /// Whether a short-lived token stands in for a key.
    pub fn is_keyless(&self) -> bool {
        self.federation.is_some()
    }

    /// The headers of a short-lived token that is good now. Empty where a key is used.
    pub async fn sign_in(&self, http: &reqwest::Client) -> Result<HeaderMap, Error> {
        let Some(federation) = &self.federation else { return Ok(HeaderMap::new()) };
        let signed_in = federation.headers(http, &self.below("v1/oauth/token"), &self.headers).await;
        signed_in.map_err(|failure| failure.explain(|text| self.redact(text)))
    }

    /// Gives up the token in these headers, which the host has refused. False if there is none to replace.
    pub async fn sign_out(&self, signed: &HeaderMap) -> bool {
        let Some(federation) = &self.federation else { return false };
        federation.forget(signed).await;
        true
    }

    pub fn headers(&self, task: &str) -> HeaderMap {
        let mut headers = self.headers.clone();
        // A repository names its own agents, so a task's id may hold anything.
        let task = utf8_percent_encode(task, CONTROLS).to_string();
        headers.extend(HeaderValue::try_from(task).ok().map(|task| (HeaderName::from_static("x-reviewer-task"), task)));
        headers
    }

    /// A host's words, made fit to show: one short line without any credential or header value.
    pub fn redact(&self, message: &str) -> String {
        let tokens = self.federation.iter().flat_map(|federation| federation.secrets());
        let secrets: Vec<_> = self.secrets.iter().cloned().chain(tokens).collect();
        shorten(&one_line(&redact(message, &secrets)), MAX_MESSAGE_CHARS).into_owned()
    }
}

fn base_url(config: &Config) -> Result<Url> {
    const REMEDY: &str = "base-url is not an HTTP address; give one such as https://models.example.com/v1";
    let default = match config.provider {
        Provider::Anthropic => "https://api.anthropic.com",
        Provider::OpenAi => "https://api.openai.com/v1",
    };
    let url = Url::parse(config.base_url.as_deref().unwrap_or(default)).context(REMEDY)?;
    ensure!(matches!(url.scheme(), "http" | "https"), REMEDY);
    ensure!(
        url.username().is_empty() && url.password().is_none(),
        "base-url must not hold a user name or password; give the credential as api-key or in model-headers"
    );
    Ok(url)
}

fn credential(config: &Config, base: &Url) -> Result<Option<(HeaderName, HeaderValue)>> {
    let host = base.host_str().unwrap_or_default();
    let on_azure = is_azure(host);
    let bearer = |secret: &str| (AUTHORIZATION, format!("Bearer {secret}"));
    let named = |name, secret: &str| (HeaderName::from_static(name), secret.to_owned());
    let (name, value) = match (config.provider, exposed(&config.api_key), exposed(&config.auth_token)) {
        (Provider::Anthropic, _, Some(token)) | (Provider::OpenAi, None, Some(token)) => bearer(token),
        (Provider::Anthropic, Some(key), _) if on_azure || host == "api.anthropic.com" => named("x-api-key", key),
        (Provider::OpenAi, Some(key), _) if on_azure => named("api-key", key),
        (_, Some(key), _) => bearer(key),
        (Provider::OpenAi, ..) if config.base_url.is_some() => return Ok(None),
        (Provider::Anthropic, ..) if config.base_url.is_some() && !config.headers.is_empty() => return Ok(None),
        (Provider::OpenAi, ..) => bail!("provider openai has no key; set api-key or OPENAI_API_KEY"),
        (Provider::Anthropic, ..) => bail!("provider anthropic has no key; set api-key or ANTHROPIC_API_KEY"),
    };
    let value =
        sensitive(&value).context("the model's key holds a line break or a control character; copy it again")?;
    Ok(Some((name, value)))
}

fn exposed(secret: &Option<SecretString>) -> Option<&str> {
    secret.as_ref().map(|secret| secret.expose_secret().trim()).filter(|secret| !secret.is_empty())
}

fn sensitive(text: &str) -> Result<HeaderValue> {
    let mut value = HeaderValue::try_from(text.trim())?;
    value.set_sensitive(true);
    Ok(value)
}

/// The credentials and header values, and the parts of them and of the address that a host may echo alone.
fn secrets(config: &Config, base: &Url) -> Vec<SecretString> {
    let header_values = config.headers.iter().map(|(_, value)| value.expose_secret().trim());
    let credentials = [exposed(&config.api_key), exposed(&config.auth_token)].into_iter().flatten();
    let whole: Vec<&str> = credentials.chain(header_values).collect();
    let words = whole.iter().flat_map(|value| value.split_whitespace());
    let parts = words.chain(base.query().unwrap_or_default().split(['&', '=']));
    let long_parts = parts.filter(|part| part.len() >= MIN_SECRET_PART);
    whole.iter().copied().chain(long_parts).map(SecretString::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::outside::llm::tests::config;

    fn credentials(config: &Config) -> Vec<String> {
        let headers = Endpoint::new(config).unwrap().headers("task");
        let shown = |name| headers.get(name).map(|value| format!("{name}: {}", value.to_str().unwrap()));
        CREDENTIAL_HEADERS.into_iter().filter_map(shown).collect()
    }

    #[test]
    fn each_host_gets_one_credential_in_its_own_header() {
        for (provider, url, expected) in [
            (Provider::Anthropic, "https://api.anthropic.com", "x-api-key: k"),
            (Provider::Anthropic, "https://r.services.ai.azure.com/anthropic/", "x-api-key: k"),
            (Provider::Anthropic, "https://bedrock-mantle.eu-west-1.api.aws/anthropic", "authorization: Bearer k"),
            (Provider::OpenAi, "https://r.openai.azure.com/openai/v1/", "api-key: k"),
            (Provider::OpenAi, "https://openrouter.ai/api/v1", "authorization: Bearer k"),
        ] {
            assert_eq!(credentials(&Config { api_key: Some("k\n".into()), ..config(provider, "m", url) }), [expected]);
        }
        let both = Config { auth_token: Some("t".into()), ..config(Provider::Anthropic, "m", "https://gateway.test") };
        assert_eq!(credentials(&both), ["authorization: Bearer t"]);
        assert_eq!(credentials(&Config { headers: vec![("X-Api-Key".into(), "h".into())], ..both }), ["x-api-key: h"]);
    }

    #[test]
    fn only_a_compatible_host_needs_no_key() {
        let local = Config { api_key: None, ..config(Provider::OpenAi, "m", "http://localhost:11434/v1") };
        assert!(credentials(&local).is_empty());
        assert!(Endpoint::new(&Config { base_url: None, ..local }).is_err());
    }

    #[test]
    fn the_path_goes_before_the_query() {
        let endpoint = Endpoint::new(&config(Provider::OpenAi, "m", "https://h.test/v1/?api-version=1")).unwrap();
        assert_eq!(endpoint.url(Protocol::Chat).as_str(), "https://h.test/v1/chat/completions?api-version=1");
    }

    #[test]
    fn bad_settings_are_refused_without_being_repeated() {
        let at = |url| config(Provider::OpenAi, "m", url);
        for config in [
            at("localhost:1/hunter2"),
            at("https://me:hunter2@h.test"),
            Config { api_key: Some("hunter2\nmore".into()), ..at("https://h.test") },
            Config { headers: vec![("Bearer hunter2".into(), "".into())], ..at("https://h.test") },
        ] {
            assert!(!format!("{:?}", Endpoint::new(&config).err().unwrap()).contains("hunter2"));
        }
    }
}
