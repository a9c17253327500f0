//! Negotiation, and the habits of compatible hosts.

use super::*;

#[tokio::test]
async fn responses_falls_back_to_chat_once() {
    let host = Host::new(Chat, [answer(Chat), answer(Chat)]).await;
    assert_eq!([host.ask().await.result, host.ask().await.result], [answered("{}"), answered("{}")]);
    let paths: Vec<_> = host.requests().await.iter().map(|request| request.url.path().to_owned()).collect();
    assert_eq!(paths, ["/responses", "/chat/completions", "/chat/completions"]);
}

#[tokio::test]
async fn an_unknown_model_is_no_reason_to_fall_back() {
    let host = Host::new(Responses, [refusal(404, "The model `gpt-9` does not exist")]).await;
    assert!(host.ask().await.result.unwrap_err().to_string().contains("check model"));
    assert_eq!(host.requests().await.len(), 1);
}

#[tokio::test]
async fn a_refused_feature_is_dropped_and_stays_dropped() {
    for (protocol, status, message, field) in [
        (Messages, 400, "output_config.format: Extra inputs are not permitted", "/output_config/format"),
        (Messages, 400, "This model does not support the effort parameter.", "/output_config/effort"),
        (Messages, 400, "cache_control: Extra inputs are not permitted", "/messages/0/content/0/cache_control"),
        (Responses, 400, "Unknown parameter: 'prompt_cache_options'.", "/prompt_cache_key"),
        (Responses, 400, "Encrypted content is not supported with this model.", "/include"),
        (Responses, 404, "No endpoints found that support tool use.", "/tools"),
        (Chat, 400, "Function tools with reasoning_effort are not supported", "/tools"),
        (Chat, 400, "Function calling with a response mime type is unsupported", "/response_format"),
        (Chat, 400, "tool_choice: type \"tool\" and \"any\" are not supported for this model.", "/response_format"),
        (Chat, 500, "tools param requires --jinja flag", "/tools"),
        (Chat, 422, "stream_options: Extra inputs are not permitted", "/stream_options"),
        (Chat, 400, "Unrecognized request argument supplied: max_completion_tokens", "/max_completion_tokens"),
    ] {
        let host = Host::new(protocol, [refusal(status, message), answer(protocol), answer(protocol)]).await;
        assert_eq!([host.ask().await.result, host.ask().await.result], [answered("{}"), answered("{}")], "{message}");
        let bodies = host.bodies().await;
        let sent: Vec<_> = bodies.iter().map(|body| body.pointer(field).is_some()).collect();
        assert_eq!(sent, [true, false, false], "{message}");
        assert!(bodies[2].to_string().contains("the-schema"), "{message}");
    }
}

#[tokio::test]
async fn a_concession_that_did_not_help_is_forgotten() {
    let host = Host::new(Messages, [refusal(400, "Bad tool."), refusal(400, "Bad tool."), answer(Messages)]).await;
    assert!(matches!(host.ask().await.result, Err(Error::Invalid(_))));
    host.ask().await.result.unwrap();
    assert!(host.bodies().await[2]["tools"].is_array());
}

#[tokio::test]
async fn an_output_limit_is_remembered_unless_it_depends_on_the_prompt() {
    for (message, expected) in [
        ("max_tokens: 16000 > 8192, the maximum for claude-20241022", [16_000, 8192, 8192]),
        ("input length and `max_tokens` exceed context limit: 190000 + 16000 > 200000", [16_000, 8000, 16_000]),
        ("Request too large on tokens per min (TPM): Limit 10,000, Requested 16,000.", [16_000, 5000, 5000]),
        ("Request too large on tokens per minute (TPM): Limit 40000, Requested 46000.", [16_000, 10_000, 16_000]),
        ("You requested up to 16000 tokens, but can only afford 9000.", [16_000, 4500, 4500]),
    ] {
        let host = Host::new(Messages, [refusal(400, message), answer(Messages), answer(Messages)]).await;
        assert!(host.ask().await.result.is_ok() && host.ask().await.result.is_ok());
        assert_eq!(host.bodies().await.iter().map(|body| body["max_tokens"].clone()).collect::<Vec<_>>(), expected);
    }
}

#[tokio::test]
async fn an_unknown_model_gets_plain_fields_and_its_schema_only_without_tools() {
    let host = Host::serving(LOCAL, Chat, [answer(Chat), answer(Chat)]).await;
    let mut transcript = Transcript::new(prompt());
    assert_eq!(host.send(&mut transcript).await.usage.cost, None);
    transcript.add_message(cleared("Again."));
    host.send(&mut transcript).await.result.unwrap();
    let bodies = host.bodies().await;
    let keys = |body: &Value| body.as_object().unwrap().keys().cloned().collect::<std::collections::BTreeSet<_>>();
    let first = ["max_tokens", "messages", "model", "reasoning_effort", "stream", "stream_options", "tools"];
    assert_eq!(Vec::from_iter(keys(&bodies[0])), first);
    assert_eq!(Vec::from_iter(&keys(&bodies[0]) ^ &keys(&bodies[1])), ["response_format", "tools"]);
    assert_eq!(bodies[0]["messages"][1]["content"], "The change.\n\nYour rules.");
}

