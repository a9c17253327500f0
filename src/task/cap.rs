//! The most that a run may use, and which setting says so.

use crate::config::Settings;
use crate::domain::usage::Usage;

/// An amount of tokens and of US dollars.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cap {
    pub tokens: u64,
    pub cost: Option<f64>,
    /// Which of the two limits on dollars is the tighter.
    pub cost_limit: Limit,
    /// The US dollars of the pull request's cap that unfinished runs have taken, and may not have spent.
    pub held: f64,
}

/// A setting that caps the bill.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Limit {
    Tokens,
    Run,
    PullRequest,
}

impl Cap {
    /// `earlier` is what other runs have spent on the same pull request.
    pub fn of(settings: &Settings, earlier: f64) -> Self {
        let left = settings.pull_cap().map(|cap| (cap - earlier).max(0.0));
        let (cost, cost_limit) = match (settings.run_cap(), left) {
            (own, Some(left)) if own.is_none_or(|own| left < own) => (Some(left), Limit::PullRequest),
            (own, _) => (own, Limit::Run),
        };
        Self { tokens: settings.max_total_tokens, cost, cost_limit, held: 0.0 }
    }

    /// The limit that these amounts pass together, if any. One that has no price counts in tokens only.
    pub fn passed_by(&self, amounts: impl IntoIterator<Item = Usage>) -> Option<Limit> {
        let total = amounts.into_iter().sum::<Usage>();
        if total.tokens() > self.tokens {
            return Some(Limit::Tokens);
        }
        self.cost.is_some_and(|cap| total.known_cost() > cap).then_some(self.cost_limit)
    }

    /// One of `parts` equal shares of what is left after `spent`.
    pub fn share(&self, spent: &Usage, parts: usize) -> Self {
        Self {
            tokens: self.tokens.saturating_sub(spent.tokens()) / parts as u64,
            cost: self.cost.map(|cap| (cap - spent.known_cost()).max(0.0) / parts as f64),
            ..*self
        }
    }
}

impl Limit {
    pub fn setting(self) -> &'static str {
        match self {
            Self::Tokens => "max-total-tokens",
            Self::Run => "max-cost",
            Self::PullRequest => "max-cost-per-pr",
        }
    }
}
