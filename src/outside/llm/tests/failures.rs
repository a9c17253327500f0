//! Every way in which an attempt ends badly.

use std::mem::discriminant;
use std::time::Duration;

use super::*;
use crate::domain::usage::Usage;

fn is_transient(attempt: &Attempt) -> bool {
    matches!(attempt.result, Err(Error::Transient { .. }))
}

#[tokio::test]
async fn a_bad_ending_is_billed_and_is_never_an_answer() {
    let endings = [
        ("length", Error::Truncated),
        ("content_filter", Error::Refused),
        ("bio_policy", Error::Refused),
        ("model_context_window_exceeded", Error::TooLong),
        ("schema_enforcement_failed", Error::transient("the model stopped early: schema_enforcement_failed")),
    ];
    for protocol in ALL {
        let host = Host::new(protocol, endings.iter().map(|(reason, _)| stream(&events(protocol, "{}", reason)))).await;
        let mut transcript = Transcript::new(prompt());
        for (_, error) in &endings {
            let attempt = host.send(&mut transcript).await;
            assert_eq!((attempt.result, attempt.usage.output_tokens), (Err(error.clone()), 50));
        }
        assert!(host.bodies().await.windows(2).all(|pair| pair[0] == pair[1]));
    }
}

#[tokio::test]
async fn a_refusal_beside_a_normal_ending_is_a_refusal() {
    let output = json!([{"type": "message", "content": [{"type": "refusal", "refusal": "No."}]}]);
    let response = json!({"type": "response.completed", "response": {"status": "completed", "output": output}});
    for (protocol, event) in [(Responses, response), (Chat, chunk(json!({"refusal": "No."}), Some("stop")))] {
        assert_eq!(Host::new(protocol, [stream(&[event])]).await.ask().await.result, Err(Error::Refused));
    }
}

