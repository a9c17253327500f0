use serde_json::json;

use super::paths::Locator;
use super::{format, lines};

fn brief(content: &str) -> Vec<String> {
    let diagnostics = format::read(content).unwrap().into_iter().flat_map(|report| report.diagnostics);
    diagnostics
        .map(|it| format!("{}:{} {} {} {} [{}]", it.path, it.line, it.severity, it.rule, it.message, it.help))
        .collect()
}

#[test]
fn sarif_follows_its_references_and_leaves_out_what_does_not_stand() {
    let at = |artifact| json!([{"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": 3}}}]);
    let plain = |extra: (&str, _)| json!({"ruleId": "X", "message": {"text": "a {b}"}, "locations": at(json!({"index": 0})), extra.0: extra.1});
    let rule = json!({"id": "R1", "defaultConfiguration": {"level": "error"}, "messageStrings": {"m": {"text": "{0} hides {1}"}}});
    let run = json!({
        "tool": {"driver": {"name": "other", "rules": [rule]}},
        "originalUriBaseIds": {"SRC": {"uri": "src/", "uriBaseId": "ROOT"}, "ROOT": {"uri": "file:///work/"}},
        "artifacts": [{"location": {"uri": "b.py"}}],
        "results": [
            {"ruleIndex": 0, "message": {"id": "m", "arguments": ["{1}", "y"]}, "locations": at(json!({"uri": "a%20b.py", "uriBaseId": "SRC"}))},
            plain(("suppressions", json!([{"kind": "external", "status": "rejected"}]))),
            plain(("suppressions", json!([{"kind": "inSource"}]))),
            plain(("baselineState", json!("absent"))),
            plain(("kind", json!("pass"))),
            {"ruleId": "X", "message": {"text": "nowhere"}},
        ],
    });
    let ours = json!({"tool": {"driver": {"name": "reviewer"}}, "results": run["results"]});
    let expected = ["///work/src/a b.py:3 High R1 {1} hides y []", "b.py:3 Medium X a {b} []"];
    assert_eq!(brief(&json!({"runs": [run, ours]}).to_string()), expected);
}

#[test]
fn rdjson_comes_whole_or_line_by_line() {
    let entry = json!({"message": "m", "location": {"path": "a.go", "range": {"start": {"line": 2}}}});
    let whole = json!({"source": {"name": "vet"}, "severity": 1, "diagnostics": [entry]});
    assert_eq!(brief(&whole.to_string()), ["a.go:2 High vet m []"]);
    assert_eq!(brief(&format!("{entry}\n{entry}\n")), ["a.go:2 Medium  m []"; 2]);
    assert!(brief(r#"{"source": {"name": "vet"}}"#).is_empty());
}

#[test]
fn checkstyle_is_unescaped() {
    let xml = r#"<?xml version="1.0"?><checkstyle><file name="a.sh">
        <error line="4" severity="info" message="Quote &quot;$a&quot; &amp; go" source="SC2086"/>
        <error line="5" severity="ignore" message="off"/><error message="no line"/></file></checkstyle>"#;
    assert_eq!(brief(xml), [r#"a.sh:4 Low SC2086 Quote "$a" & go []"#]);
}

#[test]
fn cargo_names_the_call_of_a_macro_from_the_root_of_its_workspace() {
    let call = json!({"file_name": "crates/a/src/lib.rs", "line_start": 9});
    let span = json!({"file_name": "/rustc/x/macros.rs", "line_start": 1, "is_primary": true, "label": "here", "expansion": {"span": call}});
    let children = json!([
        {"level": "help", "message": "for further information visit", "spans": []},
        {"level": "help", "message": "try", "spans": [{"suggested_replacement": "a.len()"}]},
    ]);
    let message = json!({"message": "m", "level": "warning", "code": {"code": "clippy::x"}, "spans": [span], "children": children});
    let event =
        json!({"reason": "compiler-message", "manifest_path": "/w/rust/crates/a/Cargo.toml", "message": message});
    let stream = format!("{}\n{event}\n", json!({"reason": "compiler-artifact"}));
    assert_eq!(brief(&stream), ["/w/rust/crates/a/src/lib.rs:9 Medium clippy::x m: here [try: `a.len()`]"]);
}

#[test]
fn what_cannot_be_read_is_named_and_never_quoted() {
    for content in
        ["hunter2", r#"{"runs": [{"hunter2"#, r#"[{"filePath": "hunter2"}]"#, "<hunter2/>", "<checkstyle><hunter2>"]
    {
        assert!(!format::read(content).unwrap_err().contains("hunter2"), "{content}");
    }
}

#[test]
fn paths_are_found_from_wherever_the_linter_ran() {
    let files = ["src/a.js", "web/src/a.js", "web/src/b.js", "one/c.js", "two/c.js"];
    let locator = Locator::new("/here", files.map(String::from).into());
    // What the report says, where it lies, and the files that it means.
    let table: [(&[&str], &str, &[&str]); 11] = [
        (&["/here/src/a.js", "/here/build/src/a.js"], "r.json", &["src/a.js"]),
        (&["/here/build/src/a.js"], "r.json", &[]),
        (&["/runner/x/web/src/a.js"], "r.json", &["web/src/a.js"]),
        (&["/runner/x/src/a.js", "/runner/x/one/c.js", "/opt/two/c.js"], "r.json", &["one/c.js", "src/a.js"]),
        (&["/runner/x/node_modules/p/src/a.js"], "r.json", &[]),
        (&[r"D:\a\x\src\a.js"], "r.json", &["src/a.js"]),
        (&["./src/a.js"], "out/r.json", &["src/a.js"]),
        (&["src/a.js"], "web/r.json", &["web/src/a.js"]),
        (&["src/a.js", "src/b.js"], "r.json", &["web/src/a.js", "web/src/b.js"]),
        (&["c.js"], "r.json", &[]),
        (&["../src/a.js"], "r.json", &[]),
    ];
    for (written, report, expected) in table {
        let mut found: Vec<String> = locator.locate(written.iter().copied().collect(), report).into_values().collect();
        found.sort();
        assert_eq!(found, expected, "{written:?}");
    }
}

#[test]
fn lines_of_a_trial_merge_are_carried_to_the_head() {
    let numbers = lines::to_head("from the base\r\na\r\nb\r\n", "a\nonly here\nb\n");
    assert_eq!([1, 2, 3].map(|line| numbers.get(&line).copied()), [None, Some(1), Some(3)]);
}
