//! What the three decoders have in common.

use serde_json::{Map, Value, json};

use crate::domain::usage::Usage;
use crate::outside::llm::error::Error;
use crate::outside::llm::fault::Fault;
use crate::outside::llm::transcript::ToolCall;

/// Assembles one response. Unknown events and fields are ignored.
pub trait Decoder: Send {
    fn event(&mut self, event: Value, progress: &mut Progress) -> Result<(), Fault>;
    /// A response that was not streamed.
    fn whole(&mut self, response: Value, progress: &mut Progress) -> Result<(), Fault>;
    fn finish(self: Box<Self>) -> Output;
}

/// How far a response has come, which is all that a failure leaves behind.
#[derive(Default)]
pub struct Progress {
    /// The host took the request on.
    pub billable: bool,
    /// The host has read the prompt and begun to answer.
    pub generating: bool,
    /// Text, reasoning and arguments.
    pub output_bytes: usize,
    /// As reported, and not yet priced.
    pub usage: Option<Usage>,
    /// The host counted the output after the last of it, and not only as it began.
    pub output_is_counted: bool,
    /// The host ran the request in one region, at that region's price.
    pub regional: bool,
    pub ending: Option<Ending>,
    /// Nothing more is to come.
    pub closed: bool,
}

pub enum Ending {
    Complete,
    Failed(Error),
    /// A reason in the host's own words. What is not known to be complete never counts as complete.
    Other(String),
}

pub struct Output {
    pub text: String,
    pub calls: Vec<ToolCall>,
    /// What later requests replay.
    pub items: Vec<Value>,
}

pub type Object = Map<String, Value>;

/// Blocks or calls in one response; a host that sends more has gone wrong.
const MAX_ITEMS: usize = 1024;

impl Output {
    /// Whether it holds nothing but reasoning.
    pub fn is_empty(&self) -> bool {
        self.text.trim().is_empty() && self.calls.is_empty()
    }
}

impl Ending {
    /// Gateways pass one protocol's reasons through another, so all are read everywhere.
    pub fn from_reason(reason: &str) -> Self {
        match reason.to_ascii_lowercase().as_str() {
            "end_turn" | "tool_use" | "stop_sequence" | "stop" | "tool_calls" | "function_call" | "eos"
            | "eos_token" | "completed" => Self::Complete,
            "max_tokens" | "max_output_tokens" | "length" => Self::Failed(Error::Truncated),
            "model_context_window_exceeded" | "model_length" => Self::Failed(Error::TooLong),
            "refusal" | "safety" | "recitation" | "prohibited_content" | "guardrail_intervened" => {
                Self::Failed(Error::Refused)
            }
            _ if Fault::from_json(&reason.into()).is_policy_block() => Self::Failed(Error::Refused),
            _ => Self::Other(reason.to_owned()),
        }
    }
}

/// Any protocol may carry an error under status 200.
pub fn reject_error(holder: &Value) -> Result<(), Fault> {
    match &holder["error"] {
        Value::Null if holder["type"] == "error" => Err(Fault::from_json(holder)),
        Value::Null => Ok(()),
        error => Err(Fault::from_json(error)),
    }
}

pub fn check_room<T>(items: &[T]) -> Result<(), Fault> {
    if items.len() < MAX_ITEMS {
        return Ok(());
    }
    Err(Fault::from_json(&json!({"code": 400, "message": format!("more than {MAX_ITEMS} parts in one response")})))
}

/// OpenAI's protocols count cache reads and writes within the input. Zeros are a placeholder, not a report.
pub fn openai_usage(usage: &Value, input: &str, output: &str) -> Option<Usage> {
    let total = usage[input].as_u64().filter(|total| *total > 0)?;
    let details = &usage[format!("{input}_details")];
    let cached_tokens = count(&details["cached_tokens"]).min(total);
    let input_tokens = total - cached_tokens;
    let (written, reasoned) = (count(&usage[output]), count(&usage[format!("{output}_details")]["reasoning_tokens"]));
    // Reasoning is always billed, but some hosts count it only beside the output, or only in the total.
    let output_tokens = if reasoned > written { written.saturating_add(reasoned) } else { written };
    Some(Usage {
        input_tokens,
        cache_write_tokens: count(&details["cache_write_tokens"]).min(input_tokens),
        cached_tokens,
        output_tokens: output_tokens.max(count(&usage["total_tokens"]).saturating_sub(total)),
        cost: None,
        ..Usage::default()
    })
}

pub fn parse_arguments(json: &str) -> Value {
    if json.trim().is_empty() { json!({}) } else { serde_json::from_str(json).unwrap_or_else(|_| json.into()) }
}

pub fn append(object: &mut Object, key: &str, piece: &str) {
    match object.get_mut(key) {
        Some(Value::String(text)) => text.push_str(piece),
        _ => _ = object.insert(key.to_owned(), piece.into()),
    }
}

pub fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or_default()
}
