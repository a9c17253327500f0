//! Signing in with no stored key: GitHub's OIDC token is exchanged for a short-lived one of the provider's.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue};
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};
use url::Url;

use super::body::Body;
use super::error::Error;

const PATIENCE: Duration = Duration::from_secs(30);
/// The shortest life that either provider gives, assumed if it names none.
const USUAL_SECONDS: f64 = 300.0;
const LONGEST_SECONDS: f64 = 86_400.0;
const OPENAI_EXCHANGE: &str = "https://auth.openai.com/oauth/token";
const ANTHROPIC_BETA: &str = "oauth-2025-04-20";
const ANTHROPIC_EXCHANGE_BETA: &str = "oauth-2025-04-20,oidc-federation-2026-04-01";

/// Whom the workflow acts as.
#[derive(Debug)]
pub enum Account {
    Anthropic { rule: String, organization: String, service_account: Option<String>, workspace: Option<String> },
    OpenAi { identity_provider: String, service_account: String },
}

#[derive(Debug)]
pub struct Federation {
    account: Account,
    /// Where the runner hands out OIDC tokens, with the audience.
    issuer: Url,
    request_token: SecretString,
    token_url: Option<Url>,
    /// Held during an exchange, so that there is one at a time.
    token: tokio::sync::Mutex<Option<Token>>,
    /// Every token so far. A host may echo any of them.
    secrets: Mutex<Vec<SecretString>>,
}

#[derive(Debug)]
struct Token {
    bearer: HeaderValue,
    renew_at: Instant,
    expires_at: Instant,
}

/// Why there is no token. It may echo one, so it has no `Debug`.
pub(super) struct Denial {
    step: Step,
    /// None if no usable answer came.
    status: Option<u16>,
    words: String,
    /// What the provider's rule must match.
    claims: Option<String>,
}

#[derive(Clone, Copy)]
enum Step {
    Identity,
    Exchange,
}

impl Federation {
    pub fn new(
        account: Account,
        mut issuer: Url,
        request_token: SecretString,
        audience: Option<&str>,
        token_url: Option<Url>,
    ) -> Self {
        let usual = match account {
            Account::Anthropic { .. } => "https://api.anthropic.com",
            Account::OpenAi { .. } => "https://api.openai.com/v1",
        };
        issuer.query_pairs_mut().append_pair("audience", audience.unwrap_or(usual));
        let secrets = Mutex::new(vec![request_token.clone()]);
        Self { account, issuer, request_token, token_url, token: Default::default(), secrets }
    }

    /// What a request needs beside `usual`, the model host's other headers. Anthropic's exchange is at `on_host`.
    pub(super) async fn headers(
        &self,
        http: &reqwest::Client,
        on_host: &Url,
        usual: &HeaderMap,
    ) -> Result<HeaderMap, Denial> {
        let mut token = self.token.lock().await;
        let bearer = match &*token {
            Some(fresh) if Instant::now() < fresh.renew_at => fresh.bearer.clone(),
            old => match (self.exchange(http, on_host, usual).await, old) {
                (Ok(new), _) => token.insert(new).bearer.clone(),
                // The next request tries again.
                (Err(_), Some(old)) if Instant::now() < old.expires_at => old.bearer.clone(),
                (Err(denial), _) => return Err(denial),
            },
        };
        let mut headers = HeaderMap::from_iter([(AUTHORIZATION, bearer)]);
        if let Account::Anthropic { .. } = self.account {
            usual.get_all("anthropic-beta").iter().for_each(|own| _ = headers.append("anthropic-beta", own.clone()));
            headers.append("anthropic-beta", HeaderValue::from_static(ANTHROPIC_BETA));
        }
        Ok(headers)
    }

    /// Another request may have replaced the refused token already, and that one stays.
    pub(super) async fn forget(&self, refused: &HeaderMap) {
        self.token.lock().await.take_if(|token| refused.get(AUTHORIZATION) == Some(&token.bearer));
    }

