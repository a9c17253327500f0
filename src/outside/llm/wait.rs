//! How long a host asks us to wait, wherever it says so.

use std::sync::LazyLock;
use std::time::Duration;

use jiff::fmt::rfc2822;
use jiff::tz::Offset;
use jiff::{Timestamp, civil};
use regex::Regex;
use reqwest::header::HeaderMap;

/// Longer than any deadline, and short enough to add to a clock.
const LONGEST: Duration = Duration::from_hours(24 * 30);

pub fn in_headers(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok());
    let milliseconds = header("retry-after-ms").and_then(seconds).map(|wait| wait / 1000);
    let until_date = |date| rfc2822::DateTimeParser::new().parse_timestamp(date).ok().map(until);
    milliseconds.or_else(|| header("retry-after").and_then(|value| seconds(value).or_else(|| until_date(value))))
}

/// When the account's tokens are back, and its requests if none are left. Those may be counted by the day.
pub fn until_refilled(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok());
    let lacks_requests = header("x-ratelimit-remaining-requests").is_none_or(|left| left == "0");
    let requests = header("x-ratelimit-reset-requests").filter(|_| lacks_requests);
    requests.into_iter().chain(header("x-ratelimit-reset-tokens")).filter_map(length).max()
}

/// Reads a field such as Gemini's `retryDelay`, or a sentence. `error` is JSON in lower case, where a gateway may have
/// quoted another host's.
pub fn in_body(error: &str) -> Option<Duration> {
    static LEAD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?:retry_?delay|retry[_-]after(?:_seconds)?)[\\"': ]+|(?:again|retry) (?:in|after|at) |wait "#)
            .expect("the pattern is valid")
    });
    let mut rests = LEAD.find_iter(error).map(|lead| &error[lead.end()..]);
    rests.find_map(|rest| date(rest).map(until).or_else(|| length(rest)))
}

/// The length of time that the text begins with: `20`, `1m30.5s` or `2 hours and 5 minutes`.
fn length(mut text: &str) -> Option<Duration> {
    // A number that goes on as a date or a time of day is taken whole, and so does not parse.
    static PART: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^([0-9]+(?:[.:/-][0-9]+)*) ?([a-z]*)(?:,? (?:and )?)?").expect("the pattern is valid")
    });
    let mut total: Option<f64> = None;
    while let Some((part, [number, unit])) = PART.captures(text).map(|found| found.extract()) {
        let unit = if unit.is_empty() && total.is_none() { "s" } else { unit };
        let Some((number, unit)) = number.parse::<f64>().ok().zip(seconds_in(unit)) else { break };
        total = Some(total.unwrap_or_default() + number * unit);
        text = &text[part.len()..];
    }
    total.map(|seconds| Duration::from_secs_f64(seconds.min(LONGEST.as_secs_f64())))
}

fn seconds_in(unit: &str) -> Option<f64> {
    const DAY: f64 = 86_400.0;
    Some(match unit {
        "ms" | "millisecond" | "milliseconds" => 0.001,
        "s" | "sec" | "secs" | "second" | "seconds" => 1.0,
        "m" | "min" | "mins" | "minute" | "minutes" => 60.0,
        "h" | "hr" | "hrs" | "hour" | "hours" => 3600.0,
        "d" | "day" | "days" => DAY,
        "week" | "weeks" => 7.0 * DAY,
        "month" | "months" => 30.0 * DAY,
        _ => return None,
    })
}

/// The date that the text begins with, in UTC unless it has an offset.
fn date(text: &str) -> Option<Timestamp> {
    static DATE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[t ][0-9]{2}(?:[:.][0-9]+)+(?:[+-][0-9]{2}:[0-9]{2})?)?")
            .expect("the pattern is valid")
    });
    let date = DATE.find(text)?.as_str();
    date.parse().ok().or_else(|| Offset::UTC.to_timestamp(date.parse::<civil::DateTime>().ok()?).ok())
}

fn seconds(text: &str) -> Option<Duration> {
    Some(Duration::try_from_secs_f64(text.trim().parse().ok()?).ok()?.min(LONGEST))
}

fn until(time: Timestamp) -> Duration {
    Duration::try_from(Timestamp::now().duration_until(time)).unwrap_or_default().min(LONGEST)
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
            ("try again in 1 day.", Some(86_400_000)),
            ("try again in 1 month", Some(super::LONGEST.as_millis())),
            ("wait 2 hours and 5 minutes, 3 times", Some(7_500_000)),
            ("retry after 2999-01-01", Some(super::LONGEST.as_millis())),
            ("retry after 2015-01-01t10:00:00z", Some(0)),
            ("try again at 12:30", None),
            ("wait 3 more turns", None),
            ("please try again later", None),
            ("try again in ...s", None),
        ] {
            assert_eq!(super::in_body(error).map(|wait| wait.as_millis()), milliseconds, "{error}");
        }
    }
}
