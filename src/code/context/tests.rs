//! Views and related code, from files written with diff markers.

use super::*;
use crate::code::syntax;
use crate::domain::change::{Change, Content, FileStatus};
use crate::domain::diff::{DiffLine, Hunk, Side};
use crate::domain::tree::MemoryTree;

/// A file in which lines that start with `+` are added and those with `-` removed. Hunks have no context.
struct Marked {
    file: FileChange,
    head: String,
    items: Option<Vec<Item>>,
}

impl Marked {
    fn new(path: &str, marked: &str) -> Self {
        let (mut old, mut new, mut head, mut lines) = (0, 0, String::new(), Vec::new());
        for line in marked.lines() {
            let (added, removed) = (line.starts_with('+'), line.starts_with('-'));
            let text = &line[usize::from(added || removed)..];
            old += u32::from(!added);
            if !removed {
                new += 1;
                head += &format!("{text}\n");
            }
            if added || removed {
                lines.push(DiffLine { old: removed.then_some(old), new: added.then_some(new), text: text.into() });
            }
        }
        let status = if new == 0 { FileStatus::Deleted } else { FileStatus::Modified };
        let hunks = vec![Hunk { lines }];
        let file = FileChange { path: path.into(), old_path: None, status, content: Content::Text, hunks };
        Self { file, items: syntax::items_in(path, &head), head }
    }

    fn source(&self) -> Source<'_> {
        Source { file: &self.file, text: Some(&self.head), items: self.items.as_deref() }
    }

    fn view(&self) -> String {
        view(&self.source(), &Moves::default(), &|_, _| true)
    }

    fn related(&self, others: &[(&str, &str)], budget: usize) -> String {
        let tree: MemoryTree = others.iter().copied().chain([(&*self.file.path, &*self.head)]).collect();
        related(&[(&[Symbols::of(&self.source(), &|_, _| true)], budget)], &tree).remove(0)
    }
}

fn function(marker: &str, name: &str, statements: usize) -> String {
    let body: String = (0..statements).map(|step| format!("{marker}    {name}_step({step});\n")).collect();
    format!("{marker}fn {name}() {{\n{body}{marker}}}\n")
}

fn headings(related: &str) -> Vec<&str> {
    related.lines().filter(|line| line.starts_with('~')).collect()
}

#[test]
fn a_short_file_is_whole_with_removed_lines_in_place() {
    assert_eq!(Marked::new("a.txt", "+a\nb\n-c\n+d\ne\n-f").view(), "+1 a\n 2 b\n-2 c\n+3 d\n 4 e\n-4 f\n");
}

#[test]
fn a_long_file_shows_imports_and_changed_items_and_names_the_rest() {
    let marked = format!(
        "use a::b;\n{}/// Doc.\nfn edited() {{\n    one();\n    two();\n+    three();\n}}",
        function("", "other", 200)
    );
    let expected = " 1 use a::b;\n… 2-203 other:2\n 204 /// Doc.\n 205 fn edited() {\n 206     one();\n 207     two();\n+208     three();\n 209 }\n";
    assert_eq!(Marked::new("a.rs", &marked).view(), expected);
}

#[test]
fn a_huge_function_shows_its_signature_and_a_window() {
    let marked = Marked::new("a.rs", &function("", "huge", 500).replace("    huge_step(250)", "+    huge_step(250)"));
    for text in [marked.view(), excerpt(&marked.source(), Side::Right, Some(252))] {
        assert!(text.starts_with(" 1 fn huge() {\n…") && text.contains("+252     huge_step(250);"), "{text}");
        assert!((50..90).contains(&text.lines().count()));
    }
}

#[test]
fn a_bare_patch_shows_its_hunks() {
    let marked = Marked::new("a.rs", "+a\nb\nc\n-d");
    let source = Source { file: &marked.file, text: None, items: None };
    assert_eq!(view(&source, &Moves::default(), &|_, _| true), "+1 a\n…\n-3 d\n");
}

#[test]
fn a_later_push_shows_only_items_with_fresh_lines() {
    let marked = Marked::new("a.rs", &(function("+", "earlier", 10) + &function("+", "later", 3)));
    let text = view(&marked.source(), &Moves::default(), &|_, line| line == 16);
    assert!(text.starts_with("… 1-12 earlier:1\n*13 fn later() {\n") && text.contains("\n+16 "), "{text}");
}

#[test]
fn a_moved_function_costs_little_and_a_second_copy_is_new() {
    let from = Marked::new("a.rs", &format!("const A: u8 = 1;\n{}", function("-", "moved", 60)));
    let to = Marked::new("b.rs", &format!("mod b {{\n{0}{0}}}", function("+  ", "moved", 60)));
    let moves = Moves::find(&Change { files: vec![from.file.clone(), to.file.clone()] });
    assert_eq!(moves.origin("b.rs", 12), Some(("a.rs", 12)));
    assert_eq!(moves.origin("b.rs", 70), None);
    let text = view(&from.source(), &moves, &|_, _| true);
    assert_eq!(text, " 1 const A: u8 = 1;\n~ base 2-63 moved to b.rs:2\n-2 fn moved() {\n…\n");
    let text = view(&to.source(), &moves, &|_, _| true);
    assert!(text.contains("~ 2-63 moved from a.rs:2\n") && text.matches("moved_step(30)").count() == 1, "{text}");
}

#[test]
fn a_long_deleted_file_shows_what_it_declared() {
    let marked = Marked::new("a.rs", &(function("-", "one", 50) + &function("-", "two", 50)));
    assert_eq!(marked.view(), "-1 fn one() {\n…\n-53 fn two() {\n…\n");
}

