//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::decoder::{
    Decoder, Ending, Object, Output, Progress, append, check_room, count, list, parse_arguments, reject_error, string,
};
use crate::domain::usage::Usage;
use crate::outside::llm::dialect::Feature;
use crate::outside::llm::fault::Fault;
use crate::outside::llm::request::{Entry, Request, Text};
use crate::outside::llm::transcript::{ToolCall, ToolSpec};

pub fn body(request: &Request<'_>) -> Value {
    let mut body = json!({"model": request.model.name, "max_tokens": request.max_output, "stream": true});
    let part = |text: &Text<'_>| request.part("text", &text.text, text.breakpoint);
    let mut turns: Vec<(&str, Vec<Value>)> = Vec::new();
    for entry in request.entries() {
        let (role, blocks) = match entry {
            Entry::System(text) => {
                body["system"] = vec![part(&text)].into();
                continue;
            }
            Entry::User(texts) => ("user", texts.iter().map(part).collect()),
            Entry::Model(blocks) => ("assistant", replay(blocks, request)),
            Entry::Result { result, breakpoint } => {
                let mut block = json!({
                    "type": "tool_result", "tool_use_id": result.id, "content": result.text.as_str(), "is_error": result.is_error,
                });
                if breakpoint {
                    request.mark(&mut block);
                }
                ("user", vec![block])
            }
        };
        match turns.last_mut() {
            Some((last, content)) if *last == role => content.extend(blocks),
            _ if blocks.is_empty() => {}
            _ => turns.push((role, blocks)),
        }
    }
    let message = |(role, blocks): (&str, Vec<Value>)| {
        Value::from_iter([("role", role.into()), ("content", Value::Array(blocks))])
    };
    body["messages"] = turns.into_iter().map(message).collect();
    if !request.tools.is_empty() {
        body["tools"] = request.tools.iter().map(tool).collect();
    }
    if let Some(schema) = request.schema {
        body["output_config"]["format"] = json!({"type": "json_schema", "schema": schema});
    }
    if let Some(effort) = request.effort {
        body["output_config"]["effort"] = effort.name().into();
    }
    body
}

fn tool(tool: &ToolSpec) -> Value {
    json!({"name": tool.name, "description": tool.description, "input_schema": tool.parameters})
}

fn replay(blocks: &[Value], request: &Request<'_>) -> Vec<Value> {
    let accepted = |block: &&Value| match string(&block["type"]) {
        "text" => !string(&block["text"]).trim().is_empty(),
        "thinking" | "redacted_thinking" => request.dialect.allows(Feature::Reasoning),
        _ => true,
    };
    blocks.iter().filter(accepted).cloned().collect()
}

#[derive(Default)]
pub struct Message {
    /// With the index that deltas name them by.
    blocks: Vec<(u64, Object)>,
    usage: Object,
    stop_reason: String,
}

impl Decoder for Message {
    fn event(&mut self, event: Value, progress: &mut Progress) -> Result<(), Fault> {
        reject_error(&event)?;
        match string(&event["type"]) {
            "message_start" => self.add_usage(&event["message"]["usage"], progress),
            "content_block_start" => self.add_block(count(&event["index"]), &event["content_block"], progress)?,
            "content_block_delta" => self.add_delta(count(&event["index"]), &event["delta"], progress),
            "message_delta" => {
                self.stop_reason.push_str(string(&event["delta"]["stop_reason"]));
                self.add_usage(&event["usage"], progress);
                progress.output_is_counted |=
                    event["usage"]["output_tokens"].as_u64().is_some_and(|tokens| tokens > 0 || self.blocks.is_empty());
            }
            "message_stop" => {
                progress.ending = Some(Ending::from_reason(&self.stop_reason));
                progress.closed = true;
            }
            _ => {}
        }
        Ok(())
    }

    fn whole(&mut self, message: Value, progress: &mut Progress) -> Result<(), Fault> {
        reject_error(&message)?;
        self.add_usage(&message["usage"], progress);
        progress.output_is_counted = true;
        progress.ending = message["stop_reason"].as_str().map(Ending::from_reason);
        list(&message["content"]).iter().try_for_each(|block| self.add_block(0, block, progress))
    }

    fn finish(self: Box<Self>) -> Output {
        let mut output = Output { text: String::new(), calls: Vec::new(), items: Vec::new() };
        for (_, mut block) in self.blocks {
            let streamed = block.remove("partial_json").filter(|json| json != "");
            let mut block = Value::Object(block);
            match string(&block["type"]) {
                "text" => output.text.push_str(string(&block["text"])),
                "tool_use" => {
                    let arguments =
                        streamed.map_or_else(|| block["input"].take(), |json| parse_arguments(string(&json)));
                    block["input"] = if arguments.is_object() { arguments.clone() } else { json!({}) };
                    let (id, name) = (string(&block["id"]).to_owned(), string(&block["name"]).to_owned());
                    output.calls.push(ToolCall { id, name, arguments });
                }
                _ => {}
            }
            output.items.push(block);
        }
        output
    }
}

impl Message {
    fn add_block(&mut self, index: u64, block: &Value, progress: &mut Progress) -> Result<(), Fault> {
        progress.generating = true;
        progress.output_bytes += block.to_string().len();
        check_room(&self.blocks)?;
        self.blocks.extend(block.as_object().map(|block| (index, block.clone())));
        Ok(())
    }

    fn add_delta(&mut self, index: u64, delta: &Value, progress: &mut Progress) {
        let Some((_, block)) = self.blocks.iter_mut().rfind(|(known, _)| *known == index) else { return };
        for key in ["text", "thinking", "signature", "partial_json"] {
            if let Some(piece) = delta[key].as_str() {
                progress.output_bytes += piece.len();
                append(block, key, piece);
            }
        }
    }

    /// Later figures are cumulative, and may leave out or zero the earlier ones.
    fn add_usage(&mut self, usage: &Value, progress: &mut Progress) {
        progress.regional |= !matches!(string(&usage["inference_geo"]), "" | "global" | "not_available");
        let mut latest = |key: &str| {
            if count(&usage[key]) > 0 {
                self.usage.insert(key.to_owned(), usage[key].clone());
            }
            self.usage.get(key).map_or(0, count)
        };
        let cache_write_tokens = latest("cache_creation_input_tokens");
        let usage = Usage {
            input_tokens: latest("input_tokens").saturating_add(cache_write_tokens),
            cache_write_tokens,
            cached_tokens: latest("cache_read_input_tokens"),
            output_tokens: latest("output_tokens"),
            cost: None,
            ..Usage::default()
        };
        progress.usage = (usage.input_tokens > 0 || usage.cached_tokens > 0).then_some(usage);
    }
}
