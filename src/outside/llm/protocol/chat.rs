//! OpenAI's Chat Completions API, as compatible hosts speak it.

use serde_json::{Value, json};

use super::decoder::{
    Decoder, Ending, Output, Progress, check_room, list, openai_usage, parse_arguments, reject_error, string,
};
use super::reasoning::Reasoning;
use crate::outside::llm::dialect::Feature;
use crate::outside::llm::error::Error;
use crate::outside::llm::fault::Fault;
use crate::outside::llm::request::{Entry, Request, Text};
use crate::outside::llm::transcript::{ToolCall, ToolSpec};

pub fn body(request: &Request<'_>) -> Value {
    let mut body = json!({"model": request.model.name, "stream": true});
    body["messages"] = request.entries().into_iter().flat_map(|entry| messages(entry, request)).collect();
    // Many compatible hosts silently ignore the newer name, which would leave the output unlimited.
    let newer_name = request.is_for_gpt() == request.dialect.allows(Feature::UsualLimitName);
    body[if newer_name { "max_completion_tokens" } else { "max_tokens" }] = request.max_output.into();
    if request.dialect.allows(Feature::StreamOptions) {
        body["stream_options"] = json!({"include_usage": true});
    }
    if !request.tools.is_empty() {
        body["tools"] = request.tools.iter().map(tool).collect();
    }
    if let Some(schema) = request.schema {
        body["response_format"] =
            json!({"type": "json_schema", "json_schema": {"name": "answer", "strict": true, "schema": schema}});
    }
    if let Some(effort) = request.effort {
        body["reasoning_effort"] = effort.name().into();
    }
    request.add_openai_cache_fields(&mut body);
    body
}

fn messages(entry: Entry<'_>, request: &Request<'_>) -> Vec<Value> {
    // Every host takes a plain string, so parts are used only to carry a breakpoint.
    let message = |role: &str, texts: &[Text<'_>]| {
        let content = if texts.iter().any(|text| text.breakpoint) {
            texts.iter().map(|text| request.part("text", &text.text, text.breakpoint)).collect()
        } else {
            Value::from(texts.iter().map(|text| &*text.text).collect::<Vec<_>>().join("\n\n"))
        };
        Value::from_iter([("role", role.into()), ("content", content)])
    };
    match entry {
        Entry::System(text) => vec![message("system", &[text])],
        Entry::User(texts) => vec![message("user", &texts)],
        Entry::Model(messages) => messages.iter().map(|message| replay(message, request)).collect(),
        Entry::Result { result, breakpoint } => {
            let mut message = message("tool", &[Text { text: result.text.as_str().into(), breakpoint }]);
            message["tool_call_id"] = json!(result.id);
            vec![message]
        }
    }
}

fn tool(tool: &ToolSpec) -> Value {
    json!({
        "type": "function",
        "function": {"name": tool.name, "description": tool.description, "parameters": tool.parameters},
    })
}

fn replay(message: &Value, request: &Request<'_>) -> Value {
    let mut message = message.as_object().cloned().unwrap_or_default();
    if !request.dialect.allows(Feature::Reasoning) {
        message.retain(|key, _| !key.starts_with("reasoning") && key != "thinking_blocks");
    } else if !request.dialect.allows(Feature::RepliesWithoutReasoning) {
        message.entry("reasoning_content").or_insert("".into());
    }
    message.into()
}

#[derive(Default)]
pub struct Completion {
    text: String,
    refused: bool,
    calls: Vec<Call>,
    reasoning: Reasoning,
}

#[derive(Default)]
struct Call {
    index: Option<u64>,
    id: String,
    name: String,
    arguments: String,
    /// Holds Gemini's thought signature.
    extra_content: Option<Value>,
}

impl Decoder for Completion {
    fn event(&mut self, chunk: Value, progress: &mut Progress) -> Result<(), Fault> {
        self.add(&chunk, "delta", progress)
    }

    fn whole(&mut self, completion: Value, progress: &mut Progress) -> Result<(), Fault> {
        self.add(&completion, "message", progress)
    }

