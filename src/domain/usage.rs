//! Tokens and money.

use std::iter::Sum;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Usage {
    /// Input that was not read from the cache, cache writes included.
    pub input_tokens: u64,
    pub cache_write_tokens: u64,
    /// Cache reads.
    pub cached_tokens: u64,
    pub output_tokens: u64,
    /// US dollars; null if a model's price is unknown.
    pub cost: Option<f64>,
    /// Where `cost` is null: the US dollars of those models that have a price, if there are any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partial_cost: Option<f64>,
    /// Whether a worst case stands in for usage that the host did not report, so that the figures are upper bounds.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub assumed: bool,
}

impl Usage {
    /// What counts against `max-total-tokens`. Cache reads count toward cost only.
    pub fn tokens(&self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }

    /// What counts against a cap in dollars.
    pub fn known_cost(&self) -> f64 {
        self.cost.or(self.partial_cost).unwrap_or_default()
    }

    /// All the input, cached or not.
    pub fn context(&self) -> u64 {
        self.input_tokens.saturating_add(self.cached_tokens)
    }
}

impl Default for Usage {
    fn default() -> Self {
        Self {
            input_tokens: 0,
            cache_write_tokens: 0,
            cached_tokens: 0,
            output_tokens: 0,
            cost: Some(0.0),
            partial_cost: None,
            assumed: false,
        }
    }
}

impl AddAssign for Usage {
    /// Saturates, because the figures come from a host.
    fn add_assign(&mut self, other: Self) {
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.cache_write_tokens = self.cache_write_tokens.saturating_add(other.cache_write_tokens);
        self.cached_tokens = self.cached_tokens.saturating_add(other.cached_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
        let known = self.known_cost() + other.known_cost();
        self.cost = self.cost.and(other.cost).map(|_| known);
        self.partial_cost = (self.cost.is_none() && known > 0.0).then_some(known);
        self.assumed |= other.assumed;
    }
}

impl Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(usages: I) -> Self {
        usages.fold(Self::default(), |mut total, usage| {
            total += usage;
            total
        })
    }
}
