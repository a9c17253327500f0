//! Tells success, throttling and each kind of failure apart in GitHub's answers.

use std::time::Duration;

use http::{HeaderMap, StatusCode};
use serde_json::Value;

use super::error::Error;
use crate::domain::text::{one_line, shorten};
use crate::outside::forge::retry::{self, UNSTATED_WAIT};

/// "Submitted too quickly" passes within seconds.
const TOO_QUICK_WAIT: Duration = Duration::from_secs(3);
const MESSAGE_CHARS: usize = 300;

pub type Refusal = retry::Refusal<Error>;

/// None for a success. `request` names it in messages, and `now` is in seconds since the epoch.
pub fn read(request: &str, status: StatusCode, headers: &HeaderMap, body: &Value, now: u64) -> Option<Refusal> {
    let status = if status.is_success() { graphql_status(body)? } else { status };
    let message = message(body).unwrap_or_else(|| status.to_string());
    let lowercase = message.to_lowercase();
    if let Some(wait) = throttle(status, headers, &lowercase, now) {
        return Some(Refusal::Throttled(wait));
    }
    let detail = format!("{request}: {}", shorten(&message, MESSAGE_CHARS));
    Some(Refusal::Failed(match status.as_u16() {
        401 => Error::Unauthorized(detail),
        403 => Error::Forbidden(detail),
        404 | 410 => Error::NotFound(detail),
        // A diff that is too heavy to build stays so, whatever the status.
        _ if body["errors"][0]["code"] == "not_available" => Error::Rejected(detail),
        408 | 500.. => Error::Unavailable(detail),
        _ if lowercase.contains("one pending review") => Error::PendingReview,
        _ => Error::Rejected(detail),
    }))
}

/// GraphQL reports failures under status 200. This is the status that REST would have given.
fn graphql_status(body: &Value) -> Option<StatusCode> {
    let error = body["errors"].get(0)?;
    let message = error["message"].as_str()?;
    Some(match error["type"].as_str() {
        Some("RATE_LIMITED" | "RATE_LIMIT") => StatusCode::TOO_MANY_REQUESTS,
        Some("FORBIDDEN" | "INSUFFICIENT_SCOPES") => StatusCode::FORBIDDEN,
        Some("NOT_FOUND") => StatusCode::NOT_FOUND,
        Some("INTERNAL" | "SERVICE_UNAVAILABLE") => StatusCode::BAD_GATEWAY,
        _ if message.starts_with("Something went wrong") => StatusCode::BAD_GATEWAY,
        _ => StatusCode::UNPROCESSABLE_ENTITY,
    })
}

/// `errors` holds strings on some routes and objects on others.
fn message(body: &Value) -> Option<String> {
    let details = body["errors"].as_array().into_iter().flatten();
    let details = details.filter_map(|error| error.as_str().or(error["message"].as_str()));
    let parts: Vec<_> = body["message"].as_str().into_iter().chain(details).collect();
    (!parts.is_empty()).then(|| one_line(&parts.join("; ")))
}

fn throttle(status: StatusCode, headers: &HeaderMap, message: &str, now: u64) -> Option<Duration> {
    let number = |name: &str| headers.get(name)?.to_str().ok()?.trim().parse::<u64>().ok();
    let asked = number("retry-after");
    let spent = number("x-ratelimit-remaining") == Some(0);
    let too_quick = message.contains("submitted too quickly");
    let limited = asked.is_some() || spent || message.contains("rate limit") || message.contains("abuse detection");
    let throttled = match status.as_u16() {
        429 => true,
        403 => limited || too_quick,
        422 => too_quick,
        _ => false,
    };
    // The reset is given in whole seconds, so one more is sure to be past it.
    let reset = number("x-ratelimit-reset").filter(|_| spent).map(|at| at.saturating_sub(now).saturating_add(1));
    let unstated = if too_quick { TOO_QUICK_WAIT } else { UNSTATED_WAIT };
    throttled.then(|| asked.or(reset).map_or(unstated, Duration::from_secs))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::outside::forge::retry::Failure;

    fn refusal(status: u16, headers: &[(&str, &str)], body: Value) -> Option<Refusal> {
        let headers = headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
        read("GET /x", StatusCode::from_u16(status).unwrap(), &headers, &body, 1000)
    }

    fn wait(status: u16, headers: &[(&str, &str)], body: Value) -> u64 {
        match refusal(status, headers, body) {
            Some(Refusal::Throttled(wait)) => wait.as_secs(),
            other => panic!("not throttled: {other:?}"),
        }
    }

    fn error(status: u16, body: Value) -> Error {
        match refusal(status, &[("x-ratelimit-remaining", "9"), ("x-ratelimit-reset", "4000")], body) {
            Some(Refusal::Failed(error)) => error,
            other => panic!("not a failure: {other:?}"),
        }
    }

    #[test]
    fn throttling_waits_as_long_as_github_says() {
        let spent = [("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", "1030")];
        assert_eq!(wait(403, &[("retry-after", "7"), spent[0], spent[1]], Value::Null), 7);
        assert_eq!(wait(403, &spent, Value::Null), 31);
        assert_eq!(wait(200, &spent, json!({"errors": [{"type": "RATE_LIMITED", "message": "No"}]})), 31);
        assert_eq!(wait(403, &[], json!({"message": "You hit a secondary rate limit"})), 60);
        assert_eq!(wait(422, &[], json!({"errors": [{"message": "was submitted too quickly"}]})), 3);
    }

    #[test]
    fn a_missing_permission_is_not_throttling() {
        assert!(matches!(error(403, json!({"message": "Not accessible"})), Error::Forbidden(_)));
        assert!(matches!(error(200, json!({"errors": [{"type": "FORBIDDEN", "message": "No"}]})), Error::Forbidden(_)));
    }

    #[test]
    fn only_faults_leave_a_write_in_doubt() {
        assert!(error(502, Value::Null).is_fault());
        assert!(error(200, json!({"errors": [{"message": "Something went wrong while executing"}]})).is_fault());
        assert!(!error(500, json!({"errors": [{"code": "not_available"}]})).is_fault());
        assert!(matches!(error(422, json!({"errors": ["Line could not be resolved"]})), Error::Rejected(_)));
        assert!(matches!(error(422, json!({"errors": ["only have one pending review"]})), Error::PendingReview));
    }

    #[test]
    fn a_resource_that_lists_errors_is_still_an_answer() {
        assert!(refusal(200, &[], json!({"processing_status": "failed", "errors": ["no location"]})).is_none());
        assert!(refusal(200, &[], json!([])).is_none());
    }
}