    pub(super) fn secrets(&self) -> Vec<SecretString> {
        self.secrets.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// An OIDC token is accepted once, so each exchange begins with a new one.
    async fn exchange(&self, http: &reqwest::Client, on_host: &Url, usual: &HeaderMap) -> Result<Token, Denial> {
        let asked = http.get(self.issuer.clone()).bearer_auth(self.request_token.expose_secret());
        let (identity, _) = self.fetch(Step::Identity, asked, "value").await?;
        let request = match &self.account {
            Account::Anthropic { .. } => {
                let request = match &self.token_url {
                    Some(url) => http.post(url.clone()),
                    // A gateway needs its headers here too.
                    None => http.post(on_host.clone()).headers(usual.clone()),
                };
                request.header("anthropic-beta", ANTHROPIC_EXCHANGE_BETA)
            }
            Account::OpenAi { .. } => http.post(self.token_url.as_ref().map_or(OPENAI_EXCHANGE, Url::as_str)),
        };
        let began = Instant::now();
        let exchanged = self.fetch(Step::Exchange, request.json(&self.account.grant(&identity)), "access_token").await;
        let (token, answer) = exchanged.map_err(|denial| Denial { claims: claims(&identity), ..denial })?;
        let mut bearer = HeaderValue::try_from(format!("Bearer {token}")).map_err(|_| Denial {
            step: Step::Exchange,
            status: None,
            words: "the token is malformed".into(),
            claims: None,
        })?;
        bearer.set_sensitive(true);
        let seconds = answer["expires_in"].as_f64().unwrap_or(USUAL_SECONDS);
        let life = Duration::from_secs_f64(seconds.clamp(0.0, LONGEST_SECONDS));
        Ok(Token { bearer, renew_at: began + life * 2 / 3, expires_at: began + life })
    }

    /// The token in the answer's `field`, and the whole answer.
    async fn fetch(
        &self,
        step: Step,
        request: reqwest::RequestBuilder,
        field: &str,
    ) -> Result<(String, Value), Denial> {
        let unanswered = |words| Denial { step, status: None, words, claims: None };
        let sent = request.timeout(PATIENCE).send().await;
        let response = sent.map_err(|error| unanswered(format!("{:#}", anyhow::Error::new(error.without_url()))))?;
        let status = response.status();
        let text = Body::new(response, PATIENCE).text().await.map_err(|_| unanswered("the answer broke off".into()))?;
        if !status.is_success() {
            return Err(Denial { step, status: Some(status.as_u16()), words: text, claims: None });
        }
        let answer: Value = serde_json::from_str(&text).unwrap_or_default();
        // The answer is not quoted, since it may hold a token under another name.
        let token = answer[field].as_str().filter(|token| !token.is_empty());
        let lacking =
            || Denial { step, status: Some(status.as_u16()), words: format!("it holds no `{field}`"), claims: None };
        let token = token.ok_or_else(lacking)?.to_owned();
        self.secrets.lock().unwrap_or_else(PoisonError::into_inner).push(token.as_str().into());
        Ok((token, answer))
    }
}

impl Account {
    fn grant(&self, identity: &str) -> Value {
        let fields = match self {
            Self::Anthropic { rule, organization, service_account, workspace } => json!({
                "grant_type": "urn:ietf:params:oauth:grant-type:jwt-bearer",
                "assertion": identity,
                "federation_rule_id": rule,
                "organization_id": organization,
                "service_account_id": service_account,
                "workspace_id": workspace,
            }),
            Self::OpenAi { identity_provider, service_account } => json!({
                "grant_type": "urn:ietf:params:oauth:grant-type:token-exchange",
                "subject_token": identity,
                "subject_token_type": "urn:ietf:params:oauth:token-type:jwt",
                "identity_provider_id": identity_provider,
                "service_account_id": service_account,
            }),
        };
        let given = fields.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
        given.map(|(name, value)| (name, value.clone())).collect()
    }
}

impl Denial {
    pub fn explain(self, redact: impl Fn(&str) -> String) -> Error {
        let (who, remedy) = match self.step {
            Step::Identity => ("GitHub's OIDC service", "give the job `id-token: write`"),
            Step::Exchange => (
                "the provider's token exchange",
                "check the ids and oidc-audience, and that the provider trusts this repository, event and branch",
            ),
        };
        let words = redact(&self.words);
        match self.status {
            None => Error::transient(format!("{who} gave no token ({words}); check the proxy and ca-file")),
            Some(status @ (408 | 429 | 500..)) => Error::transient(format!("{who} answered {status}: {words}")),
            Some(status) => {
                let claims = self.claims.map(|claims| format!(" ({})", redact(&claims))).unwrap_or_default();
                Error::Misconfigured(format!("{who} answered {status}: {words}; {remedy}{claims}"))
            }
        }
    }
}

/// The subject and the audience of an OIDC token, in words. Neither is a secret.
fn claims(identity: &str) -> Option<String> {
    let payload = BASE64_URL_SAFE_NO_PAD.decode(identity.split('.').nth(1)?).ok()?;
    let claims: Value = serde_json::from_slice(&payload).ok()?;
    Some(format!("its rule must match the subject {} and the audience {}", claims.get("sub")?, claims.get("aud")?))
}
