//! OpenAI's Responses API. The host is told to store nothing, so every request replays the conversation.

use serde_json::{Value, json};

use super::decoder::{
    Decoder, Ending, Output, Progress, check_room, list, openai_usage, parse_arguments, reject_error, string,
};
use crate::outside::llm::dialect::Feature;
use crate::outside::llm::error::Error;
use crate::outside::llm::fault::Fault;
use crate::outside::llm::request::{Entry, Request, Text};
use crate::outside::llm::transcript::{ToolCall, ToolSpec};

pub fn body(request: &Request<'_>) -> Value {
    let mut body =
        json!({"model": request.model.name, "max_output_tokens": request.max_output, "stream": true, "store": false});
    body["input"] = request.entries().into_iter().flat_map(|entry| items(entry, request)).collect();
    if !request.tools.is_empty() {
        body["tools"] = request.tools.iter().map(tool).collect();
    }
    if let Some(schema) = request.schema {
        body["text"] = json!({"format": {"type": "json_schema", "name": "answer", "strict": true, "schema": schema}});
    }
    if let Some(effort) = request.effort {
        body["reasoning"] = json!({"effort": effort.name()});
    }
    if request.is_for_gpt() && request.dialect.allows(Feature::Reasoning) {
        body["include"] = json!(["reasoning.encrypted_content"]);
    }
    request.add_openai_cache_fields(&mut body);
    body
}

fn items(entry: Entry<'_>, request: &Request<'_>) -> Vec<Value> {
    let message = |role: &str, texts: &[Text<'_>]| {
        let mut message = json!({"type": "message", "role": role});
        message["content"] = texts.iter().map(|text| request.part("input_text", &text.text, text.breakpoint)).collect();
        vec![message]
    };
    match entry {
        Entry::System(text) => message("system", &[text]),
        Entry::User(texts) => message("user", &texts),
        Entry::Model(items) => replay(items, request),
        Entry::Result { result, breakpoint } => {
            let output = if breakpoint {
                json!([request.part("input_text", &result.text, true)])
            } else {
                json!(result.text.as_str())
            };
            vec![json!({"type": "function_call_output", "call_id": result.id, "output": output})]
        }
    }
}

/// Strict tools would have to require every property.
fn tool(tool: &ToolSpec) -> Value {
    json!({
        "type": "function", "name": tool.name, "description": tool.description, "parameters": tool.parameters,
        "strict": false,
    })
}

/// Reasoning that came without its content is only a reference to something that was not stored.
fn replay(items: &[Value], request: &Request<'_>) -> Vec<Value> {
    let accepted = |item: &&Value| {
        let has_content = !string(&item["encrypted_content"]).is_empty() || !list(&item["content"]).is_empty();
        item["type"] != "reasoning" || (has_content && request.dialect.allows(Feature::Reasoning))
    };
    items.iter().filter(accepted).cloned().collect()
}

#[derive(Default)]
pub struct Response {
    items: Vec<Value>,
}

impl Decoder for Response {
    fn event(&mut self, mut event: Value, progress: &mut Progress) -> Result<(), Fault> {
        reject_error(&event)?;
        match string(&event["type"]) {
            kind @ ("response.completed" | "response.incomplete" | "response.failed") => {
                let status = kind.trim_start_matches("response.").to_owned();
                self.end(&event["response"], &status, progress)?;
                progress.generating = true;
            }
            "response.output_item.added" => progress.generating = true,
            "response.output_item.done" => {
                check_room(&self.items)?;
                self.items.push(event["item"].take());
            }
            kind if kind.ends_with(".delta") => {
                progress.generating = true;
                progress.output_bytes += string(&event["delta"]).len();
            }
            _ => {}
        }
        Ok(())
    }

    fn whole(&mut self, response: Value, progress: &mut Progress) -> Result<(), Fault> {
        self.end(&response, string(&response["status"]), progress)?;
        progress.output_bytes = response["output"].to_string().len();
        Ok(())
    }

    fn finish(self: Box<Self>) -> Output {
        // Commentary is what the model says on the way to its answer.
        let said = self.items.iter().filter(|item| item["type"] == "message" && item["phase"] != "commentary");
        let parts = said.flat_map(|item| list(&item["content"])).filter(|part| part["type"] == "output_text");
        let text = parts.map(|part| string(&part["text"])).collect();
        let call = |item: &Value| ToolCall {
            id: string(&item["call_id"]).to_owned(),
            name: string(&item["name"]).to_owned(),
            arguments: parse_arguments(string(&item["arguments"])),
        };
        let calls = self.items.iter().filter(|item| item["type"] == "function_call").map(call).collect();
        Output { text, calls, items: self.items }
    }
}

impl Response {
    fn end(&mut self, response: &Value, status: &str, progress: &mut Progress) -> Result<(), Fault> {
        progress.usage = openai_usage(&response["usage"], "input_tokens", "output_tokens");
        progress.output_is_counted = true;
        progress.closed = true;
        reject_error(response)?;
        // Some hosts leave the items out of the last event.
        if let items @ [_, ..] = list(&response["output"]) {
            check_room(items)?;
            self.items = items.to_vec();
        }
        let refused = self.items.iter().flat_map(|item| list(&item["content"])).any(|part| part["type"] == "refusal");
        let reason = response["incomplete_details"]["reason"].as_str().or(response["status"].as_str());
        progress.ending =
            Some(if refused { Ending::Failed(Error::Refused) } else { Ending::from_reason(reason.unwrap_or(status)) });
        Ok(())
    }
}
