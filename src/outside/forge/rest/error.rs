//! The ways in which a request fails, in the words of the forge that it went to.

use http::StatusCode;

use crate::domain::profile::Profile;
use crate::outside::forge::api;
use crate::outside::forge::retry::Failure;

pub type Result<T> = std::result::Result<T, Error>;

/// The message never holds the token.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub cause: Cause,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    Unauthorized,
    Forbidden,
    NotFound,
    Rejected,
    Throttled,
    Unavailable,
    Unreadable,
}

impl Cause {
    pub(super) fn of(status: StatusCode) -> Self {
        match status.as_u16() {
            // Only a redirect to another host is not followed, such as one to a sign-in page.
            300..=399 => Self::Unreadable,
            401 => Self::Unauthorized,
            403 => Self::Forbidden,
            404 | 410 => Self::NotFound,
            408 | 500.. => Self::Unavailable,
            _ => Self::Rejected,
        }
    }
}

impl Error {
    /// `detail` names the request, and gives the forge's words.
    pub(super) fn new(cause: Cause, profile: &Profile, has_token: bool, detail: &str) -> Self {
        let Profile { name, token_remedy, posting_right, .. } = profile;
        let message = match cause {
            Cause::Unauthorized | Cause::Forbidden | Cause::NotFound if !has_token => {
                format!("{name} does not show this without a token ({detail}); check the address, and {token_remedy}")
            }
            Cause::Unauthorized => format!("{name} did not accept the token ({detail}); {token_remedy}"),
            Cause::Forbidden => format!("the {name} token lacks a permission ({detail}); grant {posting_right}"),
            Cause::NotFound => format!(
                "not found on {name} ({detail}); check the repository and the number, and that the token may read them"
            ),
            Cause::Rejected => format!("{name} refused the request ({detail}); if the change moved on, run again"),
            Cause::Throttled => {
                format!("{name}'s rate limit lasts longer than a run waits ({detail}); run again later")
            }
            Cause::Unavailable => {
                format!(
                    "{name} is not answering ({detail}); check its address, the proxy and ca-file, or run again later"
                )
            }
            Cause::Unreadable => {
                format!("cannot read {name}'s answer ({detail}); check its address, and that `forge` is right")
            }
        };
        Self { cause, message }
    }
}

impl Failure for Error {
    fn is_fault(&self) -> bool {
        self.cause == Cause::Unavailable
    }

    fn is_rejection(&self) -> bool {
        self.cause == Cause::Rejected
    }
}

impl From<Error> for api::Error {
    fn from(Error { cause, message }: Error) -> Self {
        match cause {
            Cause::Unauthorized | Cause::NotFound => Self::Misuse(message),
            Cause::Forbidden => Self::Forbidden(message),
            _ => Self::Other(message),
        }
    }
}
