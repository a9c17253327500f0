//! Why an attempt failed, sorted by what the caller can do about it.

use std::time::Duration;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    /// Worth a few more attempts.
    #[error("{message}")]
    Transient { message: String, retry_after: Option<Duration> },
    /// Nothing is wrong with the request. The host wants it later, and any other too.
    #[error("{}", .0.message)]
    Throttled(Throttle),
    #[error("the model's quota is used up ({0}); add credit or raise the account's limit")]
    Quota(String),
    #[error("{0}")]
    Misconfigured(String),
    #[error("the prompt is too long for the model")]
    TooLong,
    /// With the tokens that the account may use in a minute.
    #[error("the prompt is above the account's limit of {0} tokens a minute")]
    AboveAccountLimit(u64),
    #[error("the model refused to answer")]
    Refused,
    #[error(
        "the request is against the host's policy ({0}); `exclude` the file that it objects to, or set fallback-model"
    )]
    Blocked(String),
    #[error("the model's answer was cut off at its output limit")]
    Truncated,
    /// Cut off before any of the answer was written.
    #[error("the model spent its whole output limit on reasoning")]
    OnlyReasoned,
    /// The request or the response was malformed, and would be again.
    #[error("{0}")]
    Invalid(String),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Throttle {
    /// Completes "The model host ".
    pub cause: &'static str,
    /// How long, if the host said.
    pub wait: Option<Duration>,
    pub message: String,
}

impl Throttle {
    pub(super) const OVERLOADED: &str = "is overloaded";

    /// Whether the trouble is the host's, and not a limit of the account's.
    pub fn is_overload(&self) -> bool {
        self.cause == Self::OVERLOADED
    }
}

impl Error {
    pub(super) fn transient(message: impl Into<String>) -> Self {
        Self::Transient { message: message.into(), retry_after: None }
    }
}
