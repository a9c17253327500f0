//! What each protocol sends, and what it makes of a good response.

use super::*;
use crate::domain::usage::Usage;

fn breakpoints(body: &Value) -> usize {
    let text = body.to_string();
    text.matches("cache_control").count() + text.matches("prompt_cache_breakpoint").count()
}

#[tokio::test]
async fn an_answer_comes_with_its_bill_and_without_reasoning() {
    for protocol in ALL {
        let host = Host::new(protocol, [stream(&events(protocol, "{\"a\": \"日本\"}", "stop"))]).await;
        let Attempt { usage, result } = host.ask().await;
        assert_eq!(result, answered("{\"a\": \"日本\"}"));
        let cost = Some(0.00151);
        assert_eq!(
            usage,
            Usage {
                input_tokens: 400,
                cache_write_tokens: 300,
                cached_tokens: 600,
                output_tokens: 50,
                cost,
                ..Usage::default()
            }
        );
        assert_eq!(host.first_tokens.load(Ordering::Relaxed), 1);
        assert!(host.requests().await.iter().all(|request| request.headers["x-reviewer-task"] == "review.errors.1"));
    }
}

#[tokio::test]
async fn a_first_request_caches_the_shared_part_only() {
    for (protocol, content) in
        [(Messages, "/messages/0/content"), (Responses, "/input/1/content"), (Chat, "/messages/1/content")]
    {
        let host = Host::new(protocol, [answer(protocol), answer(protocol), answer(protocol)]).await;
        for prompt in [prompt(), Prompt { cache: false, ..prompt() }, Prompt { shared: cleared(""), ..prompt() }] {
            host.send(&mut Transcript::new(prompt)).await.result.unwrap();
        }
        let bodies = host.bodies().await;
        assert_eq!(bodies.iter().map(breakpoints).collect::<Vec<_>>(), [1, 0, 1]);
        let shared = &bodies[0].pointer(content).unwrap()[0];
        assert_eq!((&shared["text"], breakpoints(shared)), (&json!("The change."), 1));
        assert_eq!(breakpoints(bodies[2].pointer(content).unwrap()), 0);
        assert_eq!(bodies[0]["prompt_cache_options"]["mode"] == "explicit", protocol != Messages);
    }
}

#[tokio::test]
async fn a_tool_loop_replays_reasoning_and_moves_its_breakpoints() {
    for protocol in ALL {
        let calls = std::iter::repeat_n(stream(&events(protocol, "", "tool_calls")), 4);
        let host = Host::new(protocol, calls.chain([answer(protocol)])).await;
        let mut transcript = Transcript::new(prompt());
        for _ in 0..4 {
            let before = transcript.bytes();
            let call = ToolCall { id: "c1".into(), name: "read_file".into(), arguments: json!({"path": "a.rs"}) };
            assert_eq!(host.send(&mut transcript).await.result, Ok(Reply::ToolCalls(vec![call])));
            transcript.add_results(result("c1"), Some(cleared("Answer now.")));
            assert!(transcript.bytes() > before);
        }
        assert_eq!(host.send(&mut transcript).await.result, answered("{}"));
        let bodies = host.bodies().await;
        assert_eq!(bodies.iter().map(breakpoints).collect::<Vec<_>>(), [1, 2, 3, 3, 3]);
        let second = bodies[1].to_string();
        let order = ["sealed", "fn main", "Answer now."].map(|text| second.find(text).unwrap());
        assert!(order.is_sorted() && !second.contains("\"text\":\"\""), "{second}");
    }
}

#[tokio::test]
async fn plain_json_is_read_although_a_stream_was_asked_for() {
    let message = json!({"content": [{"type": "text", "text": "{}"}], "stop_reason": "end_turn"});
    let response = events(Responses, "{}", "stop").pop().unwrap()["response"].take();
    let completion = json!({"choices": [{"message": {"content": "{}"}, "finish_reason": "stop"}]});
    for (protocol, body) in [(Messages, message), (Responses, response), (Chat, completion)] {
        let host = Host::new(protocol, [raw(format!("\n{body:#}"))]).await;
        let attempt = host.ask().await;
        assert_eq!(attempt.result, answered("{}"));
        assert!(attempt.usage.input_tokens > 0 && attempt.usage.output_tokens > 0);
        assert_eq!(host.first_tokens.load(Ordering::Relaxed), 1);
    }
}

#[tokio::test]
async fn a_byte_order_mark_crlf_and_a_missing_last_line_end_change_nothing() {
    let events: Vec<_> = events(Messages, "{}", "stop").iter().map(|event| format!("data: {event}")).collect();
    let host = Host::new(Messages, [raw(format!("\u{feff}{}", events.join("\r\n\r\n")))]).await;
    let attempt = host.ask().await;
    assert_eq!((attempt.result, attempt.usage.input_tokens), (answered("{}"), 400));
}

#[tokio::test]
async fn data_may_span_lines_and_pings_are_skipped() {
    let data = format!("{:#}", chunk(json!({"content": "{}"}), Some("stop"))).replace('\n', "\ndata:");
    let body = format!("event: ping\ndata: 12:00\n\ndata:\n\nid: 1\ndata: {data}\n\ndata: [DONE]\n\ndata: junk\n\n");
    assert_eq!(Host::new(Chat, [raw(body)]).await.ask().await.result, answered("{}"));
}

#[tokio::test]
async fn broken_arguments_reach_the_caller_and_are_not_replayed() {
    let call = json!({"tool_calls": [{"id": "c1", "function": {"name": "read_file", "arguments": "{\"pa"}}]});
    let host = Host::new(Chat, [stream(&[chunk(call, Some("tool_calls"))]), answer(Chat)]).await;
    let mut transcript = Transcript::new(prompt());
    let Ok(Reply::ToolCalls(calls)) = host.send(&mut transcript).await.result else { panic!("no call") };
    assert_eq!(calls[0].arguments, "{\"pa");
    transcript.add_results(result("c1"), None);
    host.send(&mut transcript).await.result.unwrap();
    assert_eq!(host.bodies().await[1]["messages"][2]["tool_calls"][0]["function"]["arguments"], "{}");
}
