use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use serde::Deserialize;

use super::*;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Notes {
    notes: Vec<Value>,
}

impl Answer for Notes {
    const KEY: &'static str = "notes";
    const EMPTY_IS_A_VERDICT: bool = true;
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
    assert_eq!(count("{\"notes\": null}"), None);
    assert_eq!(count(&"[".repeat(200_000)), None);
}

#[test]
fn an_empty_list_counts_only_as_the_whole_answer() {
    let table = [
        ("{\"notes\": []}\n", Some(0)),
        ("<think>Nothing.</think>\n```json\n{\"notes\": []}\n```", Some(0)),
        ("I cannot review this. The format would be {\"notes\": []}", None),
        ("I cannot review this. The format is:\n```json\n{\"notes\": []}\n```", None),
        ("[]\nI was not shown any code.", None),
        ("a.rs:\n{\"notes\": [{}]}\nb.rs:\n{\"notes\": []}\nc.rs:\n[{}, {}]", Some(3)),
        ("{\"notes\": [{\"a\": 1 ] {\n\n{\"notes\": []}", None),
    ];
    for (text, expected) in table {
        assert_eq!(count(text), expected, "{text}");
    }
}

#[test]
fn slips_of_syntax_are_mended_and_lose_no_text() {
    let table = [
        (r#"{"notes": [{"a": "as ^x\s*$ does"}]}"#, json!([{"a": r"as ^x\s*$ does"}])),
        ("{\"notes\": [{\"a\": \"two\nlines\",},],}", json!([{"a": "two\nlines"}])),
        (
            r#"{"notes": [{"a": "it says "no", then f("x") fails"}]}"#,
            json!([{"a": r#"it says "no", then f("x") fails"#}]),
        ),
        ("{\"notes\": [{\"a\": \"x\"\n \"b\": 1}\n{\"a\": 2}]}", json!([{"a": "x", "b": 1}, {"a": 2}])),
        ("{'notes': [{'a': 'it\\'s', 'b': None, 'c': True}]}", json!([{"a": "it's", "b": null, "c": true}])),
        ("{notes: [ // first\n{a: 12, /* or so */ b: high}]}", json!([{"a": 12, "b": "high"}])),
    ];
    for (text, expected) in table {
        assert_eq!(read::<Notes>(text).map(|answer| json!(answer.notes)), Ok(expected), "{text}");
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn an_answer_survives_its_wrapping(texts in prop::collection::vec(".*", 1..4), prose in "[a-z .,`\\[\\]\n]*") {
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
