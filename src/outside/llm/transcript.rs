//! A prompt and the turns that followed it.

use serde::Deserialize;
use serde_json::Value;

use super::dialect::Protocol;
use super::model::FEWEST_BYTES_PER_TOKEN;
use crate::domain::usage::Usage;
use crate::door::Cleared;

/// Schemas are closed; an optional property is left out of `required`.
#[derive(Debug, Clone, Deserialize)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    pub parameters: Value,
}

#[derive(Debug, Clone, Copy)]
pub struct Prompt<'a> {
    /// The task's id, which the host sees in a header.
    pub task: &'a str,
    pub system: &'a Cleared,
    /// What other tasks send too.
    pub shared: &'a Cleared,
    pub own: &'a Cleared,
    pub tools: &'a [ToolSpec],
    /// The answer's schema: closed, with every property required.
    pub schema: &'a Value,
    /// Whether to pay for caching everything before `own`.
    pub cache: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Reply {
    Answer(String),
    ToolCalls(Vec<ToolCall>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// A JSON string if the model wrote something that is not JSON.
    pub arguments: Value,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ToolResult {
    pub id: String,
    pub text: Cleared,
    pub is_error: bool,
}

/// History is append-only, because hosts bind reasoning to all that preceded it. For the same reason a conversation
/// that has a reply cannot move to another model.
#[derive(Debug)]
pub struct Transcript<'a> {
    pub(super) prompt: Prompt<'a>,
    pub(super) turns: Vec<Turn>,
    /// The protocol that the model's turns are written in.
    pub(super) protocol: Option<Protocol>,
    bytes: usize,
    count: Count,
}

/// The conversation in tokens, at the latest reply that the host counted.
#[derive(Debug, Clone, Copy)]
struct Count {
    input: u64,
    output: u64,
    /// The conversation's size then, with that reply.
    bytes: usize,
    is_reported: bool,
}

#[derive(Debug)]
pub(super) enum Turn {
    /// As the host sent it, to be replayed unchanged.
    Model(Vec<Value>),
    User {
        results: Vec<ToolResult>,
        text: String,
    },
}

impl<'a> Transcript<'a> {
    pub fn new(prompt: Prompt<'a>) -> Self {
        let tool_bytes = |tool: &ToolSpec| tool.name.len() + tool.description.len() + json_bytes(&tool.parameters);
        let tools: usize = prompt.tools.iter().map(tool_bytes).sum();
        let bytes = prompt.system.len() + prompt.shared.len() + prompt.own.len() + tools + json_bytes(prompt.schema);
        // Until the host has counted it, the opening has the three bytes a token that it was planned with.
        let count = Count { input: bytes as u64 / 3, output: 0, bytes, is_reported: false };
        Self { prompt, turns: Vec::new(), protocol: None, bytes, count }
    }

    /// All that the next request sends as input.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// How many more bytes surely fit a window of this many tokens. None if it may not hold what there is.
    pub fn room(&self, window: u64) -> Option<usize> {
        let Count { input, output, bytes, .. } = self.count;
        let tokens = usize::try_from(window.checked_sub(input.saturating_add(output))?).unwrap_or(usize::MAX);
        tokens.saturating_mul(FEWEST_BYTES_PER_TOKEN).checked_sub(self.bytes - bytes)
    }

    /// How many tokens of output surely fit the window beside it.
    pub fn room_for_output(&self, window: u64) -> u64 {
        self.room(window).map_or(0, |bytes| (bytes / FEWEST_BYTES_PER_TOKEN) as u64)
    }

    /// Answers every call of the last reply. The note follows the results.
    pub fn add_results(&mut self, results: Vec<ToolResult>, note: Option<&Cleared>) {
        let text = note.map(|note| note.to_string()).unwrap_or_default();
        self.bytes += text.len() + results.iter().map(|result| result.id.len() + result.text.len()).sum::<usize>();
        self.turns.push(Turn::User { results, text });
    }

    /// Asks for another answer.
    pub fn add_message(&mut self, text: &Cleared) {
        self.add_results(Vec::new(), Some(text));
    }

    pub(super) fn add_reply(&mut self, protocol: Protocol, items: Vec<Value>, usage: Option<Usage>) {
        self.bytes += items.iter().map(json_bytes).sum::<usize>();
        if let Some(usage) = usage.filter(|usage| usage.context() >= self.fewest_tokens()) {
            self.count =
                Count { input: usage.context(), output: usage.output_tokens, bytes: self.bytes, is_reported: true };
        }
        self.protocol = Some(protocol);
        self.turns.push(Turn::Model(items));
    }

    /// Whether a host that read this many tokens must have left something out.
    pub(super) fn is_longer_than(&self, read: u64) -> bool {
        // A person's turn lets a chat template drop earlier reasoning. Tool results only ever add.
        let only_grew = matches!(self.turns.last(), Some(Turn::User { text, .. }) if text.is_empty());
        read < self.fewest_tokens() || (only_grew && self.count.is_reported && read < self.count.input)
    }

    pub(super) fn asks_again(&self) -> bool {
        matches!(self.turns.last(), Some(Turn::User { results, .. }) if results.is_empty())
    }

    /// A count that no tokenizer falls below: a token for each word, and never more than one for six bytes.
    fn fewest_tokens(&self) -> u64 {
        let results = self.turns.iter().flat_map(|turn| match turn {
            Turn::User { results, .. } => results.as_slice(),
            Turn::Model(_) => &[],
        });
        let opening = [self.prompt.system, self.prompt.shared, self.prompt.own];
        let texts = opening.into_iter().chain(results.map(|result| &result.text));
        let words = |text: &str| text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).count();
        texts.map(|text| words(text).min(text.len() / 6) as u64).sum()
    }
}

fn json_bytes(value: &Value) -> usize {
    value.to_string().len()
}