#[tokio::test]
async fn a_cut_or_failed_stream_is_transient_and_costs_its_whole_output_limit() {
    let failed = json!({"type": "response.failed", "response": {"error": {"code": "server_error", "message": "Oh."}}});
    let overloaded = json!({"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}});
    let upstream = json!({"error": {"code": 502, "message": "Provider returned error"}});
    for (protocol, kept, error) in [(Messages, 6, overloaded), (Responses, 2, failed), (Chat, 2, upstream)] {
        let cut = events(protocol, &"x".repeat(400), "stop")[..kept].to_vec();
        let host = Host::new(protocol, [stream(&cut), stream(&[cut, vec![error]].concat())]).await;
        for attempt in [host.ask().await, host.ask().await] {
            assert!(is_transient(&attempt), "{attempt:?}");
            assert!(attempt.usage.input_tokens > 0 && attempt.usage.output_tokens == 16_000, "{attempt:?}");
        }
    }
}

#[tokio::test]
async fn a_request_that_the_host_may_have_worked_on_in_silence_costs_its_worst_case() {
    let unreported = [chunk(json!({"content": "{}"}), Some("stop"))];
    let failed = [json!({"error": {"code": "server_error", "message": "Oh."}})];
    let host = Host::new(Chat, [stream(&unreported), stream(&failed), refusal(504, "Gateway timeout")]).await;
    let worst = host.client.model().worst_case(Transcript::new(prompt()).bytes(), 16_000);
    for _ in 0..3 {
        assert_eq!(host.ask().await.usage, Usage { assumed: true, ..worst });
    }
}

#[tokio::test]
async fn output_that_was_counted_only_as_it_began_costs_its_whole_limit() {
    let mut messages = events(Messages, "{}", "stop");
    messages[0]["message"]["usage"]["output_tokens"] = 1.into();
    messages[6]["usage"].take();
    let mut chat = events(Chat, "{}", "stop");
    chat.pop();
    chat[0]["usage"] = json!({"prompt_tokens": 1000, "completion_tokens": 1});
    for (protocol, events) in [(Messages, messages), (Chat, chat)] {
        let Attempt { usage, result } = Host::new(protocol, [stream(&events)]).await.ask().await;
        assert_eq!((result, usage.context(), usage.output_tokens, usage.assumed), (answered("{}"), 1000, 16_000, true));
    }
}

#[tokio::test]
async fn errors_are_classed_and_cost_nothing() {
    let (transient, quota) = (Error::transient(""), Error::Quota(String::new()));
    let (misconfigured, invalid) = (Error::Misconfigured(String::new()), Error::Invalid(String::new()));
    let throttled = Error::Throttled(Throttle { cause: "", wait: None, message: String::new() });
    let blocked = Error::Blocked(String::new());
    let cases = [
        (429, json!({"error": {"code": "rate_limit_exceeded"}}), &throttled),
        (200, json!({"error": {"type": "tokens", "code": "rate_limit_exceeded"}}), &throttled),
        (200, json!({"error": {"code": "429", "message": "Deployment busy."}}), &throttled),
        (402, json!({"error": {"metadata": {"limit_source": "openrouter_in_flight_budget"}}}), &throttled),
        (503, json!({"error": {"message": "Try again in 30s."}}), &throttled),
        (200, json!({"error": {"type": "overloaded_error"}}), &throttled),
        (200, json!({"error": {"code": "bio_policy"}}), &blocked),
        (200, json!({"error": {"code": "misalignment_policy_violation"}}), &blocked),
        (200, json!({"error": {"code": "data_residency_mismatch"}}), &blocked),
        (403, json!({"error": {"message": "This model requires moderation. Your input was flagged."}}), &blocked),
        (529, json!({"error": {"type": "overloaded_error"}}), &throttled),
        (502, json!("Bad gateway"), &transient),
        (429, json!({"error": {"code": "insufficient_quota"}}), &quota),
        (429, json!({"error": {"details": {"error_code": "enforced_spend_limit_reached"}}}), &quota),
        (200, json!({"error": {"code": 402, "message": "Insufficient credits"}}), &quota),
        (401, json!({}), &misconfigured),
        (403, json!({}), &misconfigured),
        (404, json!({"error": {"message": "model 'x' not found"}}), &misconfigured),
        (400, json!([{"error": {"message": "API key not valid."}}]), &misconfigured),
        (400, json!({"error": {"message": "prompt is too long: 9 tokens > 8 maximum"}}), &Error::TooLong),
        (400, json!({"error": {"code": "context_length_exceeded"}}), &Error::TooLong),
        (400, json!({"error": {"type": "exceed_context_size_error"}}), &Error::TooLong),
        (500, json!({"error": {"message": "Context size has been exceeded."}}), &Error::TooLong),
        (413, json!({}), &Error::TooLong),
        (400, json!({"error": {"code": "content_filter"}}), &blocked),
        (400, json!({"error": {"message": "Something else."}}), &invalid),
    ];
    for protocol in ALL {
        let script = cases.iter().map(|(status, body, _)| ResponseTemplate::new(*status).set_body_json(body));
        let host = Host::new(protocol, script).await;
        for (_, body, expected) in &cases {
            let Attempt { usage, result } = host.ask().await;
            assert_eq!(discriminant(&result.unwrap_err()), discriminant(*expected), "{protocol:?} {body}");
            assert_eq!(usage, Usage::default());
        }
        assert_eq!(host.first_tokens.load(Ordering::Relaxed), 0);
    }
}

#[tokio::test]
async fn the_hosts_wait_is_passed_on() {
    for (name, value, expected) in [
        ("retry-after", "7", Some(Duration::from_secs(7))),
        ("retry-after-ms", "250", Some(Duration::from_millis(250))),
        ("retry-after", "Wed, 21 Oct 2015 07:28:00 GMT", Some(Duration::ZERO)),
        ("retry-after", "-1e999", None),
        ("x-ratelimit-reset-tokens", "3s", Some(Duration::from_secs(3))),
        ("x-ratelimit-reset-requests", "6m0s", Some(Duration::from_mins(6))),
    ] {
        let result = Host::new(Messages, [refusal(429, "").insert_header(name, value)]).await.ask().await.result;
        assert!(matches!(result, Err(Error::Throttled(Throttle { wait, .. })) if wait == expected), "{value}");
    }
}

#[tokio::test]
async fn echoed_secrets_are_hidden() {
    let echo = format!("Incorrect: {KEY}, {} and gateway-secret", KEY.replace('-', "%2D"));
    let host = Host::new(Messages, [refusal(401, &echo), stream(&[json!({"error": echo})])]).await;
    for attempt in [host.ask().await, host.ask().await] {
        assert!(attempt.result.unwrap_err().to_string().contains("Incorrect: ***, *** and ***"));
    }
}

#[tokio::test]
async fn a_redirect_to_another_host_is_not_followed() {
    let elsewhere = MockServer::start().await;
    for status in [302, 307] {
        let host =
            Host::new(Messages, [ResponseTemplate::new(status).insert_header("location", elsewhere.uri())]).await;
        assert!(matches!(host.ask().await.result, Err(Error::Misconfigured(_))));
    }
    assert!(elsewhere.received_requests().await.unwrap().is_empty());
}

#[tokio::test]
async fn silence_ends_the_attempt() {
    let mut host = Host::new(Messages, [answer(Messages).set_delay(Duration::from_secs(3600))]).await;
    host.client.idle_limit = Duration::from_millis(20);
    assert!(is_transient(&host.ask().await));
}

#[tokio::test]
async fn an_endless_line_or_answer_is_refused() {
    let long = vec![chunk(json!({"content": "x".repeat(1 << 20)}), None); 5];
    let host = Host::new(Chat, [raw(vec![b'x'; 9 << 20]), stream(&long)]).await;
    for attempt in [host.ask().await, host.ask().await] {
        assert!(matches!(attempt.result, Err(Error::Invalid(_))));
    }
}

#[tokio::test]
async fn nonsense_is_an_error() {
    let bodies = [
        "",
        "<html>",
        "{}",
        "{",
        "data: 1\n\n",
        "data: {\"choices\": [7]}\n\n",
        "data: [DONE]\n\n",
        "\u{feff}\u{feff}x",
    ];
    for protocol in ALL {
        let host = Host::new(protocol, bodies.map(raw)).await;
        for body in bodies {
            assert!(host.ask().await.result.is_err(), "{protocol:?} {body}");
        }
    }
}
