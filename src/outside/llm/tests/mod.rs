//! The client against a scripted host.

mod failures;
mod hosts;
mod protocols;

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};
use wiremock::matchers::{method, path};
use wiremock::{Mock, MockServer, ResponseTemplate};

use super::dialect::Protocol;
use super::dialect::Protocol::{Chat, Messages, Responses};
use super::*;
use crate::config::Effort;
use crate::door::{Cleared, Door};
use crate::outside::net::Network;

const KEY: &str = "sk-test-0123456789";
const ALL: [Protocol; 3] = [Messages, Responses, Chat];
const CLAUDE: &str = "claude-sonnet-5-6";
const GPT: &str = "gpt-6.2-sol";
const LOCAL: &str = "llama3.1:latest";

pub fn config(provider: Provider, model: &str, url: &str) -> Config {
    Config {
        provider,
        model: model.to_owned(),
        base_url: Some(url.to_owned()),
        api_key: Some(KEY.into()),
        auth_token: None,
        federation: None,
        headers: vec![("x-gateway".to_owned(), "Token gateway-secret".into())],
        effort: Some(Effort::High),
        price: None,
        window: None,
    }
}

fn cleared(text: &str) -> &'static Cleared {
    Box::leak(Box::new(Door::default().text(text)))
}

fn prompt() -> Prompt<'static> {
    static SCHEMA: LazyLock<Value> = LazyLock::new(|| json!({"type": "object", "title": "the-schema"}));
    static TOOLS: LazyLock<[ToolSpec; 1]> = LazyLock::new(|| {
        [ToolSpec { name: "read_file".into(), description: "Reads.".into(), parameters: json!({"type": "object"}) }]
    });
    let (system, shared, own) = (cleared("Review."), cleared("The change."), cleared("Your rules."));
    Prompt { task: "review.errors.1", system, shared, own, tools: &*TOOLS, schema: &SCHEMA, cache: true }
}

/// Speaks one protocol, and answers 404 to the others.
struct Host {
    server: MockServer,
    protocol: Protocol,
    client: Client,
    first_tokens: AtomicUsize,
}

impl Host {
    async fn new(protocol: Protocol, script: impl IntoIterator<Item = ResponseTemplate>) -> Self {
        Self::serving(if protocol == Messages { CLAUDE } else { GPT }, protocol, script).await
    }

    async fn serving(model: &str, protocol: Protocol, script: impl IntoIterator<Item = ResponseTemplate>) -> Self {
        let server = MockServer::start().await;
        for response in script {
            let mock = Mock::given(method("POST")).and(path(format!("/{}", protocol.path())));
            mock.respond_with(response).up_to_n_times(1).mount(&server).await;
        }
        let provider = if protocol == Messages { Provider::Anthropic } else { Provider::OpenAi };
        let client = Client::new(config(provider, model, &server.uri()), Network::default().client().unwrap()).unwrap();
        Self { server, protocol, client, first_tokens: AtomicUsize::new(0) }
    }

    fn with(self, change: impl FnOnce(&mut Config)) -> Self {
        let provider = if self.protocol == Messages { Provider::Anthropic } else { Provider::OpenAi };
        let mut config = config(provider, &self.client.model().name, &self.server.uri());
        change(&mut config);
        Self { client: Client::new(config, Network::default().client().unwrap()).unwrap(), ..self }
    }

    /// The second reply of one conversation.
    async fn ask_twice(&self) -> Result<Reply, Error> {
        let mut transcript = Transcript::new(prompt());
        self.send(&mut transcript).await.result?;
        transcript.add_message(cleared("Again."));
        self.send(&mut transcript).await.result
    }

    async fn send(&self, transcript: &mut Transcript<'_>) -> Attempt {
        self.client.send(transcript, 16_000, &|| _ = self.first_tokens.fetch_add(1, Ordering::Relaxed)).await
    }

    async fn ask(&self) -> Attempt {
        self.send(&mut Transcript::new(prompt())).await
    }

    async fn requests(&self) -> Vec<wiremock::Request> {
        self.server.received_requests().await.unwrap()
    }

    /// Of the requests in the host's own protocol.
    async fn bodies(&self) -> Vec<Value> {
        let ours =
            self.requests().await.into_iter().filter(|request| request.url.path().ends_with(self.protocol.path()));
        ours.map(|request| request.body_json().unwrap()).collect()
    }
}

