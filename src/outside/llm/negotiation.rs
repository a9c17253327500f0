//! Reads from a host's refusal what to leave out of the next request.

use super::dialect::{Concession, Feature, Protocol};
use super::error::Fault;
use super::request::Request;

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

/// Each concession takes away something that the request had, so negotiation always ends.
pub fn concession(fault: &Fault, request: &Request<'_>) -> Option<Concession> {
    if !fault.is_negotiable() {
        return None;
    }
    let halved = Some(request.max_output / 2).filter(|limit| *limit >= MIN_OUTPUT);
    if fault.is_too_long() {
        return if fault.mentions(LIMIT_NAMES) { halved.map(Concession::RoomForPrompt) } else { None };
    }
    if fault.mentions(LIMIT_NAMES) && fault.mentions(TOO_MUCH) {
        let numbers = fault.clues.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok());
        let named = numbers.filter(|limit| (MIN_OUTPUT..request.max_output).contains(limit)).max();
        return named.or(halved).map(Concession::OutputLimit);
    }
    if request.protocol == Protocol::Responses
        && request.transcript.protocol.is_none()
        && lacks_responses(fault, request)
    {
        return Some(Concession::Without(Feature::Responses));
    }
    refused_feature(fault, request).map(Concession::Without)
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
