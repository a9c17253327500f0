//! How a task went.

use super::cap::Limit;
use crate::domain::usage::Usage;

/// What one task took.
#[derive(Debug, Clone, Default)]
pub struct Record {
    /// The agent of a review task, or the step of another.
    pub worker: String,
    pub usage: Usage,
    pub tool_calls: usize,
    pub answer_bytes: usize,
    pub failure: Option<Failure>,
    /// The fallback model, if it gave the answer.
    pub fallback: Option<String>,
    /// A model without a price that worked on it.
    pub unpriced: Option<String>,
    /// The cap that ended its tool calls early.
    pub tools_capped_by: Option<Limit>,
    /// Whether it made the model's effort be lowered.
    pub lowered_effort: bool,
}

/// Why a task has no answer.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    #[error("it waits for an answer")]
    Waiting,
    #[error("the prompt is too long for {0}")]
    TooLong(Bound),
    #[error("the budget ran out; raise {}", .0.setting())]
    OutOfBudget(Limit),
    /// With the host's error.
    #[error("failed requests, which the host may bill, used up {cap}: {1}", cap = .0.setting())]
    BudgetLost(Limit, String),
    #[error("the deadline passed; raise deadline")]
    PastDeadline,
    /// With the host's words.
    #[error("the model host asks for a wait that ends too late ({0}); raise deadline, or the account's rate limit")]
    HeldTooLong(String),
    #[error("{0}")]
    Misconfigured(String),
    #[error("{0}")]
    Other(String),
}

/// What a prompt is too long for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Bound {
    /// The host has less room than was assumed.
    #[error("the model; set context-window to the model's real limit")]
    Host,
    #[error("a window of {0} tokens; raise context-window if the model holds more, or choose a model that does")]
    Window(u64),
    #[error("the account's limit of {0} tokens a minute; raise that limit with the provider")]
    Account(u64),
}

impl Failure {
    pub fn is_too_long(&self) -> bool {
        matches!(self, Self::TooLong(_))
    }

    /// Whether money or time ran out, so that not even a step with a fallback has done what was asked.
    pub fn is_shortage(&self) -> bool {
        matches!(self, Self::OutOfBudget(_) | Self::BudgetLost(..) | Self::PastDeadline | Self::HeldTooLong(_))
    }

    /// A host words one failure anew for each request, with its own ids, counts and times.
    pub(super) fn has_same_cause(&self, other: &Self) -> bool {
        let gist = |failure: &Self| {
            let message = failure.to_string();
            let (ours, hosts) = message.split_once(": ").unwrap_or((&message, ""));
            let words = hosts.split_whitespace().filter(|word| !word.contains(|c: char| c.is_ascii_digit()));
            words.chain([ours]).collect::<Vec<_>>().join(" ")
        };
        gist(self) == gist(other)
    }
}

#[cfg(test)]
mod tests {
    use super::Failure;

    #[test]
    fn ids_and_figures_in_a_hosts_words_make_no_new_cause() {
        let said = |status, words| Failure::Other(format!("the model host answered {status}: {words}"));
        let first = said(500, "Request req_81ab failed after 2.5s.");
        assert!(first.has_same_cause(&said(500, "Request req_c07 failed after 31s.")));
        assert!(!first.has_same_cause(&said(400, "Request req_81ab failed after 2.5s.")));
        assert!(!first.has_same_cause(&said(500, "Request req_81ab was lost.")));
    }
}