fn raw(text: impl Into<Vec<u8>>) -> ResponseTemplate {
    ResponseTemplate::new(200).set_body_raw(text, "text/event-stream")
}

fn stream(events: &[Value]) -> ResponseTemplate {
    raw(events.iter().map(|event| format!(": keep-alive\n\ndata: {event}\n\n")).collect::<String>())
}

fn refusal(status: u16, message: &str) -> ResponseTemplate {
    ResponseTemplate::new(status).set_body_json(json!({"error": {"message": message}}))
}

fn answer(protocol: Protocol) -> ResponseTemplate {
    stream(&events(protocol, "{}", "stop"))
}

fn answered(text: &str) -> Result<Reply, Error> {
    Ok(Reply::Answer(text.to_owned()))
}

fn chunk(delta: Value, reason: Option<&str>) -> Value {
    json!({"choices": [{"index": 0, "delta": delta, "finish_reason": reason}]})
}

fn result(id: &str) -> Vec<ToolResult> {
    vec![ToolResult { id: id.to_owned(), text: Cleared::literal("fn main() {}"), is_error: false }]
}

/// Reasoning, the text and, if `reason` is `tool_calls`, one call. Of 1,000 input tokens 600 are read from the cache
/// and 300 written to it; 50 are output.
fn events(protocol: Protocol, text: &str, reason: &str) -> Vec<Value> {
    let calls = reason == "tool_calls";
    let arguments = ["{\"path\":", "\"a.rs\"}"];
    let details = json!({"cached_tokens": 600, "cache_write_tokens": 300});
    match protocol {
        Messages => {
            let start = |index, block| json!({"type": "content_block_start", "index": index, "content_block": block});
            let delta = |index, delta| json!({"type": "content_block_delta", "index": index, "delta": delta});
            let usage =
                json!({"input_tokens": 100, "cache_creation_input_tokens": 300, "cache_read_input_tokens": 600});
            let mut events = vec![
                json!({"type": "message_start", "message": {"usage": usage}}),
                start(0, json!({"type": "thinking", "thinking": "", "signature": ""})),
                delta(0, json!({"thinking": "Hm."})),
                delta(0, json!({"signature": "sealed"})),
                start(1, json!({"type": "text", "text": ""})),
                delta(1, json!({"text": text})),
            ];
            if calls {
                events.push(start(2, json!({"type": "tool_use", "id": "c1", "name": "read_file", "input": {}})));
                events.extend(arguments.map(|piece| delta(2, json!({"partial_json": piece}))));
            }
            let reason = match reason {
                "stop" => "end_turn",
                "tool_calls" => "tool_use",
                "length" => "max_tokens",
                "content_filter" => "refusal",
                other => other,
            };
            let usage = json!({"input_tokens": null, "output_tokens": 50});
            events.push(json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}));
            events.push(json!({"type": "message_stop"}));
            events
        }
        Responses => {
            let said =
                json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]});
            let call =
                json!({"type": "function_call", "call_id": "c1", "name": "read_file", "arguments": arguments.concat()});
            let thought = json!({"type": "reasoning", "summary": [], "encrypted_content": "sealed"});
            let cause = if reason == "length" { "max_output_tokens" } else { reason };
            let (status, incomplete) = if calls || reason == "stop" {
                ("completed", None)
            } else {
                ("incomplete", Some(json!({"reason": cause})))
            };
            let response = json!({
                "status": status, "error": null, "incomplete_details": incomplete,
                "output": [thought, if calls { call } else { said }],
                "usage": {"input_tokens": 1000, "output_tokens": 50, "input_tokens_details": details},
            });
            vec![
                json!({"type": "response.created"}),
                json!({"type": "response.output_text.delta", "delta": text}),
                json!({"type": format!("response.{status}"), "response": response}),
            ]
        }
        Chat => {
            let call = |call| chunk(json!({"tool_calls": [call]}), None);
            let mut events =
                vec![chunk(json!({"reasoning_content": "sealed"}), None), chunk(json!({"content": text}), None)];
            if calls {
                events.push(call(json!({"index": 0, "id": "c1", "function": {"name": "read_file"}})));
                events.extend(arguments.map(|piece| call(json!({"index": 0, "function": {"arguments": piece}}))));
            }
            let usage = json!({"prompt_tokens": 1000, "completion_tokens": 50, "prompt_tokens_details": details});
            events.extend([chunk(json!({}), Some(reason)), json!({"choices": [], "usage": usage})]);
            events
        }
    }
}
