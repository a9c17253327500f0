//! Whether a run is to sign in to the model's provider with GitHub's OIDC token, and as whom.

use anyhow::Result;
use url::Url;

use crate::config::{Access, Environment, IDENTITY_REQUEST_TOKEN};
use crate::domain::misuse::{Misuse, misuse};
use crate::outside::llm::{Account, Federation, Provider};

/// The provider whose federation the caller named.
pub fn named(access: &Access) -> Option<Provider> {
    let anthropic = access.federation_rule_id.as_ref().map(|_| Provider::Anthropic);
    anthropic.or(access.identity_provider_id.as_ref().map(|_| Provider::OpenAi))
}

/// What is wrong if the caller gave ids that do not sign in to this provider.
pub fn stray_ids(provider: Provider, access: &Access) -> Option<Misuse> {
    let ids = [
        ("federation-rule-id", &access.federation_rule_id),
        ("identity-provider-id", &access.identity_provider_id),
        ("organization-id", &access.organization_id),
        ("workspace-id", &access.workspace_id),
        ("service-account-id", &access.service_account_id),
    ];
    let (given, _) = ids.into_iter().find(|(_, id)| id.is_some())?;
    let (name, needed) = match provider {
        Provider::Anthropic => ("anthropic", "federation-rule-id"),
        Provider::OpenAi => ("openai", "identity-provider-id"),
    };
    Some(Misuse(format!(
        "{given} is given, but signing in to {name} needs {needed}; copy it from the provider's console, or correct provider"
    )))
}

/// None if nothing asks for federation with this provider. Each id may also come from the provider's own variable.
pub fn account(provider: Provider, access: &Access, environment: &Environment) -> Result<Option<Account>> {
    let id = |given: &Option<String>, variable| given.clone().or(environment.get(variable).map(Into::into));
    let lacking =
        |named, needed| Misuse(format!("{named} needs {needed} beside it; copy it from the provider's console"));
    Ok(Some(match provider {
        Provider::Anthropic => {
            let Some(rule) = id(&access.federation_rule_id, "ANTHROPIC_FEDERATION_RULE_ID") else { return Ok(None) };
            Account::Anthropic {
                rule,
                organization: id(&access.organization_id, "ANTHROPIC_ORGANIZATION_ID")
                    .ok_or_else(|| lacking("federation-rule-id", "organization-id"))?,
                service_account: id(&access.service_account_id, "ANTHROPIC_SERVICE_ACCOUNT_ID"),
                workspace: id(&access.workspace_id, "ANTHROPIC_WORKSPACE_ID"),
            }
        }
        Provider::OpenAi => {
            let Some(identity_provider) = id(&access.identity_provider_id, "OPENAI_IDENTITY_PROVIDER_ID") else {
                return Ok(None);
            };
            let service_account = id(&access.service_account_id, "OPENAI_SERVICE_ACCOUNT_ID")
                .ok_or_else(|| lacking("identity-provider-id", "service-account-id"))?;
            Account::OpenAi { identity_provider, service_account }
        }
    }))
}

/// None if the runner offers this job no OIDC token.
pub fn federation(account: Account, access: &Access, environment: &Environment) -> Result<Option<Federation>> {
    const ISSUER: &str = "ACTIONS_ID_TOKEN_REQUEST_URL";
    let token_url = access.token_url.as_deref().map(|url| web_address("token-url", url)).transpose()?;
    let Some((issuer, request_token)) = environment.get(ISSUER).zip(environment.get(IDENTITY_REQUEST_TOKEN)) else {
        return Ok(None);
    };
    let (issuer, audience) = (web_address(ISSUER, issuer)?, access.oidc_audience.as_deref());
    Ok(Some(Federation::new(account, issuer, request_token.into(), audience, token_url)))
}

fn web_address(name: &str, text: &str) -> Result<Url> {
    match Url::parse(text) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        _ => misuse!("{name} is not a web address; write it in full, from https://"),
    }
}
