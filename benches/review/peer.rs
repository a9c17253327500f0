//! open-code-review on the same change, against a model that finds nothing.

use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex};

use wiremock::ResponseTemplate;

use crate::harness::server::Server;
use crate::harness::{Value, json};
use crate::measure::{self, Figures};

pub fn review(binary: &Path, clone: &Path, base: &str, head: &str) -> Figures {
    let sizes = Arc::new(Mutex::new(Vec::new()));
    let log = sizes.clone();
    let model = Server::start(move |request| {
        let body: Value = request.body_json().unwrap();
        let texts = body["messages"].as_array().unwrap().iter().filter_map(|message| message["content"].as_str());
        log.lock().unwrap().push(texts.map(str::len).sum::<usize>() + body["tools"].to_string().len());
        let choice = json!({ "index": 0, "message": answer(&body), "finish_reason": "stop" });
        ResponseTemplate::new(200).set_body_json(json!({ "choices": [choice], "usage": { "total_tokens": 1 } }))
    });
    let home = tempfile::tempdir().unwrap();
    let mut command = Command::new(binary);
    command.args(["review", "--from", base, "--to", head]).current_dir(clone);
    command.env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", home.path());
    command.env("OCR_LLM_URL", model.url() + "/v1/chat/completions");
    command.envs([
        ("OCR_LLM_TOKEN", "none"),
        ("OCR_LLM_MODEL", "stub"),
        ("OCR_USE_ANTHROPIC", "false"),
        ("OCR_NO_UPDATE", "1"),
    ]);
    let mut figures = measure::timed(&command);
    let sizes = sizes.lock().unwrap();
    figures.model_requests = sizes.len();
    figures.input_tokens = sizes.iter().sum::<usize>() as f64 / 4.0;
    figures.input_equivalent = figures.input_tokens;
    figures
}

/// Groups files ten at a time, which is its cheapest grouping, plans nothing, and ends each group at once.
fn answer(request: &Value) -> Value {
    if request["tools"].is_array() {
        let done = json!({ "id": "1", "type": "function", "function": { "name": "task_done", "arguments": r#"{"state":"DONE"}"# } });
        return json!({ "role": "assistant", "tool_calls": [done] });
    }
    let asked = request["messages"][1]["content"].as_str().unwrap_or_default();
    let content = if asked.starts_with("Group the following") {
        let files = Vec::from_iter(0..asked.lines().filter(|line| line.starts_with('[')).count());
        Value::from_iter(
            files.chunks(10).map(|files| json!({ "label": format!("group {}", files[0]), "files": files })),
        )
        .to_string()
    } else {
        "Summary: no risk.\nIssues\n(none)".into()
    };
    json!({ "role": "assistant", "content": content })
}