#[tokio::test]
async fn roles_alternate_after_a_failed_attempt() {
    let host = Host::serving(LOCAL, Chat, [stream(&events(Chat, "{", "length")), answer(Chat)]).await;
    let mut transcript = Transcript::new(prompt());
    assert_eq!(host.send(&mut transcript).await.result, Err(Error::Truncated));
    transcript.add_message(cleared("Shorter."));
    host.send(&mut transcript).await.result.unwrap();
    assert_eq!(host.bodies().await[1]["messages"][1]["content"], "The change.\n\nYour rules.\n\nShorter.");
}

#[tokio::test]
async fn a_silently_truncated_prompt_is_too_long() {
    let host = Host::serving(LOCAL, Chat, [answer(Chat), answer(Chat)]).await;
    let (code, padding) = ("let total = price * count;\n".repeat(2000), format!("x{}", " ".repeat(50_000)));
    let attempt = host.send(&mut Transcript::new(Prompt { shared: cleared(&code), ..prompt() })).await;
    assert_eq!((attempt.result, attempt.usage.output_tokens), (Err(Error::TooLong), 50));
    assert!(host.send(&mut Transcript::new(Prompt { shared: cleared(&padding), ..prompt() })).await.result.is_ok());
}

#[tokio::test]
async fn geminis_calls_are_told_apart_and_their_signatures_echoed() {
    let signature = json!({"google": {"thought_signature": "signed"}});
    let call = |extra| json!({"id": "", "function": {"name": "read_file", "arguments": "{}"}, "extra_content": extra});
    let calls = json!({"tool_calls": [call(&signature), call(&Value::Null)]});
    let host = Host::serving("gemini-3.8-flash", Chat, [stream(&[chunk(calls, Some("stop"))]), answer(Chat)]).await;
    let mut transcript = Transcript::new(prompt());
    let Ok(Reply::ToolCalls(calls)) = host.send(&mut transcript).await.result else { panic!("no calls") };
    assert_ne!(calls[0].id, calls[1].id);
    transcript.add_results(calls.iter().flat_map(|call| result(&call.id)).collect(), None);
    host.send(&mut transcript).await.result.unwrap();
    assert_eq!(host.bodies().await[1]["messages"][2]["tool_calls"][0]["extra_content"], signature);
}

#[tokio::test]
async fn claude_behind_openrouter_keeps_its_cache_and_its_reasoning() {
    let thought = |text, signature| json!({"reasoning_details": [{"type": "reasoning.text", "text": text, "signature": signature}]});
    let mut first = vec![chunk(thought("H", ""), None), chunk(thought("m.", "signed"), None)];
    first.extend(events(Chat, "", "tool_calls"));
    let host = Host::serving("anthropic/claude-sonnet-5.6", Chat, [stream(&first), answer(Chat)]).await;
    let mut transcript = Transcript::new(prompt());
    host.send(&mut transcript).await.result.unwrap();
    transcript.add_results(result("c1"), None);
    host.send(&mut transcript).await.result.unwrap();
    let body = &host.bodies().await[1];
    assert_eq!(body["messages"][2]["reasoning_details"], thought("Hm.", "signed")["reasoning_details"]);
    assert!(body["messages"][1]["content"][0]["cache_control"].is_object() && body["prompt_cache_key"].is_null());
}

#[tokio::test]
async fn a_prompt_above_a_minutes_tokens_is_too_long() {
    let too_large = refusal(429, "Request too large on tokens per min (TPM): Limit 10000, Requested 90000.");
    assert_eq!(
        Host::new(Responses, vec![too_large; 2]).await.ask().await.result,
        Err(Error::AboveAccountLimit(10_000))
    );
}

