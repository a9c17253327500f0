//! A reply as server-sent events, in each wire format.

use serde_json::{Value, json};

use super::billing::Bill;
use super::prompt::{Prompt, Wire};
use super::reply::{Ending, Reply};

pub fn render(prompt: &Prompt, reply: &Reply, bill: Bill) -> String {
    let first_call = prompt.tool_results.len();
    let numbered = reply.calls.iter().zip(first_call..);
    let calls: Vec<_> =
        numbered.map(|((name, input), number)| (format!("call_{number}"), name.as_str(), input.to_string())).collect();
    let events = match prompt.wire {
        Wire::Messages => messages(reply, &calls, bill),
        Wire::Responses => responses(reply, &calls, bill),
        Wire::Chat => chat(reply, &calls, bill),
    };
    let line = |event: &Value| match event["type"].as_str() {
        Some(name) => format!("event: {name}\ndata: {event}\n\n"),
        None => format!("data: {event}\n\n"),
    };
    let done = prompt.wire == Wire::Chat && !matches!(reply.ending, Ending::Cut | Ending::Error);
    events.iter().map(line).chain(done.then(|| "data: [DONE]\n\n".into())).collect()
}

/// The call's id, the tool's name and its arguments as JSON text.
type ToolCall<'a> = (String, &'a str, String);

fn messages(reply: &Reply, calls: &[ToolCall], bill: Bill) -> Vec<Value> {
    let usage = |output| {
        json!({
            "input_tokens": bill.fresh,
            "cache_creation_input_tokens": bill.cache_write,
            "cache_read_input_tokens": bill.cache_read,
            "output_tokens": output,
        })
    };
    let mut blocks = Vec::new();
    if calls.is_empty() {
        let deltas = halves(&reply.text).map(|text| json!({"type": "text_delta", "text": text}));
        blocks.push((json!({"type": "text", "text": ""}), deltas));
    }
    for (id, name, input) in calls {
        let deltas = halves(input).map(|part| json!({"type": "input_json_delta", "partial_json": part}));
        blocks.push((json!({"type": "tool_use", "id": id, "name": name, "input": {}}), deltas));
    }

    let message = json!({"id": "msg_1", "type": "message", "role": "assistant", "content": [], "usage": usage(0)});
    let mut events = vec![json!({"type": "message_start", "message": message}), json!({"type": "ping"})];
    for (index, (block, deltas)) in blocks.into_iter().enumerate() {
        events.push(json!({"type": "content_block_start", "index": index, "content_block": block}));
        events.extend(deltas.map(|delta| json!({"type": "content_block_delta", "index": index, "delta": delta})));
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    let reason = match reply.ending {
        Ending::Cut => return events,
        Ending::Error => {
            events.push(json!({"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}));
            return events;
        }
        Ending::OutputLimit => "max_tokens",
        Ending::Refusal => "refusal",
        Ending::Finished if calls.is_empty() => "end_turn",
        Ending::Finished => "tool_use",
    };
    events.push(json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage(bill.output)}));
    events.push(json!({"type": "message_stop"}));
    events
}

fn responses(reply: &Reply, calls: &[ToolCall], bill: Bill) -> Vec<Value> {
    let mut events = vec![json!({"type": "response.created", "response": {"id": "resp_1", "status": "in_progress"}})];
    let mut output = Vec::new();
    if reply.ending == Ending::Refusal {
        let content = json!([{"type": "refusal", "refusal": "I cannot help with that."}]);
        output.push(json!({"type": "message", "id": "msg_1", "role": "assistant", "content": content}));
    } else if calls.is_empty() {
        let delta = |text| json!({"type": "response.output_text.delta", "output_index": 0, "delta": text});
        events.extend(halves(&reply.text).map(delta));
        let content = json!([{"type": "output_text", "text": reply.text, "annotations": []}]);
        output.push(json!({"type": "message", "id": "msg_1", "role": "assistant", "content": content}));
    }
    for (id, name, input) in calls {
        output.push(
            json!({"type": "function_call", "id": format!("fc_{id}"), "call_id": id, "name": name, "arguments": input}),
        );
    }
    for (index, item) in output.iter().enumerate() {
        events.push(json!({"type": "response.output_item.done", "output_index": index, "item": item}));
    }

    let details = json!({"cached_tokens": bill.cache_read, "cache_write_tokens": bill.cache_write});
    let usage = json!({"input_tokens": bill.input(), "input_tokens_details": details, "output_tokens": bill.output});
    let mut response = json!({"id": "resp_1", "output": output, "usage": usage});
    let status = match reply.ending {
        Ending::Cut => return events,
        Ending::Error => {
            response["error"] = json!({"code": "server_error", "message": "The server had an error."});
            "failed"
        }
        Ending::OutputLimit => {
            response["incomplete_details"] = json!({"reason": "max_output_tokens"});
            "incomplete"
        }
        Ending::Finished | Ending::Refusal => "completed",
    };
    response["status"] = status.into();
    events.push(json!({"type": format!("response.{status}"), "response": response}));
    events
}

fn chat(reply: &Reply, calls: &[ToolCall], bill: Bill) -> Vec<Value> {
    let chunk =
        |delta, reason: Option<&str>| json!({"choices": [{"index": 0, "delta": delta, "finish_reason": reason}]});
    let mut events = vec![chunk(json!({"role": "assistant"}), None)];
    if calls.is_empty() {
        events.extend(halves(&reply.text).map(|text| chunk(json!({"content": text}), None)));
    }
    for (index, (id, name, input)) in calls.iter().enumerate() {
        let [start, rest] = halves(input);
        let start =
            json!({"index": index, "id": id, "type": "function", "function": {"name": name, "arguments": start}});
        let rest = json!({"index": index, "function": {"arguments": rest}});
        events.extend([start, rest].map(|call| chunk(json!({"tool_calls": [call]}), None)));
    }
    let reason = match reply.ending {
        Ending::Cut => return events,
        Ending::Error => {
            events.push(json!({"error": {"code": 502, "message": "The upstream host failed."}}));
            return events;
        }
        Ending::OutputLimit => "length",
        Ending::Refusal => "content_filter",
        Ending::Finished if calls.is_empty() => "stop",
        Ending::Finished => "tool_calls",
    };
    events.push(chunk(json!({}), Some(reason)));
    let details = json!({"cached_tokens": bill.cache_read, "cache_write_tokens": bill.cache_write});
    let usage =
        json!({"prompt_tokens": bill.input(), "prompt_tokens_details": details, "completion_tokens": bill.output});
    events.push(json!({"choices": [], "usage": usage}));
    events
}

/// Text always arrives in two deltas, so that a client has to join them.
fn halves(text: &str) -> [&str; 2] {
    text.split_at(text.floor_char_boundary(text.len() / 2)).into()
}
