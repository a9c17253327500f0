//! Finds the answers among prose, code fences and reasoning.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::repair::repaired;

const REASONING_TAGS: [&str; 4] = ["think", "thinking", "reasoning", "thought"];
/// A repair that fails may have read to the end, so their number is bounded to keep the scan linear.
const MAX_FAILED_REPAIRS: usize = 8;

pub struct Found {
    pub answers: Vec<Value>,
    /// Whether anything but reasoning and code fences stands beside them.
    pub has_prose: bool,
}

/// The answers outside reasoning. Fails if one of them is broken beyond repair, since it may have held anything.
pub fn answers(text: &str, key: &str, entry_keys: &[&str]) -> Result<Found, String> {
    let mut found: Vec<(Range<usize>, Value)> = Vec::new();
    let (mut broken, mut failed_repairs) = (None, 0);
    let (mut reasoning, mut start, mut at) = (false, 0, 0);
    while let Some(offset) = text[at..].find(['{', '[', '<']) {
        at += offset;
        let rest = &text[at..];
        if let Some(opens) = reasoning_tag(text, at) {
            if !opens {
                // The opening tag may be missing, so everything so far was a draft.
                (found, broken, start) = (Vec::new(), None, at + rest.find('>').map_or(0, |end| end + 1));
            }
            reasoning = opens;
        } else if !reasoning && !rest.starts_with('<') {
            match value_at(rest, key, &mut failed_repairs) {
                Ok((value, length)) => {
                    let place = at..at + length;
                    at = place.end;
                    if is_answer(&value, key, starts_line(text, place.start) && ends_line(text, place.end)) {
                        found.push((place, value));
                    } else if !entry_keys.is_empty() && entry_keys.iter().all(|key| value.get(key).is_some()) {
                        found.push((place, Value::Array(vec![value])));
                    }
                }
                Err(error) => {
                    if opens_answer(rest, key) {
                        broken = Some(format!("its JSON is broken ({error})"));
                    }
                    // Skipping what was read keeps the scan linear, and inner values from passing as answers.
                    let end = text.ceil_char_boundary(at + offset_of(&error, rest).max(1));
                    // A string that a draft left open may have swallowed the end of the reasoning.
                    let closing =
                        text[at..end].match_indices('<').find(|(tag, _)| reasoning_tag(text, at + tag) == Some(false));
                    at = closing.map_or(end, |(tag, _)| at + tag);
                }
            }
            continue;
        }
        at += 1;
    }
    if let Some(problem) = broken {
        return Err(problem);
    }
    let starts = found.iter().map(|(place, _)| place.start).chain([text.len()]);
    let ends = [start].into_iter().chain(found.iter().map(|(place, _)| place.end));
    let has_prose = ends.zip(starts).any(|(end, next)| !is_wrapping(&text[end..next]));
    Ok(Found { answers: found.into_iter().map(|(_, value)| value).collect(), has_prose })
}

/// The value with which the text begins, and its length there.
fn value_at(text: &str, key: &str, failed_repairs: &mut usize) -> Result<(Value, usize), serde_json::Error> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    let error = match values.next().transpose() {
        Ok(value) => return whole(value.unwrap_or_default(), &text[..values.byte_offset()], values.byte_offset()),
        Err(error) => error,
    };
    if opens_answer(text, key) && *failed_repairs < MAX_FAILED_REPAIRS {
        match repaired(text).and_then(|(json, length)| whole(serde_json::from_str(&json).ok()?, &json, length).ok()) {
            Some(read) => return Ok(read),
            None => *failed_repairs += 1,
        }
    }
    Err(error)
}

/// Fails if an object gave a key twice, since parsing keeps only the last. Each key that was lost took a colon with it.
fn whole(value: Value, json: &str, length: usize) -> Result<(Value, usize), serde_json::Error> {
    match json.matches(':').count() > value.to_string().matches(':').count() {
        true => Err(serde::de::Error::custom("an object has one key twice")),
        false => Ok((value, length)),
    }
}

/// Whether the text begins like an object of JSON, or a list of them. Code in prose seldom does.
fn opens_answer(text: &str, key: &str) -> bool {
    let opening = &text[..text.floor_char_boundary(200)];
    let inside = opening.trim_start_matches(['[', ' ', '\n', '\r', '\t']).strip_prefix('{');
    inside.map(str::trim_start).is_some_and(|inside| {
        inside.starts_with(['"', '\'', '“']) || inside.starts_with(key) || inside.starts_with("//")
    })
}

/// `[]` and `{}` are common in prose about code, so they count only on a line of their own.
fn is_answer(value: &Value, key: &str, alone: bool) -> bool {
    match value {
        Value::Array(items) if items.is_empty() => alone,
        Value::Array(items) => items.iter().any(Value::is_object),
        Value::Object(fields) => fields.contains_key(key) || (alone && fields.is_empty()),
        _ => false,
    }
}

/// Nothing but space and the marks of a code fence.
fn is_wrapping(text: &str) -> bool {
    static WRAPPING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^(?:\s|`+(?i-u:json[5c]?)?|\u{feff})*$").expect("the pattern is valid"));
    WRAPPING.is_match(text)
}

/// Whether a reasoning tag stands here, and if so whether it opens.
fn reasoning_tag(text: &str, at: usize) -> Option<bool> {
    let inside = text[at..].strip_prefix('<')?;
    let name = inside.strip_prefix('/').unwrap_or(inside);
    let known = REASONING_TAGS.iter().any(|tag| name.strip_prefix(tag).is_some_and(|after| after.starts_with('>')));
    // Backticks before a tag may also close a fence, or code with which the reasoning ends.
    let after = name.trim_start_matches(char::is_alphabetic);
    let quoted = text[..at].ends_with('`') && after.starts_with(">`") && !after.starts_with(">```");
    (known && !quoted).then_some(name.len() == inside.len())
}

fn starts_line(text: &str, at: usize) -> bool {
    let before = text[..at].trim_end_matches([' ', '\t']);
    before.is_empty() || before.ends_with(['\n', '>']) || before.ends_with("```") || before.ends_with("```json")
}

fn ends_line(text: &str, end: usize) -> bool {
    let after = text[end..].trim_start_matches([' ', '\t', '\r']);
    after.is_empty() || after.starts_with('\n') || after.starts_with("```")
}

/// Where the byte that could not be read starts.
fn offset_of(error: &serde_json::Error, text: &str) -> usize {
    let lines_before: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    lines_before + error.column().saturating_sub(1)
}
