//! An error as a host words it, and what it means.

use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;
use reqwest::header::HeaderMap;
use serde_json::Value;

use super::endpoint::Endpoint;
use super::error::{Error, Throttle};
use super::wait;

const QUOTA: &[&str] = &[
    "insufficient_quota",
    "billing_error",
    "credit_balance",
    "credit balance",
    "spend_limit",
    "usage_limit_exceeded",
    "api usage limits",
];
const TOO_LONG: &[&str] = &[
    "context_length",
    "context length",
    "context size",
    "context window",
    "context limit",
    "exceed_context",
    "prompt is too long",
    "input is too long",
    "input token count",
    "request_too_large",
    "request too large",
];
const POLICY: &[&str] = &[
    "content_filter",
    "_policy\"",
    "policy_violation",
    "policyviolation",
    "invalid_prompt",
    "data_residency_mismatch",
    "requires moderation",
];
const BAD_KEY: &[&str] =
    &["authentication_error", "invalid_api_key", "api_key_invalid", "valid api key", "key not valid"];
const RATE_LIMIT: &[&str] =
    &["rate_limit", "ratelimit", "rate limit", "slow_down", "too_many_requests", "resource_exhausted", "throttling"];
/// OpenRouter holds credit for the requests under way, and frees it as they end.
const CREDIT_HELD: &[&str] = &["in_flight_budget"];
/// A failing server that names less than this is only saying "try again", which must not go on for ever.
const LEAST_REAL_WAIT: Duration = Duration::from_secs(1);

/// It may echo a credential, so it has no `Debug`.
pub(super) struct Fault {
    pub status: u16,
    /// The message and every code, in lower case.
    pub clues: String,
    pub message: String,
    wait: Option<Duration>,
    should_retry: Option<bool>,
}

/// A request that is larger than all that the account may use in a minute, so that waiting cannot help. In tokens.
#[derive(Debug, Clone, Copy)]
pub(super) struct Oversize {
    pub limit: u64,
    pub requested: u64,
}

impl Fault {
    pub fn from_response(status: u16, headers: &HeaderMap, body: &str) -> Self {
        let fault = match serde_json::from_str::<Value>(body) {
            Ok(json) => {
                // Gemini wraps its error in an array.
                let envelope = json.get(0).unwrap_or(&json);
                Self::from_json(envelope.get("error").filter(|error| error.is_object()).unwrap_or(envelope))
            }
            Err(_) => Self::from_json(&body.into()),
        };
        let should_retry = headers.get("x-should-retry").and_then(|value| value.to_str().ok()?.parse().ok());
        // Every response says when the limits refill, which matters only once one is reached.
        let refill = wait::until_refilled(headers).filter(|_| status == 429);
        Self { status, wait: wait::in_headers(headers).or(fault.wait).or(refill), should_retry, ..fault }
    }

    /// An error that arrived under status 200, and is given the status that it stands for.
    pub fn from_json(error: &Value) -> Self {
        let clues = error.to_string().to_lowercase();
        let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| clues.contains(phrase));
        let code = error["code"].to_string().trim_matches('"').parse().ok();
        let status = match code {
            Some(code @ 400..600) => code,
            _ if mentions(RATE_LIMIT) => 429,
            _ if mentions(&["overloaded"]) => 529,
            _ if [&["invalid_request"], POLICY, QUOTA, BAD_KEY].into_iter().any(mentions) => 400,
            _ => 500,
        };
        let message = [&error["message"], &error["error"], error].into_iter().find_map(Value::as_str);
        Self {
            status,
            message: message.map_or_else(|| error.to_string(), str::to_owned),
            wait: wait::in_body(&clues),
            should_retry: None,
            clues,
        }
    }

    pub fn mentions(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.clues.contains(phrase))
    }

    pub fn is_too_long(&self) -> bool {
        self.status == 413 || self.mentions(TOO_LONG) || self.oversize().is_some()
    }

    pub fn is_policy_block(&self) -> bool {
        self.status != 429 && self.mentions(POLICY)
    }

    pub fn oversize(&self) -> Option<Oversize> {
        static FIGURES: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"\blimit:? ([0-9,]+).{0,40}?\brequested:? ~?([0-9,]+)").expect("the pattern is valid")
        });
        let (_, figures) = FIGURES.captures(&self.clues)?.extract();
        let [limit, requested] = figures.map(|figure| figure.replace(',', "").parse().ok());
        Some(Oversize { limit: limit?, requested: requested? })
            .filter(|size| size.requested > size.limit && self.mentions(&["token"]))
    }

    /// Whether the host turned the request away, rather than failing while it may have worked on it.
    pub fn is_refusal(&self) -> bool {
        matches!(self.status, ..500 | 503 | 529) || self.is_too_long()
    }

    /// Whether the same request in another form might be accepted.
    pub fn is_negotiable(&self) -> bool {
        matches!(self.status, 400 | 404 | 405 | 422 | 500 | 501)
            && ![QUOTA, POLICY, BAD_KEY].iter().any(|phrases| self.mentions(phrases))
    }

    pub fn classify(&self, endpoint: &Endpoint, is_billed: bool) -> Error {
        let said = format!("the model host answered {}: {}", self.status, endpoint.redact(&self.message));
        let is_overloaded = self.status == 529 || self.mentions(&["overloaded"]);
        let remedy = |remedy| Error::Misconfigured(format!("{}; {remedy}", said.trim_end_matches(['.', ':', ' '])));
        let throttled = |cause| Error::Throttled(Throttle { cause, wait: self.wait, message: said.clone() });
        let retryable = self.should_retry.unwrap_or(matches!(self.status, 408 | 409 | 425 | 429 | 500 | 502..));
        match self.status {
            _ if self.mentions(CREDIT_HELD) => throttled("holds the account's credit for other requests"),
            _ if self.status == 402 || self.mentions(QUOTA) => Error::Quota(said),
            _ if self.is_too_long() => {
                self.oversize().map_or(Error::TooLong, |size| Error::AboveAccountLimit(size.limit))
            }
            _ if self.is_policy_block() => Error::Blocked(said),
            401 | 403 if endpoint.is_keyless() => remedy(
                "the token exchange worked, so check that the service account and its workspace may use this model",
            ),
            _ if self.status == 401 || self.mentions(BAD_KEY) => remedy("check api-key, and that it is for this host"),
            300..=399 => remedy("redirects to another host are not followed, so set base-url to the final address"),
            403 => remedy("check that api-key may use this model"),
            404 | 405 => remedy("check model and base-url, which ends in the version (/v1) only for openai"),
            407 => remedy("check the credentials in the proxy variables"),
            _ if !retryable => Error::Invalid(said),
            429 => throttled("has reached its rate limit"),
            _ if self.wait >= Some(LEAST_REAL_WAIT) => throttled(Throttle::OVERLOADED),
            _ if is_overloaded && self.wait.is_none() && !is_billed => throttled(Throttle::OVERLOADED),
            _ => Error::Transient { message: said, retry_after: self.wait },
        }
    }
}
