//! What a host accepts, learned from what it refuses.

use std::collections::BTreeSet;

use super::config::Provider;
use super::model::Family;
use crate::config::Effort;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Protocol {
    Messages,
    Responses,
    Chat,
}

impl Protocol {
    pub fn path(self) -> &'static str {
        match self {
            Self::Messages => "v1/messages",
            Self::Responses => "responses",
            Self::Chat => "chat/completions",
        }
    }
}

/// A part of a request that the product can do without.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Feature {
    Responses,
    Schema,
    Tools,
    ToolsWithSchema,
    Effort,
    Cache,
    /// Reasoning that is handed back to the model on later turns.
    Reasoning,
    /// Without this, a reply that came with no reasoning is handed back with an empty one.
    RepliesWithoutReasoning,
    StreamOptions,
    /// Chat has two names for the output limit; without this, the model's less likely one is used.
    UsualLimitName,
}

#[derive(Debug, Clone)]
pub struct Dialect {
    provider: Provider,
    refused: BTreeSet<Feature>,
    lacking_efforts: BTreeSet<Effort>,
    output_limit: u64,
}

/// One step toward a request that the host accepts.
#[derive(Debug, Clone)]
pub enum Concession {
    Without(Feature),
    WithoutEfforts(Vec<Effort>),
    OutputLimit(u64),
    /// The output limit is too high only beside this prompt, so nothing is to be remembered.
    RoomForPrompt(u64),
}

impl Dialect {
    pub fn new(provider: Provider, family: Family) -> Self {
        let refused = match family {
            // Local runtimes enforce a schema with a grammar, which silently rules out every tool call.
            Family::Other | Family::Alias => BTreeSet::from([Feature::ToolsWithSchema]),
            // Gateways pass Claude's cache breakpoints on only from Chat.
            Family::Claude => BTreeSet::from([Feature::Responses]),
            Family::Gpt | Family::EarlierGpt => BTreeSet::new(),
        };
        let is_claude = provider == Provider::Anthropic || family == Family::Claude;
        let lacking_efforts = if is_claude { [Effort::None, Effort::Minimal].into() } else { BTreeSet::new() };
        Self { provider, refused, lacking_efforts, output_limit: u64::MAX }
    }

    pub fn protocol(&self) -> Protocol {
        match self.provider {
            Provider::Anthropic => Protocol::Messages,
            Provider::OpenAi if self.allows(Feature::Responses) => Protocol::Responses,
            Provider::OpenAi => Protocol::Chat,
        }
    }

    pub fn allows(&self, feature: Feature) -> bool {
        !self.refused.contains(&feature)
    }

    /// The nearest that the model has; of two, the more moderate. Leaving it out would ask for the model's default.
    pub fn effort(&self, wanted: Effort) -> Option<Effort> {
        let steps = |from: Effort, to: Effort| (from as u8).abs_diff(to as u8);
        let offered = Effort::ALL.into_iter().filter(|effort| !self.lacking_efforts.contains(effort));
        let nearest = offered.min_by_key(|&effort| (steps(effort, wanted), steps(effort, Effort::Medium)));
        nearest.filter(|_| self.allows(Feature::Effort))
    }

    pub fn output_limit(&self) -> u64 {
        self.output_limit
    }

    pub fn concede(&mut self, concession: Concession) {
        match concession {
            Concession::Without(feature) => _ = self.refused.insert(feature),
            Concession::WithoutEfforts(efforts) => self.lacking_efforts.extend(efforts),
            Concession::OutputLimit(limit) => self.output_limit = limit,
            Concession::RoomForPrompt(_) => {}
        }
    }

    /// Takes in what another request has learned.
    pub fn merge(&mut self, other: &Self) {
        self.refused.extend(&other.refused);
        self.lacking_efforts.extend(&other.lacking_efforts);
        self.output_limit = self.output_limit.min(other.output_limit);
    }
}
