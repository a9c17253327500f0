//! The ways in which a request to GitHub fails.

use crate::outside::forge::api;
use crate::outside::forge::retry::Failure;

/// The text in a variant names the request and gives GitHub's words. It never holds the token.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Setup(String),
    #[error("GitHub did not accept the token ({0}); give a valid one as github-token or GITHUB_TOKEN")]
    Unauthorized(String),
    /// The token may not do this. Throttling is never reported so.
    #[error(
        "the GitHub token lacks a permission ({0}); posting needs `pull-requests: write`, and resolving \
         threads `contents: write`"
    )]
    Forbidden(String),
    #[error("not found on GitHub ({0}); check the repository and the number, and that the token may read them")]
    NotFound(String),
    #[error("the token's user has an unsubmitted review on this pull request; submit or discard it, then run again")]
    PendingReview,
    /// Holds the draft's route. No person can see it, so only a workflow can discard it.
    #[error(
        "another workflow left an unsubmitted review on this pull request, and GitHub allows no second one; discard \
         it in a step with the same token, by `gh api --method DELETE {0}`, then run again"
    )]
    AbandonedDraft(String),
    /// GitHub understood the request and declined it. A review may have been published in part all the same.
    #[error("GitHub refused the request ({0}); if the pull request changed meanwhile, run again")]
    Rejected(String),
    #[error("GitHub's rate limit lasts longer than a run waits ({0}); run again later, with a token if none was given")]
    Throttled(String),
    /// A server or network fault. A write may have taken effect all the same.
    #[error("GitHub is not answering ({0}); check its address, the proxy and ca-file, or run again later")]
    Unavailable(String),
    #[error("cannot read GitHub's answer ({0}); check GITHUB_API_URL and GITHUB_GRAPHQL_URL")]
    Unreadable(String),
    #[error("code scanning could not process the SARIF file ({0}); see the repository's code scanning status page")]
    Scanning(String),
    #[error("GitHub forbids it ({0}); grant `security-events: write`, and check that code scanning is enabled")]
    ScanningForbidden(String),
    #[error(
        "the SARIF file is above code scanning's limit of 10 MB after gzip; `disable` the rules with most findings"
    )]
    SarifTooLarge,
}

impl Error {
    /// The same error, met in an upload to code scanning.
    pub(super) fn in_scanning(self) -> Self {
        match self {
            Self::Forbidden(words) => Self::ScanningForbidden(words),
            other => other,
        }
    }

    /// Whether a request that carries less might pass.
    pub(super) fn may_come_of_content(&self) -> bool {
        matches!(self, Self::Unavailable(_) | Self::Throttled(_) | Self::Rejected(_))
    }
}

impl Failure for Error {
    fn is_fault(&self) -> bool {
        matches!(self, Self::Unavailable(_))
    }

    fn is_rejection(&self) -> bool {
        matches!(self, Self::Rejected(_))
    }
}

impl From<Error> for api::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Unauthorized(_) | Error::NotFound(_) => Self::Misuse(error.to_string()),
            Error::Forbidden(_) | Error::ScanningForbidden(_) => Self::Forbidden(error.to_string()),
            _ => Self::Other(error.to_string()),
        }
    }
}
