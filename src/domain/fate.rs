//! What becomes of a candidate, and where on the pull request it goes.

use super::candidate::Candidate;

/// A candidate, with what `review::judge::settle` decided.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Settled {
    pub candidate: Candidate,
    pub fate: Fate,
    /// Whether it stands against the head as a defect.
    pub open: bool,
    /// Whether a comment can sit where it does.
    pub anchored: bool,
    /// The comment that said it before.
    pub url: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Fate {
    /// Nobody has said it yet.
    New,
    /// An earlier run found it. An audit's ledger adds a remark.
    Carried(Option<String>),
    /// Someone's comment says it. It stands, and is not posted again.
    SaidBefore,
    /// The finding at this place stands for it.
    Twin(String),
    Dropped(Why),
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Why {
    #[error("the file is not in this rule's group")]
    OutsideGroup,
    #[error("suppressed on line {line}: {reason}")]
    Suppressed { line: u32, reason: String },
    #[error("rejected by the verifier: {0}")]
    Rejected(String),
    #[error("advice is switched off")]
    AdviceOff,
    #[error("its file does not exist")]
    NoSuchFile,
    #[error("its rule is switched off")]
    RuleOff,
    #[error("its file is excluded")]
    FileOff,
    #[error("a maintainer dismissed it")]
    Dismissed,
    #[error("it repeats a finding that a maintainer dismissed")]
    RepeatsDismissed,
    #[error("fixed: {0}")]
    Fixed(String),
    #[error("{0}")]
    ClosedInLedger(String),
}

/// Where a new finding goes. Any other has been said, or is not to be.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Placement {
    Inline,
    /// In the review's body, with the reason unless it is advice.
    Body(Option<&'static str>),
    /// In the body, because the forge would not take its comment.
    Refused,
    /// In reports only.
    Reports(Option<&'static str>),
    /// A person chose not to post it.
    Skipped,
    /// The comment at this address, made during the review, says it.
    SaidMeanwhile(String),
}

impl Placement {
    pub fn is_sent(&self) -> bool {
        matches!(self, Self::Inline | Self::Body(_) | Self::Refused)
    }
}
