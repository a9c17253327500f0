//! Which model the settings, the credentials and the environment add up to.

use std::sync::Arc;

use anyhow::Result;
use secrecy::ExposeSecret;

use super::keyless;
use crate::config::{Access, BEDROCK_TOKEN, Environment, Provider, Settings};
use crate::domain::misuse::{Misuse, misuse};
use crate::outside::llm;

pub enum ModelChoice {
    Ready(Box<llm::Config>),
    /// Nothing asks for a model.
    None,
    /// A provider or model is named, and its key is missing. The error says how to add it.
    LacksKey(Misuse),
}

/// `model_given` is whether the caller named the model, which then wins over the provider's variable.
pub fn choose(
    access: &Access,
    settings: &Settings,
    model_given: bool,
    environment: &Environment,
) -> Result<ModelChoice> {
    let (provider, prefix) = match settings.provider.unwrap_or_else(|| detect(access, settings, environment)) {
        Provider::None => return Ok(ModelChoice::None),
        Provider::Anthropic => (llm::Provider::Anthropic, "ANTHROPIC"),
        Provider::OpenAi => (llm::Provider::OpenAi, "OPENAI"),
    };
    let variable = |name: &str| environment.get(&format!("{prefix}_{name}"));
    let base_url = access.base_url.as_deref().or(variable("BASE_URL"));
    if base_url.is_some_and(|url| !url::Url::parse(url).is_ok_and(|url| matches!(url.scheme(), "http" | "https"))) {
        misuse!("base-url is not a web address; write it in full, like https://gateway.example.com/v1");
    }
    // What the caller gave wins over the provider's variables, and then a key over federation.
    let is_given = access.api_key.is_some() || access.auth_token.is_some() || keyless::named(access) == Some(provider);
    let (api_key, auth_token) = if is_given {
        (access.api_key.clone(), access.auth_token.clone())
    } else {
        let bedrock = environment.get(BEDROCK_TOKEN).filter(|_| base_url.is_some_and(|url| url.contains("bedrock")));
        (variable("API_KEY").map(Into::into), bedrock.or(variable("AUTH_TOKEN")).map(Into::into))
    };
    let headers = access.headers()?;
    let has_key = api_key.is_some() || auth_token.is_some();
    if access.api_key.is_none()
        && access.auth_token.is_none()
        && let Some(problem) = keyless::stray_ids(provider, access)
        && keyless::account(provider, access, environment)?.is_none()
    {
        return Ok(ModelChoice::LacksKey(problem));
    }
    let mut federation = None;
    if !has_key && let Some(account) = keyless::account(provider, access, environment)? {
        federation = keyless::federation(account, access, environment)?.map(Arc::new);
        if federation.is_none() {
            let remedy = "this job has no OIDC token to sign in with; give it `id-token: write`, or give api-key";
            return Ok(ModelChoice::LacksKey(Misuse(remedy.into())));
        }
    }
    let may_be_keyless = base_url.is_some() && (provider == llm::Provider::OpenAi || !headers.is_empty());
    if !has_key && federation.is_none() && !may_be_keyless {
        return Ok(ModelChoice::LacksKey(Misuse(format!(
            "the {} provider has no key; give api-key or set {prefix}_API_KEY, or set provider to none for built-in checks only",
            prefix.to_lowercase(),
        ))));
    }
    let from_variable = variable("MODEL").filter(|_| !model_given);
    Ok(ModelChoice::Ready(Box::new(llm::Config {
        provider,
        model: from_variable.map_or_else(|| name(settings, provider), Into::into),
        base_url: base_url.map(Into::into),
        api_key,
        auth_token,
        federation,
        headers,
        effort: settings.effort,
        price: price(settings)?,
        window: settings.context_window.map(Into::into),
    })))
}

fn detect(access: &Access, settings: &Settings, environment: &Environment) -> Provider {
    let has = |name| environment.get(name).is_some();
    let names_claude = settings.model.as_deref().is_some_and(|model| model.starts_with("claude"));
    let speaks_openai = access.base_url.as_deref().is_some_and(|url| url.trim_end_matches('/').ends_with("/v1"));
    let by_hint = if names_claude && !speaks_openai { Provider::Anthropic } else { Provider::OpenAi };
    match &access.api_key {
        Some(key) if key.expose_secret().starts_with("sk-ant-") => Provider::Anthropic,
        Some(_) => by_hint,
        None if access.auth_token.is_some() || access.federation_rule_id.is_some() => Provider::Anthropic,
        None if access.identity_provider_id.is_some() => Provider::OpenAi,
        None if has("OPENAI_API_KEY") || speaks_openai => Provider::OpenAi,
        None if has("ANTHROPIC_API_KEY") || has("ANTHROPIC_AUTH_TOKEN") => Provider::Anthropic,
        None if has("ANTHROPIC_FEDERATION_RULE_ID") => Provider::Anthropic,
        None if has("OPENAI_IDENTITY_PROVIDER_ID") => Provider::OpenAi,
        None if access.organization_id.is_some() || access.workspace_id.is_some() => Provider::Anthropic,
        None if access.service_account_id.is_some() => by_hint,
        None if access.base_url.is_some() || has("OPENAI_BASE_URL") || settings.model.is_some() => by_hint,
        None => Provider::None,
    }
}

pub fn name(settings: &Settings, provider: llm::Provider) -> String {
    settings.model.as_deref().unwrap_or(provider.default_model()).into()
}

pub fn price(settings: &Settings) -> Result<Option<llm::Price>> {
    match (settings.input_price, settings.output_price, settings.cached_price) {
        (None, None, None) => Ok(None),
        (Some(input), Some(output), cached) => {
            Ok(Some(llm::Price { input: input.0, output: output.0, cached: cached.unwrap_or(input).0 }))
        }
        _ => misuse!("a price needs both input-price and output-price; set the one that is missing"),
    }
}
