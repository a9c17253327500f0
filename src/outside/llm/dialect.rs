//! What a host accepts, learned from what it refuses.

use std::collections::BTreeSet;

use super::config::Provider;
use super::model::Family;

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
    StreamOptions,
    /// Chat has two names for the output limit; without this, the model's less likely one is used.
    UsualLimitName,
}

#[derive(Debug, Clone)]
pub struct Dialect {
    provider: Provider,
    refused: BTreeSet<Feature>,
    output_limit: u64,
}

/// One step toward a request that the host accepts.
#[derive(Debug, Clone, Copy)]
pub enum Concession {
    Without(Feature),
    OutputLimit(u64),
    /// The output limit is too high only beside this prompt, so nothing is to be remembered.
    RoomForPrompt(u64),
}

impl Dialect {
    pub fn new(provider: Provider, family: Family) -> Self {
        let refused = match family {
            // Local runtimes enforce a schema with a grammar, which silently rules out every tool call.
            Family::Other => BTreeSet::from([Feature::ToolsWithSchema]),
            // Gateways pass Claude's cache breakpoints on only from Chat.
            Family::Claude => BTreeSet::from([Feature::Responses]),
            Family::Gpt | Family::EarlierGpt => BTreeSet::new(),
        };
        Self { provider, refused, output_limit: u64::MAX }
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

    pub fn output_limit(&self) -> u64 {
        self.output_limit
    }

    pub fn concede(&mut self, concession: Concession) {
        match concession {
            Concession::Without(feature) => _ = self.refused.insert(feature),
            Concession::OutputLimit(limit) => self.output_limit = limit,
            Concession::RoomForPrompt(_) => {}
        }
    }

    /// Takes in what another request has learned.
    pub fn merge(&mut self, other: &Self) {
        self.refused.extend(&other.refused);
        self.output_limit = self.output_limit.min(other.output_limit);
    }
}
