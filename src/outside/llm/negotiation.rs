//! Reads from a host's refusal what to leave out of the next request.

use super::dialect::{Concession, Feature, Protocol};
use super::fault::{Fault, Oversize};
use super::request::Request;
use crate::config::Effort;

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
    if let Some(size) = fault.oversize() {
        return within_a_minute(size, request.max_output);
    }
    if let Some(limit) = affordable(fault).filter(|limit| *limit < request.max_output) {
        // Credit shrinks as it is spent, so all that is left is not asked for.
        return Some(limit / 2).filter(|limit| *limit >= MIN_OUTPUT).map(Concession::OutputLimit);
    }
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
    match refused_feature(fault, request) {
        Some(Feature::Effort) => Some(another_effort(fault, request.effort?)),
        Some(feature) => Some(Concession::Without(feature)),
        None if request.guesses_cache_fields() && matches!(fault.status, 400 | 422) => {
            Some(Concession::Without(Feature::Cache))
        }
        None => None,
    }
}

/// Hosts count the output limit toward an account's tokens a minute, some of them on top of the input.
fn within_a_minute(Oversize { limit, requested }: Oversize, max_output: u64) -> Option<Concession> {
    // The whole of the limit would allow only one request a minute.
    let half = limit / 2;
    if (MIN_OUTPUT..max_output).contains(&half) {
        return Some(Concession::OutputLimit(half));
    }
    let beside_the_prompt = max_output.saturating_sub(requested - limit).min(max_output * 7 / 8);
    (beside_the_prompt >= MIN_OUTPUT).then_some(Concession::RoomForPrompt(beside_the_prompt))
}

/// OpenRouter refuses an output limit that the account's credit would not cover, and says how much it would.
fn affordable(fault: &Fault) -> Option<u64> {
    let (_, rest) = fault.clues.split_once("can only afford ")?;
    rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

/// A host may list the efforts that the model has, object to the one that was sent, or know none at all.
fn another_effort(fault: &Fault, sent: Effort) -> Concession {
    let words: Vec<&str> = fault.clues.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').collect();
    let is_named = |effort: Effort| words.contains(&effort.name().as_str());
    let (offered, lacking): (Vec<_>, Vec<_>) =
        Effort::ALL.into_iter().partition(|&effort| effort != sent && is_named(effort));
    // `none` and `max` are ordinary words too, so they make no list by themselves.
    if offered.iter().any(|effort| !matches!(effort, Effort::None | Effort::Max)) {
        Concession::WithoutEfforts(lacking)
    } else if is_named(sent) || words.contains(&"value") {
        Concession::WithoutEfforts(vec![sent])
    } else {
        Concession::Without(Feature::Effort)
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
    let reasoning = [
        "encrypted",
        "different conversation",
        "`signature`",
        "'include'",
        "reasoning_content",
        "reasoning_details",
        "thinking_blocks",
    ];
    let misses_reasoning = chat && fault.mentions(&["passed back", "missing"]);
    // The most specific wording comes first.
    let suspects: [(Feature, bool, &[&str]); 13] = [
        (Feature::StreamOptions, chat, &["stream_options", "include_usage"]),
        (Feature::UsualLimitName, chat, &["max_tokens", "max_completion_tokens"]),
        (Feature::Cache, true, &["cache_control", "prompt_cache", "prompt caching"]),
        (Feature::RepliesWithoutReasoning, misses_reasoning, &["reasoning_content"]),
        (Feature::Reasoning, true, &reasoning),
        (Feature::Cache, request.guesses_cache_fields(), &["content"]),
        // We never choose a tool, but a gateway may enforce the schema by forcing one.
        (Feature::Schema, schema, &["tool_choice"]),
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
