//! What a host accepts, learned from what it refuses.

use std::collections::BTreeSet;

use super::config::Provider;
use super::error::Fault;
use super::model::Family;
use super::protocol::{Protocol, Request};

/// Below this an answer would hardly fit, so the output limit is never negotiated lower.
const MIN_OUTPUT: u64 = 1024;
const LIMIT_NAMES: &[&str] = &[
    "max_tokens",
    "max_completion_tokens",
    "max_output_tokens",
    "maxoutputtokens",
    "in the completion",
    "in the output",
];
const TOO_MUCH: &[&str] = &["too large", "at most", "less than", "maximum", "exceed", "range", "<="];
const SCHEMA_NAMES: &[&str] = &["schema", "format", "grammar", "structured output", "json mode", "mime type"];
const TOOL_NAMES: &[&str] = &["tool", "function call"];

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

impl Concession {
    /// Each concession takes away something that the request had, so negotiation always ends.
    pub fn for_fault(fault: &Fault, request: &Request<'_>) -> Option<Self> {
        if !fault.is_negotiable() {
            return None;
        }
        let halved = Some(request.max_output / 2).filter(|limit| *limit >= MIN_OUTPUT);
        if fault.is_too_long() {
            return halved.filter(|_| fault.mentions(LIMIT_NAMES)).map(Self::RoomForPrompt);
        }
        if fault.mentions(LIMIT_NAMES) && fault.mentions(TOO_MUCH) {
            let numbers = fault.clues.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok());
            let named = numbers.filter(|limit| (MIN_OUTPUT..request.max_output).contains(limit)).max();
            return named.or(halved).map(Self::OutputLimit);
        }
        if request.protocol == Protocol::Responses
            && request.conversation.protocol.is_none()
            && lacks_responses(fault, request)
        {
            return Some(Self::Without(Feature::Responses));
        }
        refused_feature(fault, request).map(Self::Without)
    }
}

fn lacks_responses(fault: &Fault, request: &Request<'_>) -> bool {
    let unsupported = ["not support", "unsupported", "not implemented", "unknown", "invalid url", "no route"];
    if fault.mentions(&["responses"]) && fault.mentions(&unsupported) {
        return true;
    }
    let about_model = fault.mentions(&["model", "deployment"]);
    matches!(fault.status, 404 | 405 | 501) && !about_model && refused_feature(fault, request).is_none()
}

fn refused_feature(fault: &Fault, request: &Request<'_>) -> Option<Feature> {
    // These statuses mostly mean something else, so they count only when they speak of a missing capability.
    if matches!(fault.status, 404 | 405 | 500)
        && !fault.mentions(&["support", "requires", "cannot use", "cannot specify"])
    {
        return None;
    }
    let (chat, schema, tools) =
        (request.protocol == Protocol::Chat, request.schema.is_some(), !request.tools.is_empty());
    let reasoning = ["encrypted", "different conversation", "`signature`", "'include'", "reasoning_content"];
    // The most specific wording comes first.
    let suspects: [(Feature, bool, &[&str]); 10] = [
        (Feature::StreamOptions, chat, &["stream_options", "include_usage"]),
        (Feature::UsualLimitName, chat, &["max_tokens", "max_completion_tokens"]),
        (Feature::Cache, true, &["cache_control", "prompt_cache", "prompt caching"]),
        (Feature::Reasoning, true, &reasoning),
        (Feature::Tools, tools, &["tools with reasoning"]),
        (Feature::Effort, request.effort.is_some(), &["effort", "reasoning", "thinking"]),
        (Feature::ToolsWithSchema, schema && tools && fault.mentions(TOOL_NAMES), SCHEMA_NAMES),
        (Feature::Schema, schema, &[SCHEMA_NAMES, &["output_config"]].concat()),
        (Feature::Effort, request.effort.is_some(), &["output_config"]),
        (Feature::Tools, tools, TOOL_NAMES),
    ];
    let blamed = |(feature, sent, names): (Feature, bool, &[&str])| {
        (sent && request.dialect.allows(feature) && fault.mentions(names)).then_some(feature)
    };
    suspects.into_iter().find_map(blamed)
}
