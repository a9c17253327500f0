//! Finds the JSON answer in whatever a model wrote around it.

use std::str::FromStr;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

pub const MAX_ANSWER_BYTES: usize = 4 * 1024 * 1024;
const REASONING_TAGS: [&str; 4] = ["think", "thinking", "reasoning", "thought"];

pub trait Answer: DeserializeOwned + Serialize {
    /// The key that marks an object as this answer. A bare array stands for its value.
    const KEY: &'static str;
}

/// The error completes "That answer could not be used: ".
pub fn read<A: Answer>(text: &str) -> Result<A, String> {
    if text.len() > MAX_ANSWER_BYTES {
        return Err(format!("it is larger than {} MiB", MAX_ANSWER_BYTES >> 20));
    }
    let value = match extract(text, A::KEY)? {
        Value::Array(items) => json!({ A::KEY: items }),
        object => object,
    };
    serde_json::from_value(value).map_err(|error| error.to_string())
}

/// Reads a field that may be null, absent, of the wrong type, or a number in quotes. Anything unusable is none.
pub fn loose<'de, D: Deserializer<'de>, T: FromStr>(field: D) -> Result<Option<T>, D::Error> {
    Ok(match Value::deserialize(field)? {
        Value::String(text) if !text.trim().is_empty() => text.parse().or_else(|_| text.trim().parse()).ok(),
        Value::Number(number) => number.to_string().parse().ok(),
        _ => None,
    })
}

/// The position in a list that an id such as `F3` names.
pub fn index(id: Option<&str>, prefix: char) -> Option<usize> {
    id?.trim().trim_start_matches([prefix, prefix.to_ascii_lowercase()]).parse::<usize>().ok()?.checked_sub(1)
}