#[tokio::test]
async fn an_effort_that_the_model_lacks_becomes_the_nearest() {
    let unsupported = "Unsupported value for 'reasoning.effort'. Fallbacks=None";
    let listing = "output_config.effort: Input should be 'low', 'medium' or 'high'";
    for (protocol, wanted, refusals, expected) in [
        (Messages, Effort::None, vec![], vec!["low", "low"]),
        (Messages, Effort::Max, vec![listing], vec!["max", "high", "high"]),
        (Responses, Effort::Minimal, vec![unsupported], vec!["minimal", "low", "low"]),
        (Responses, Effort::None, vec![unsupported; 2], vec!["none", "minimal", "low", "low"]),
        (Responses, Effort::XHigh, vec!["This model has no reasoning effort 'xhigh'."], vec!["xhigh", "high", "high"]),
    ] {
        let script = refusals.iter().map(|message| refusal(400, message)).chain([answer(protocol), answer(protocol)]);
        let host = Host::new(protocol, script).await.with(|config| config.effort = Some(wanted));
        assert!(host.ask().await.result.is_ok() && host.ask().await.result.is_ok());
        let field = if protocol == Messages { "output_config" } else { "reasoning" };
        assert_eq!(Vec::from_iter(host.bodies().await.iter().map(|body| body[field]["effort"].clone())), expected);
    }
}

#[tokio::test]
async fn a_name_that_tells_nothing_gets_cache_marks_until_the_host_objects_in_any_words() {
    for objection in
        ["Unknown parameter: prompt_cache_breakpoint", "invalid format of messages[1].content", "Bad request."]
    {
        let host = Host::serving("prod-review", Chat, [refusal(400, objection), answer(Chat), answer(Chat)]).await;
        assert!(host.ask().await.result.is_ok() && host.ask().await.result.is_ok());
        let bodies = host.bodies().await;
        let is_marked = bodies.iter().map(|body| body.to_string().contains("prompt_cache"));
        assert_eq!(Vec::from_iter(is_marked), [true, false, false], "{objection}");
        assert!(bodies[2]["tools"].is_array());
    }
}

#[tokio::test]
async fn reasoning_returns_with_every_reply_in_the_form_that_it_came_in() {
    let thought = |text, signature| json!({"type": "thinking", "thinking": text, "signature": signature});
    let signed = |last| [thought("H", ""), thought("m.", ""), last].map(|block| json!({"thinking_blocks": [block]}));
    for (deltas, field, expected) in [
        (vec![json!({"reasoning_content": ""})], "reasoning_content", json!("")),
        (vec![json!({"reasoning_content": "Hm."})], "reasoning_content", json!("Hm.")),
        (signed(thought("", "signed")).into(), "thinking_blocks", json!([thought("Hm.", "signed")])),
        (signed(thought("Hm.", "signed")).into(), "thinking_blocks", json!([thought("Hm.", "signed")])),
    ] {
        let chunks = deltas
            .into_iter()
            .map(|delta| chunk(delta, None))
            .chain([chunk(json!({"content": "Fine."}), Some("stop"))]);
        let host = Host::serving(LOCAL, Chat, [stream(&Vec::from_iter(chunks)), answer(Chat)]).await;
        assert_eq!(host.ask_twice().await, answered("{}"));
        assert_eq!(host.bodies().await[1]["messages"][2][field], expected);
    }
}

#[tokio::test]
async fn a_host_that_misses_reasoning_which_it_never_sent_gets_an_empty_one() {
    let plain = stream(&[chunk(json!({"content": "Fine."}), Some("stop"))]);
    let missed = refusal(400, "The `reasoning_content` in the thinking mode must be passed back.");
    let host = Host::serving(LOCAL, Chat, [plain, missed, answer(Chat)]).await;
    assert_eq!(host.ask_twice().await, answered("{}"));
    assert_eq!(host.bodies().await[2]["messages"][2]["reasoning_content"], "");
}

#[tokio::test]
async fn a_conversation_that_shrinks_at_the_host_has_lost_its_beginning() {
    let usage = json!({"choices": [], "usage": {"prompt_tokens": 700, "completion_tokens": 5}});
    let shrunk = stream(&[chunk(json!({"content": "{}"}), Some("stop")), usage]);
    let host = Host::serving(LOCAL, Chat, [stream(&events(Chat, "", "tool_calls")), shrunk]).await;
    let mut transcript = Transcript::new(prompt());
    host.send(&mut transcript).await.result.unwrap();
    assert_eq!((transcript.room(1150), transcript.room(1049)), (Some(200), None));
    transcript.add_results(result("c1"), None);
    assert_eq!(host.send(&mut transcript).await.result, Err(Error::TooLong));
}

#[tokio::test]
async fn an_account_that_is_bound_to_a_region_pays_its_price_from_the_first_answer() {
    let mut regional = events(Messages, "{}", "stop");
    regional[0]["message"]["usage"]["inference_geo"] = "us".into();
    let host = Host::new(Messages, [answer(Messages), stream(&regional)]).await;
    let worst = || host.client.model().worst_case(1000, 1000).cost.unwrap();
    let (global, reserved) = (host.ask().await.usage.cost.unwrap(), worst());
    let ratios = [host.ask().await.usage.cost.unwrap() / global, worst() / reserved];
    assert!(ratios.iter().all(|ratio| (ratio - 1.1).abs() < 1e-9), "{ratios:?}");
}
