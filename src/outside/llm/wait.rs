//! How long a host asks us to wait, wherever it says so.

use std::sync::LazyLock;
use std::time::Duration;

use jiff::fmt::rfc2822;
use jiff::{SignedDuration, Timestamp};
use regex::Regex;
use reqwest::header::HeaderMap;

/// Longer than any deadline, and short enough to add to a clock.
const LONGEST: Duration = Duration::from_hours(24 * 30);

pub fn in_headers(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok());
    let milliseconds = header("retry-after-ms").and_then(seconds).map(|wait| wait / 1000);
    milliseconds.or_else(|| header("retry-after").and_then(|value| seconds(value).or_else(|| until(value))))
}

/// Reads a field such as Gemini's `retryDelay`, or a sentence. `error` is JSON in lower case, where a gateway may have
/// quoted another host's.
pub fn in_body(error: &str) -> Option<Duration> {
    static NAMED: LazyLock<Regex> = LazyLock::new(|| {
        let lead = r#"(?:retry_?delay|retry[_-]after(?:_seconds)?)[\\"': ]+|(?:again|retry) (?:in|after) |wait "#;
        let unit = "milliseconds?|ms|seconds?|secs?|s|minutes?|mins?|m|hours?|h";
        Regex::new(&format!(r"(?:{lead})((?:[0-9.]+ ?(?:{unit}) ?)+|[0-9]+(?:\.[0-9]+)?)"))
            .expect("the pattern is valid")
    });
    let named = NAMED.captures(error)?.get(1)?.as_str().trim();
    seconds(named).or_else(|| Some(named.parse::<SignedDuration>().ok()?.unsigned_abs().min(LONGEST)))
}

fn seconds(text: &str) -> Option<Duration> {
    Some(Duration::try_from_secs_f64(text.trim().parse().ok()?).ok()?.min(LONGEST))
}

fn until(date: &str) -> Option<Duration> {
    let time = rfc2822::DateTimeParser::new().parse_timestamp(date).ok()?;
    Some(Duration::try_from(Timestamp::now().duration_until(time)).unwrap_or_default().min(LONGEST))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_wait_is_read_from_each_hosts_words() {
        for (error, milliseconds) in [
            ("limit 30000, used 29000. please try again in 2.512s. visit", Some(2512)),
            ("please try again in 120ms.", Some(120)),
            ("please try again in 1m30.5s. need more?", Some(90_500)),
            ("please retry after 20 seconds. please go here", Some(20_000)),
            ("please wait 2 minutes before retrying", Some(120_000)),
            (r#"{"details":[{"retrydelay":"38s"}]}"#, Some(38_000)),
            (r#"{"message":"upstream: {\"retrydelay\": \"7s\"}"}"#, Some(7000)),
            (r#"{"metadata":{"retry_after_seconds":3}}"#, Some(3000)),
            ("try again in 99999999999999 seconds", Some(super::LONGEST.as_millis())),
            ("please try again later", None),
            ("try again in ...s", None),
        ] {
            assert_eq!(super::in_body(error).map(|wait| wait.as_millis()), milliseconds, "{error}");
        }
    }
}