/// The last answer outside reasoning. One on lines of its own beats one that is mentioned in a sentence.
fn extract(text: &str, key: &str) -> Result<Value, String> {
    let mut best: Option<(bool, Value)> = None;
    let mut broken = None;
    let mut reasoning = false;
    let mut at = 0;
    while let Some(offset) = text[at..].find(['{', '[', '<']) {
        at += offset;
        let rest = &text[at..];
        if let Some(opens) = reasoning_tag(text, at) {
            if !opens {
                // The opening tag may be missing, so everything so far was a draft.
                (best, broken) = (None, None);
            }
            reasoning = opens;
        } else if !reasoning && !rest.starts_with('<') {
            let mut values = serde_json::Deserializer::from_str(rest).into_iter::<Value>();
            match values.next() {
                Some(Ok(value)) => {
                    let end = at + values.byte_offset();
                    let alone = starts_line(text, at) && ends_line(text, end);
                    let keyed = value.get(key).is_some();
                    // A stray `[]` after an answer, as in a code sample, must not empty it.
                    let erases = best.is_some() && value.as_array().is_none_or(Vec::is_empty);
                    let fits = keyed || (broken.is_none() && !erases && is_bare_answer(&value, alone));
                    if fits && (alone || best.as_ref().is_none_or(|(alone, _)| !alone)) {
                        (best, broken) = (Some((alone, value)), None);
                    }
                    at = end;
                    continue;
                }
                Some(Err(error)) => {
                    let opening = rest.trim_start_matches(['[', ' ', '\n', '\r', '\t']).strip_prefix('{');
                    let is_answer = starts_line(text, at) || best.is_none();
                    if is_answer && opening.is_some_and(|inside| inside.trim_start().starts_with('"')) {
                        broken = Some(format!("its JSON is broken ({error})"));
                    }
                    // Skipping what was read keeps the scan linear, and inner values from passing as answers.
                    let end = text.ceil_char_boundary(at + offset_of(&error, rest).max(1));
                    // A string that a draft left open may have swallowed the end of the reasoning.
                    if text[at..end].match_indices('<').any(|(tag, _)| reasoning_tag(text, at + tag) == Some(false)) {
                        best = None;
                    }
                    at = end;
                    continue;
                }
                None => {}
            }
        }
        at += 1;
    }
    match (broken, best) {
        (Some(problem), _) => Err(problem),
        (None, Some((_, value))) => Ok(value),
        (None, None) => Err(format!("it holds no JSON object with `{key}`")),
    }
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

/// `[]` and `{}` are common in prose about code, so they count only on a line of their own.
fn is_bare_answer(value: &Value, alone: bool) -> bool {
    match value {
        Value::Array(items) => alone || (!items.is_empty() && items.iter().all(Value::is_object)),
        Value::Object(fields) => alone && fields.is_empty(),
        _ => false,
    }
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Notes {
        notes: Vec<Value>,
    }

    impl Answer for Notes {
        const KEY: &'static str = "notes";
    }

    fn count(text: &str) -> Option<usize> {
        read::<Notes>(text).ok().map(|answer| answer.notes.len())
    }

    #[test]
    fn fences_prose_and_bare_arrays_are_read() {
        assert_eq!(count("Here [1] it is:\n```json\n{\"notes\": [{}]}\n```\nNot `{\"notes\": []}`."), Some(1));
        assert_eq!(count("I found [{\"a\": 1}, {\"a\": 2}] in all."), Some(2));
        assert_eq!(count("[]"), Some(0));
        assert_eq!(count("{\"notes\": [{}]}\nIt now returns:\n```\n[]\n```\n{}"), Some(1));
    }

    #[test]
    fn a_draft_inside_reasoning_is_never_the_answer() {
        assert_eq!(count("<think>\n{\"notes\": []}\n</think>\n{\"notes\": [{}]}"), Some(1));
        assert_eq!(count("{\"notes\": []}\nNo, wait.</think>Done."), None);
        assert_eq!(count("<think>\n{\"notes\": []}"), None);
        assert_eq!(count("Perhaps {\"notes\": []}, or a 5\" disk</think>[{}]"), Some(1));
        assert_eq!(count("{\"notes\": []}\nOr [\"cut</think>\nDone."), None);
        assert_eq!(count("<thought>a</thought><thought>```\nb\n```</thought>```json\n[{}]\n```"), Some(1));
        assert_eq!(count("{\"notes\": [{}]}\nIt drops `</think>` tags."), Some(1));
        assert_eq!(count("{\"notes\": [{\"text\": \"strips </think> tags\"}]}"), Some(1));
    }

    #[test]
    fn prose_and_broken_json_are_not_an_empty_answer() {
        assert_eq!(count("The `vec![]` and {} are fine."), None);
        assert_eq!(count("{\"notes\": []}\nOn second thought:\n{\"notes\": [{\"a\": \"cut"), None);
        assert_eq!(count("{\"notes\": [{\"a\": \"x\" \"b\":\n[]\n}]}"), None);
        assert_eq!(count("{\"notes\": null}"), None);
        assert_eq!(count(&"[".repeat(200_000)), None);
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn an_answer_survives_its_wrapping(texts in prop::collection::vec(".*", 0..4), prose in "[a-z .,`\\[\\]\n]*") {
            let answer = Notes { notes: texts.iter().map(|text| json!({ "text": text })).collect() };
            let written = serde_json::to_string_pretty(&answer).unwrap();
            let wrapped = format!("<think>{prose}{{\"notes\": []}}</think>{prose}\n```json\n{written}\n```");
            prop_assert_eq!(read::<Notes>(&wrapped), Ok(answer));
        }

        #[test]
        fn no_cut_answer_is_usable(texts in prop::collection::vec(".*", 1..4), cut: prop::sample::Index) {
            let notes = texts.iter().map(|text| json!({ "labels": [], "text": text })).collect();
            let written = serde_json::to_string_pretty(&Notes { notes }).unwrap();
            prop_assert_eq!(count(&written[..written.floor_char_boundary(cut.index(written.len()))]), None);
        }
    }
}