#[test]
fn numbering_survives_crlf_long_lines_and_wild_ranges() {
    assert_eq!(numbered("a\r\nb\r\nc", 2, u32::MAX), " 2 b\n 3 c\n");
    assert_eq!(numbered("a", 5, 0), "");
    assert!(numbered(&"é".repeat(2005), 0, 1).ends_with("é\n… line 1 is cut: 5 more characters\n"));
}

#[test]
fn an_outline_lists_changed_and_removed_items() {
    let marked = Marked::new("a.rs", "-fn gone() {}\nfn same() {}\npub fn edited(a: u8) {\n+    b();\n}");
    assert_eq!(outline(&marked.source()), "a.rs +1 -1\n… 2 pub fn edited(a: u8)\n…-1 fn gone() {}\n");
}

#[test]
fn every_changed_line_is_shown_whatever_the_text() {
    let pieces = ["fn a() {", "}", "impl B {", "m! {", "  c(\"é\");", "", "// d", "use e;", "class F:", "  def g():"];
    let mut random = fastrand::Rng::with_seed(1);
    for path in ["a.rs", "a.py", "a.go", "a.ts", "a.toml", "a.txt"].repeat(5) {
        let mut line = |_| {
            let marker = ["+", "-"].get(random.usize(..60)).unwrap_or(&"");
            format!("{marker}{}\n", pieces[random.usize(..pieces.len())])
        };
        let marked = Marked::new(path, &(0..300).map(&mut line).collect::<String>());
        assert_eq!(
            marked.view().lines().filter(|line| line.starts_with(['+', '-'])).count(),
            marked.file.changed_lines()
        );
        assert!(marked.related(&[], 500).len() <= 500);
    }
}

#[test]
fn finds_callers_and_definitions_in_each_language() {
    let cases = [
        ("rs", "pub fn settle() {\n+    charge();\n}", "fn run() {\n    settle();\n}", "pub fn charge() {\n}"),
        ("go", "func settle() {\n+\tcharge()\n}", "func run() {\n\tsettle()\n}", "func (c *C) charge() {\n}"),
        ("py", "def settle():\n+    charge()", "def run():\n    settle()", "def charge():\n    pass"),
        ("ts", "function settle() {\n+  charge();\n}", "function run() {\n  settle();\n}", "export const charge = 1;"),
    ];
    for (extension, changed, caller, callee) in cases {
        let [a, b, c] = ["a", "b", "c"].map(|stem| format!("{stem}.{extension}"));
        let text = Marked::new(&a, changed).related(&[(&b, caller), (&c, callee)], 2000);
        let whole = |text| numbered(text, 1, 9);
        assert_eq!(text, format!("~ {b}: uses settle\n{}~ {c}: defines charge\n{}", whole(caller), whole(callee)));
    }
}

#[test]
fn finds_matches_implementations_and_readers_of_a_setting() {
    let others = [
        ("b.rs", "fn show(mode: Mode) {\n    match mode {\n        Mode::Fast => {}\n    }\n}"),
        ("e.rs", "fn wait() {\n    sleep(pool.idle_time);\n}"),
        ("c.rs", "impl Sink for File {\n}"),
        ("d.rs", "fn load() {\n    settings.get(\"net.retry-limit\");\n}"),
    ];
    let found = |path, marked| headings(&Marked::new(path, marked).related(&others, 2000)).join("\n");
    assert_eq!(found("a.rs", "pub enum Mode {\n    Fast,\n+    Slow,\n}"), "~ b.rs: matches on Mode");
    assert_eq!(found("a.rs", "pub trait Sink {\n+    fn flush(&self);\n}"), "~ c.rs: implements Sink");
    assert_eq!(found("a.rs", "fn start() {\n+    self.idle_time = 0;\n}"), "~ e.rs: reads idle_time");
    assert_eq!(found("a.toml", "[net]\n+retry-limit = 0"), "~ d.rs: uses retry-limit");
}

#[test]
fn a_private_function_has_no_callers_in_other_modules() {
    let others = [("src/a/inner.rs", "fn run() {\n    settle();\n}"), ("src/b.rs", "fn run() {\n    settle();\n}")];
    let text = Marked::new("src/a.rs", "fn settle() {\n+    1;\n}").related(&others, 2000);
    assert_eq!(headings(&text), ["~ src/a/inner.rs: uses settle"]);
}

#[test]
fn the_toolchain_follows_workspace_inheritance() {
    let root = "[workspace.package]\nrust-version = '1.71'\n[workspace.lints.clippy]\npanic = 'deny'\ntodo = 'warn'";
    let member =
        "[package]\nedition = '2021'\nrust-version.workspace = true\n[features]\nnet = []\n[lints]\nworkspace = true";
    let tree = MemoryTree::from_iter([
        ("Cargo.toml", root),
        ("a/Cargo.toml", member),
        ("a/src/lib.rs", "#![forbid(unsafe_code)]"),
        ("rust-toolchain", "1.80\n"),
        ("go.mod", "module a\r\ngo 1.22\r\n"),
    ]);
    assert_eq!(
        toolchain(&tree, &["a/src/b.rs", "a/src/c/d.rs", "e/f.go"]),
        "a/Cargo.toml: edition 2021; minimum Rust version 1.71; features: net; denied lints: clippy::panic, unsafe_code\n\
         rust-toolchain: built with Rust 1.80\n\
         go.mod: go 1.22\n"
    );
}
