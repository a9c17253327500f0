//! What the script can make the model say or suffer.

use std::time::Duration;

use serde_json::{Value, json};
use wiremock::ResponseTemplate;

use super::billing::BYTES_PER_TOKEN;
use super::prompt::{Prompt, Wire};
use crate::harness::sample::Defect;

#[derive(Debug, Clone, Default)]
pub struct Reply {
    pub text: String,
    pub(super) calls: Vec<(String, Value)>,
    pub(super) ending: Ending,
    pub(super) failure: Option<Failure>,
    pub(super) delay: Duration,
    /// Tokens that are billed and never sent.
    pub(super) reasoning: u64,
}

/// How a stream that began with HTTP 200 ends.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Ending {
    #[default]
    Finished,
    OutputLimit,
    Refusal,
    /// An error event follows the text.
    Error,
    /// The stream stops without its last event.
    Cut,
}

/// An HTTP error. Those worth retrying ask for a wait of one millisecond, unless they name another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Failure {
    RateLimit,
    /// In a header.
    WaitFor(Duration),
    /// In the message of an error event, under status 200.
    WaitInStream(Duration),
    Overloaded,
    /// A gateway has stopped waiting for the host, and names this wait.
    GatewayTimeout(Duration),
    /// The request is above the account's tokens a minute, which are these.
    AboveLimit(u64),
    Quota,
    TooLong,
    BadKey,
    UnknownModel,
}

impl Reply {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn json(answer: Value) -> Self {
        Self::text(answer.to_string())
    }

    pub fn findings(defects: &[&Defect]) -> Self {
        Self::json(json!({"findings": defects.iter().map(|defect| defect.json()).collect::<Vec<_>>()}))
    }

    /// A finished answer to this task that finds and decides nothing.
    pub fn nothing(task: &str) -> Self {
        if task.starts_with("review.") { Self::findings(&[]) } else { Self::text("{}") }
    }

    /// Calls each tool with its arguments.
    pub fn tools(calls: &[(&str, Value)]) -> Self {
        Self {
            calls: calls.iter().map(|(name, arguments)| (name.to_string(), arguments.clone())).collect(),
            ..Self::default()
        }
    }

    pub fn read_files(paths: &[&str]) -> Self {
        Self::tools(&paths.iter().map(|path| ("read_file", json!({"path": path}))).collect::<Vec<_>>())
    }

    pub fn failure(failure: Failure) -> Self {
        Self { failure: Some(failure), ..Self::default() }
    }

    /// Text that would be a clean answer, had it ended well.
    pub fn broken(ending: Ending) -> Self {
        Self { ending, ..Self::findings(&[]) }
    }

    pub fn after(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    pub fn thinking(self, reasoning: u64) -> Self {
        Self { reasoning, ..self }
    }

    /// An answer that no test waits for.
    pub fn stalled() -> Self {
        Self::findings(&[]).after(Duration::from_secs(3600))
    }

    pub(super) fn cut_to(&mut self, tokens: u64) {
        let bytes = tokens.saturating_sub(self.reasoning).saturating_mul(BYTES_PER_TOKEN);
        if self.text.len() as u64 > bytes {
            self.text.truncate(self.text.floor_char_boundary(bytes as usize));
            if self.ending == Ending::Finished {
                self.ending = Ending::OutputLimit;
            }
        }
    }
}

impl Failure {
    pub(super) fn response(self, prompt: &Prompt, window: u64) -> ResponseTemplate {
        let anthropic = prompt.wire == Wire::Messages;
        let (status, kind, code, message) = match self {
            Self::WaitInStream(wait) => {
                let message =
                    format!("Request {} came too soon. Please try again in {}s.", prompt.tokens(), wait.as_secs_f64());
                let error = json!({"type": "error", "error": {"type": "rate_limit_error", "message": message}});
                return ResponseTemplate::new(200).set_body_raw(format!("data: {error}\n\n"), "text/event-stream");
            }
            Self::RateLimit | Self::WaitFor(_) => {
                (429, "rate_limit_error", "rate_limit_exceeded", "Too many requests.".into())
            }
            Self::Overloaded => {
                (if anthropic { 529 } else { 503 }, "overloaded_error", "server_error", "Overloaded".into())
            }
            Self::GatewayTimeout(_) => (504, "api_error", "server_error", "Gateway timeout".into()),
            Self::AboveLimit(limit) => {
                let requested = prompt.tokens().max(prompt.output_limit());
                (
                    429,
                    "rate_limit_error",
                    "rate_limit_exceeded",
                    format!("Too many tokens: Limit {limit}, Requested {requested}."),
                )
            }
            Self::Quota => (429, "rate_limit_error", "insufficient_quota", "The spend limit is reached.".into()),
            Self::TooLong => {
                let message = format!("prompt is too long: {} tokens > {window} maximum", prompt.tokens());
                (400, "invalid_request_error", "context_length_exceeded", message)
            }
            Self::BadKey => {
                // Some hosts really do repeat the key.
                let message = format!("invalid key {}{}", prompt.header("x-api-key"), prompt.header("authorization"));
                (401, "authentication_error", "invalid_api_key", message)
            }
            Self::UnknownModel => (404, "not_found_error", "model_not_found", format!("model: {}", prompt.model())),
        };
        let mut body = json!({"type": "error", "error": {"type": kind, "message": message}});
        if !anthropic {
            body = json!({"error": {"type": code, "code": code, "message": message}});
        } else if self == Self::Quota {
            body["error"]["details"] = json!({"error_code": "enforced_spend_limit_reached"});
        }
        let response = ResponseTemplate::new(status).set_body_json(body);
        match self {
            Self::RateLimit | Self::Overloaded => response.insert_header("retry-after-ms", "1"),
            Self::WaitFor(wait) | Self::GatewayTimeout(wait) => {
                response.insert_header("retry-after", wait.as_secs_f64().to_string())
            }
            _ => response,
        }
    }
}
