//! A request to the model, in the same terms whatever its wire format.

use std::time::Instant;

use serde_json::Value;

use super::billing::{Bill, tokens};
use crate::harness::server::header;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wire {
    Messages,
    Responses,
    Chat,
}

#[derive(Debug, Clone)]
pub struct Prompt {
    /// From `X-Reviewer-Task`.
    pub task: String,
    pub wire: Wire,
    /// All instructions, messages and tool results, in order.
    pub text: String,
    pub tool_results: Vec<String>,
    pub body: Value,
    pub headers: http::HeaderMap,
    pub arrived: Instant,
    /// None if the host refused the request.
    pub bill: Option<Bill>,
    pub(super) pieces: Vec<Piece>,
}

/// The unit that the cache matches.
#[derive(Debug, Clone)]
pub(super) struct Piece {
    pub text: String,
    pub ends_prefix: bool,
}

impl Wire {
    pub(super) fn at(path: &str) -> Option<Self> {
        let routes =
            [("/v1/messages", Self::Messages), ("/responses", Self::Responses), ("/chat/completions", Self::Chat)];
        routes.into_iter().find(|(route, _)| path.ends_with(route)).map(|(_, wire)| wire)
    }
}

impl Prompt {
    pub(super) fn read(wire: Wire, body: Value, headers: http::HeaderMap) -> Self {
        let task = header(&headers, "x-reviewer-task").into();
        let (text, tool_results, pieces) = Default::default();
        let mut prompt = Self {
            task,
            wire,
            text,
            tool_results,
            body: Value::Null,
            headers,
            arrived: Instant::now(),
            bill: None,
            pieces,
        };
        // A change of tools or of the schema spoils the cache, so they come first.
        for preamble in [&body["tools"], &body["output_config"], &body["text"], &body["response_format"]] {
            if !preamble.is_null() {
                prompt.pieces.push(Piece { text: preamble.to_string(), ends_prefix: false });
            }
        }
        for field in ["system", "instructions", "messages", "input"] {
            prompt.take_in(&body[field]);
        }
        Self { body, ..prompt }
    }

    /// The agent of a `review.<agent>.<n>` task.
    pub fn agent(&self) -> &str {
        self.task.split('.').nth(1).unwrap_or_default()
    }

    pub fn model(&self) -> &str {
        self.body["model"].as_str().unwrap_or_default()
    }

    pub fn header(&self, name: &str) -> &str {
        header(&self.headers, name)
    }

    /// The id of the `<tag id="…">` block that holds `word`.
    pub fn block(&self, tag: &str, word: &str) -> Option<String> {
        let (opening, closing) = (format!("\n<{tag} id=\""), format!("</{tag}>"));
        let holder = self
            .text
            .split(&opening)
            .skip(1)
            .find(|block| block.split(&closing).take(1).any(|text| text.contains(word)));
        Some(holder?.split_once('"')?.0.into())
    }

    pub fn tokens(&self) -> u64 {
        self.pieces.iter().map(|piece| tokens(&piece.text)).sum()
    }

    pub fn output_limit(&self) -> u64 {
        let fields = ["max_tokens", "max_output_tokens", "max_completion_tokens"];
        fields.into_iter().find_map(|field| self.body[field].as_u64()).unwrap_or(u64::MAX)
    }

    fn take_in(&mut self, value: &Value) {
        let text = match value {
            Value::Array(items) => return items.iter().for_each(|item| self.take_in(item)),
            Value::String(text) => text.clone(),
            Value::Object(_) if is_tool_result(value) => {
                self.tool_results.push(plain(&value["content"]) + &plain(&value["output"]));
                self.tool_results[self.tool_results.len() - 1].clone()
            }
            Value::Object(fields) if fields.contains_key("role") => {
                self.take_in(&value["content"]);
                return self.take_in(&value["tool_calls"]);
            }
            Value::Object(_) => value["text"].as_str().map_or_else(|| value.to_string(), Into::into),
            _ => return,
        };
        self.text.extend(["\n", &text]);
        let ends_prefix = ["cache_control", "prompt_cache_breakpoint"].iter().any(|field| !value[field].is_null());
        self.pieces.push(Piece { text, ends_prefix });
    }
}

fn is_tool_result(value: &Value) -> bool {
    value["type"] == "tool_result" || value["type"] == "function_call_output" || value["role"] == "tool"
}

/// Content is either a string or a list of text parts.
fn plain(content: &Value) -> String {
    match content {
        Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
        other => other.as_str().unwrap_or_default().into(),
    }
}