    fn finish(self: Box<Self>) -> Output {
        let mut message = json!({"role": "assistant", "content": self.text});
        let (calls, replayed): (Vec<_>, Vec<_>) =
            self.calls.into_iter().enumerate().map(|(position, call)| call.finish(position)).unzip();
        if !calls.is_empty() {
            message["tool_calls"] = replayed.into();
            if self.text.is_empty() {
                message["content"] = Value::Null;
            }
        }
        self.reasoning.add_to(&mut message);
        Output { text: self.text, calls, items: vec![message] }
    }
}

impl Completion {
    fn add(&mut self, chunk: &Value, field: &str, progress: &mut Progress) -> Result<(), Fault> {
        let (usage, bytes_before) =
            (openai_usage(&chunk["usage"], "prompt_tokens", "completion_tokens"), progress.output_bytes);
        progress.usage = usage.or(progress.usage);
        let added = self.add_choice(chunk, field, progress);
        progress.output_is_counted =
            usage.is_some() || (progress.output_is_counted && progress.output_bytes == bytes_before);
        added
    }

    fn add_choice(&mut self, chunk: &Value, field: &str, progress: &mut Progress) -> Result<(), Fault> {
        reject_error(chunk)?;
        let Some(choice) = chunk["choices"].get(0) else { return Ok(()) };
        reject_error(choice)?;
        progress.generating = true;

        let delta = &choice[field];
        let parts = list(&delta["content"]).iter().filter(|part| part["type"] == "text").map(|part| &part["text"]);
        let text: String = parts.chain([&delta["content"]]).map(string).collect();
        let reasoning = string(&delta["reasoning_content"]);
        progress.output_bytes += text.len() + reasoning.len().max(string(&delta["reasoning"]).len());
        self.text.push_str(&text);
        self.reasoning.take_in(delta)?;
        self.refused |= !string(&delta["refusal"]).is_empty();
        for call in list(&delta["tool_calls"]) {
            self.add_call(call, progress)?;
        }
        // A gateway may follow a bad ending with a plain `stop`, so the first one stands.
        if let reason = string(&choice["finish_reason"])
            && !reason.is_empty()
            && matches!(progress.ending, None | Some(Ending::Complete))
        {
            progress.ending =
                Some(if self.refused { Ending::Failed(Error::Refused) } else { Ending::from_reason(reason) });
        }
        Ok(())
    }

    fn add_call(&mut self, piece: &Value, progress: &mut Progress) -> Result<(), Fault> {
        let (index, id, name) = (piece["index"].as_u64(), string(&piece["id"]), string(&piece["function"]["name"]));
        // Some hosts give every call the same index, or none, or no id.
        let continues =
            |call: &Call| call.index == index && if id.is_empty() { name.is_empty() } else { call.id == id };
        let position = self.calls.iter().rposition(continues).unwrap_or(self.calls.len());
        if position == self.calls.len() {
            check_room(&self.calls)?;
            self.calls.push(Call { index, id: id.to_owned(), ..Call::default() });
        }
        let call = &mut self.calls[position];
        if !name.is_empty() {
            name.clone_into(&mut call.name);
        }
        let arguments = match &piece["function"]["arguments"] {
            object @ Value::Object(_) => &object.to_string(),
            other => string(other),
        };
        progress.output_bytes += arguments.len();
        call.arguments.push_str(arguments);
        if let extra @ Value::Object(_) = &piece["extra_content"] {
            call.extra_content = Some(extra.clone());
        }
        Ok(())
    }
}

impl Call {
    /// The call for the caller, and as it is replayed.
    fn finish(self, position: usize) -> (ToolCall, Value) {
        let id = if self.id.is_empty() { format!("call_{position}") } else { self.id };
        let arguments = parse_arguments(&self.arguments);
        // Hosts parse replayed arguments, and refuse the request if they are broken.
        let sound = if arguments.is_object() { arguments.to_string() } else { "{}".to_owned() };
        let mut replayed = json!({"id": id, "type": "function", "function": {"name": self.name, "arguments": sound}});
        if let Some(extra) = self.extra_content {
            replayed["extra_content"] = extra;
        }
        (ToolCall { id, name: self.name, arguments }, replayed)
    }
}
