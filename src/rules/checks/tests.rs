//! Every check on its own examples, and what all checks have in common.

use super::*;
use crate::code::language::Language;
use crate::code::syntax;
use crate::domain::candidate::{Candidate, Verdict};
use crate::domain::change::{Content, FileChange, FileStatus};
use crate::domain::diff::{DiffLine, Hunk, Side};

/// A change of one hunk, from lines that begin with `+`, `-` or a space. The hunk holds the whole file.
pub fn change(path: &str, hunk: &str) -> FileChange {
    let (mut old, mut new) = (1.., 1..);
    let lines = hunk.lines().map(|line| DiffLine {
        old: if line.starts_with('+') { None } else { old.next() },
        new: if line.starts_with('-') { None } else { new.next() },
        text: line[1..].to_owned(),
    });
    let hunks = vec![Hunk { lines: lines.collect() }];
    FileChange { path: path.into(), old_path: None, status: FileStatus::Modified, content: Content::Text, hunks }
}

pub fn new_file(path: &str, source: &str) -> FileChange {
    let hunk: String = source.lines().flat_map(|line| ["+", line, "\n"]).collect();
    FileChange { status: FileStatus::Added, ..change(path, &hunk) }
}

fn flagged_lines(file: &FileChange) -> Vec<u32> {
    let head: String = file.lines().filter(|line| line.new.is_some()).flat_map(|line| [&line.text, "\n"]).collect();
    run(file, syntax::parse_around(&file.path, &head, &suspect_lines(file)).as_ref())
        .iter()
        .filter_map(|finding| finding.line)
        .collect()
}

#[test]
fn every_check_agrees_with_its_examples() {
    let mut faults = Vec::new();
    for entry in CHECKS.iter() {
        let check = entry.check();
        assert!(!check.flag.is_empty() && !check.leave_alone.is_empty(), "{} lacks examples", check.id);
        let flag = check.flag.iter().map(|example| (example, vec![check.id.as_str()]));
        for (example, expected) in flag.chain(check.leave_alone.iter().map(|example| (example, vec![]))) {
            for endings in Language::with_grammar(entry.language).unwrap().grammars.values() {
                let findings = run(&new_file(&example::path(check, &endings[0]), example), None);
                let ids: Vec<_> = findings.iter().map(|finding| finding.id.as_str()).collect();
                if ids != expected {
                    faults.push(format!("{}: expected {expected:?}, found {ids:?} in\n{example}", check.id));
                }
                for Candidate { issue, comment, fix, .. } in &findings {
                    let text = format!("{issue}{comment}{fix}");
                    let is_unfilled = |rest: &str| rest.starts_with(char::is_uppercase);
                    assert!(!text.split('$').skip(1).any(is_unfilled), "{}: a metavariable is unbound", check.id);
                }
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

#[test]
fn the_docs_list_every_check() {
    let docs = include_str!("../../../docs/checks.md");
    let documented: Vec<_> = docs.lines().filter(|line| line.starts_with("| `CHECK-")).collect();
    let row =
        |check: &Description| format!("| `{}` | {} | {} | {} |", check.id, check.severity, check.agent, check.title);
    let rows: Vec<_> = list().iter().map(row).collect();
    assert!(documented == rows, "the table in docs/checks.md should be:\n{}", rows.join("\n"));
}

#[test]
fn every_check_belongs_to_an_agent() {
    for check in list() {
        assert!(["errors", "security", "async", "design", "tests"].contains(&check.agent.as_str()), "{}", check.id);
    }
}

#[test]
fn the_sample_patch_shows_four_defects() {
    let added =
        include_str!("../../../examples/sample.patch").lines().skip_while(|line| !line.starts_with("@@")).skip(1);
    let file = change("src/export.rs", &added.collect::<Vec<_>>().join("\n"));
    assert_eq!(flagged_lines(&file).len(), 4);
}

#[test]
fn a_finding_names_the_code_and_quotes_its_line() {
    let findings = run(&new_file("app.py", "async def poll():\n    time.sleep(5)\n"), None);
    let [finding] = findings.as_slice() else { panic!("{findings:?}") };
    assert_eq!((finding.line, finding.side, finding.verdict), (Some(2), Side::Right, Verdict::BuiltIn));
    assert_eq!((&*finding.issue, &*finding.quote), ("`time.sleep` blocks the event loop.", "time.sleep(5)"));
}

#[test]
fn a_quote_holds_no_secret() {
    let token = format!("ghp_{}", "q7Lm".repeat(9));
    let findings = run(&new_file("src/lib.rs", &format!("fn f() {{ dbg!(\"{token}\"); }}")), None);
    assert_eq!(findings[0].quote, "fn f() { dbg!(\"[masked secret]\"); }");
}

#[test]
fn only_new_code_draws_findings() {
    let lines = |hunk| flagged_lines(&change("src/lib.rs", hunk));
    assert_eq!(lines(" fn a() { todo!() }\n-fn b() { todo!(\"b\") }\n+fn c() { todo!() }"), [2]);
    assert_eq!(lines(" fn a() {\n-todo!()\n+loop {\n+    todo!()\n+}\n }"), [0; 0]);
    assert_eq!(lines(" fn a() {\n todo!(\n+\"reworded\"\n )\n }"), [0; 0]);
}

#[test]
fn a_finding_sits_on_the_line_at_fault() {
    let chain = "fn a() {\n  builder()\n    .timeout(T)\n    .danger_accept_invalid_certs(true)\n    .build();\n}";
    assert_eq!(flagged_lines(&new_file("src/lib.rs", chain)), [4]);
    let script = "run: |\n  echo ${{ github.event.number }}\n  echo ${{ github.head_ref }}";
    assert_eq!(flagged_lines(&new_file(".github/workflows/ci.yml", script)), [3]);
    assert_eq!(flagged_lines(&new_file("deploy/tasks.yml", script)), [0; 0]);
}

#[test]
fn test_code_is_exempt() {
    let count = |path, before| flagged_lines(&new_file(path, &format!("{before}\nfn a() {{ todo!() }}"))).len();
    for path in ["tests/it.rs", "a/benches/b.rs", "examples/c.rs", "src/tests.rs", "src/io_test.rs", "Test/d.rs"] {
        assert_eq!(count(path, ""), 0, "{path}");
    }
    for before in
        ["#[tokio::test(start_paused)]", "#[test]\n// Why.\n#[ignore]", "#[cfg(all(unix, test))]", "#![cfg(test)]"]
    {
        assert_eq!(count("src/lib.rs", before), 0, "{before}");
    }
    assert_eq!(
        flagged_lines(&new_file("a.rs", "pub mod io_tests { fn a() { todo!() } }\nmod latest { fn a() { todo!() } }")),
        [2]
    );
    for before in [
        "#[cfg(not(test))]",
        "#[cfg(not(any(test, a)))]",
        "#[cfg_attr(test, mock)]",
        "#[cfg(test)] use a::b;",
        "#[doc = \"a test\"]",
    ] {
        assert_eq!(count("src/latest.rs", before), 1, "{before}");
    }
}

#[test]
fn deep_nesting_hides_only_itself() {
    let (open, close) = ("(\n".repeat(20_000), ")\n".repeat(20_000));
    let source = format!("fn a() {{ todo!() }}\nfn b() {{ {open} todo!() {close} }}");
    assert_eq!(flagged_lines(&new_file("src/lib.rs", &source)), [1]);
}
