//! Why an attempt failed, sorted by what the caller can do about it.

use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822;
use reqwest::header::HeaderMap;
use serde_json::Value;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    /// Worth another attempt.
    #[error("{message}")]
    Transient { message: String, retry_after: Option<Duration> },
    #[error("the model's quota is used up ({0}); add credit or raise the account's limit")]
    Quota(String),
    #[error("{0}")]
    Misconfigured(String),
    #[error("the prompt is too long for the model")]
    TooLong,
    #[error("the model refused to answer")]
    Refused,
    #[error("the model's answer was cut off at its output limit")]
    Truncated,
    /// The request or the response was malformed, and would be again.
    #[error("{0}")]
    Invalid(String),
}

impl Error {
    pub(super) fn transient(message: impl Into<String>) -> Self {
        Self::Transient { message: message.into(), retry_after: None }
    }
}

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
const REFUSED: &[&str] = &["content_filter", "content_policy", "cyber_policy", "invalid_prompt"];
const BAD_KEY: &[&str] =
    &["authentication_error", "invalid_api_key", "api_key_invalid", "valid api key", "key not valid"];

/// An error as a host reported it. It may echo a credential, so it has no `Debug`.
pub(super) struct Fault {
    pub status: u16,
    /// The message and every code, in lower case.
    pub clues: String,
    pub message: String,
    retry_after: Option<Duration>,
    should_retry: Option<bool>,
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
        let header = |name| headers.get(name).and_then(|value| value.to_str().ok());
        let milliseconds = header("retry-after-ms").and_then(seconds).map(|wait| wait / 1000);
        let retry_after = header("retry-after").and_then(|value| seconds(value).or_else(|| until(value)));
        let should_retry = header("x-should-retry").and_then(|value| value.parse().ok());
        Self { status, retry_after: milliseconds.or(retry_after), should_retry, ..fault }
    }

    /// An error that arrived under status 200, and is given the status that it stands for.
    pub fn from_json(error: &Value) -> Self {
        let clues = error.to_string().to_lowercase();
        let code = error["code"].as_u64().and_then(|code| u16::try_from(code).ok());
        let implied = if clues.contains("invalid_request") { 400 } else { 500 };
        let message = [&error["message"], &error["error"], error].into_iter().find_map(Value::as_str);
        Self {
            status: code.filter(|code| (400..600).contains(code)).unwrap_or(implied),
            message: message.map_or_else(|| error.to_string(), str::to_owned),
            clues,
            retry_after: None,
            should_retry: None,
        }
    }

    pub fn mentions(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.clues.contains(phrase))
    }

    pub fn is_too_long(&self) -> bool {
        self.status == 413 || self.mentions(TOO_LONG)
    }

    /// Whether the same request in another form might be accepted.
    pub fn is_negotiable(&self) -> bool {
        matches!(self.status, 400 | 404 | 405 | 422 | 500 | 501)
            && ![QUOTA, REFUSED, BAD_KEY].iter().any(|phrases| self.mentions(phrases))
    }

    /// `shown` is the message without credentials.
    pub fn classify(&self, shown: &str) -> Error {
        let said = format!("the model host answered {}: {shown}", self.status);
        let remedy = |remedy| Error::Misconfigured(format!("{}; {remedy}", said.trim_end_matches(['.', ':', ' '])));
        let retryable = matches!(self.status, 408 | 409 | 425 | 429 | 500 | 502..);
        match self.status {
            _ if self.status == 402 || self.mentions(QUOTA) => Error::Quota(said),
            _ if self.is_too_long() => Error::TooLong,
            _ if self.mentions(REFUSED) => Error::Refused,
            _ if self.status == 401 || self.mentions(BAD_KEY) => remedy("check api-key, and that it is for this host"),
            300..400 => remedy("redirects to another host are not followed, so set base-url to the final address"),
            403 => remedy("check that api-key may use this model"),
            404 | 405 => remedy("check model and base-url, which ends in the version (/v1) only for openai"),
            407 => remedy("check the credentials in the proxy variables"),
            _ if self.should_retry.unwrap_or(retryable) => {
                Error::Transient { message: said, retry_after: self.retry_after }
            }
            _ => Error::Invalid(said),
        }
    }
}

fn seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.trim().parse().ok()?).ok()
}

fn until(date: &str) -> Option<Duration> {
    let time = rfc2822::DateTimeParser::new().parse_timestamp(date).ok()?;
    Some(Timestamp::now().duration_until(time).try_into().unwrap_or_default())
}
