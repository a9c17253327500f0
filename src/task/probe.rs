//! The smallest request that shows whether a model can be used.

use std::time::Duration;

use serde_json::json;

use super::prompts;
use crate::door::Cleared;
use crate::outside::llm::{Client, Error, Prompt, Transcript};

/// Enough for a local runtime to load its model.
const PATIENCE: Duration = Duration::from_mins(2);
const MAX_OUTPUT: u64 = 1024;

/// Asks once and stores nothing. The error names the remedy.
pub(super) async fn ask(client: &Client) -> Result<(), String> {
    let (text, shared) = (Cleared::literal(prompts::text("probe")), Cleared::default());
    let schema = json!({
        "type": "object",
        "properties": { "ok": { "type": "boolean" } },
        "required": ["ok"],
        "additionalProperties": false,
    });
    let prompt = Prompt {
        task: "probe.1",
        system: &text,
        shared: &shared,
        own: &text,
        tools: &[],
        schema: &schema,
        cache: false,
    };
    let mut conversation = Transcript::new(prompt);
    let attempt = tokio::time::timeout(PATIENCE, client.send(&mut conversation, MAX_OUTPUT, &|| ())).await;
    match attempt.map(|attempt| attempt.result) {
        // A model that runs out of room has answered all the same.
        Ok(Ok(_) | Err(Error::Truncated | Error::OnlyReasoned)) => Ok(()),
        Ok(Err(error @ (Error::Misconfigured(_) | Error::Quota(_)))) => Err(error.to_string()),
        Ok(Err(error @ (Error::Transient { .. } | Error::Throttled(_)))) => {
            Err(format!("{error}; this may pass, so try again later"))
        }
        Ok(Err(error)) => Err(format!("{error}; check provider, model and base-url")),
        Err(_) => Err("no answer came in time; check base-url and the proxy, or try again later".into()),
    }
}
