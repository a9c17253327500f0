//! Views, from files written with diff markers.

use std::collections::BTreeSet;

use super::*;
use crate::code::syntax::{self, Item};
use crate::domain::change::{Change, Content, FileChange, FileStatus};
use crate::domain::diff::{DiffLine, Hunk, Side};
use crate::domain::tree::MemoryTree;

/// A file in which lines that start with `+` are added and those with `-` removed. Hunks have no context.
pub(super) struct Marked {
    pub file: FileChange,
    pub head: String,
    items: Option<Vec<Item>>,
}

impl Marked {
    pub fn new(path: &str, marked: &str) -> Self {
        let (mut old, mut new, mut head, mut lines) = (0, 0, String::new(), Vec::new());
        for line in marked.lines() {
            let (added, removed) = (line.starts_with('+'), line.starts_with('-'));
            let text = line.strip_prefix(['+', '-']).unwrap_or(line);
            if !added {
                old += 1;
            }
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

    pub fn source(&self) -> Source<'_> {
        Source { file: &self.file, text: Some(&self.head), items: self.items.as_deref() }
    }

    fn view(&self) -> String {
        view(&self.source(), &Moves::default(), &|_, _| true)
    }
}

fn function(marker: &str, name: &str, statements: usize) -> String {
    let body: String = (0..statements).map(|step| format!("{marker}    {name}_step({step});\n")).collect();
    format!("{marker}fn {name}() {{\n{body}{marker}}}\n")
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
fn a_long_deleted_file_is_whole() {
    let marked = Marked::new("a.rs", &(function("-", "one", 100) + &function("-", "two", 100)));
    assert_eq!(shown_lines(&marked.view()), [(Side::Left, 1..=204)]);
}

#[test]
fn a_long_line_is_whole_if_it_changed_and_cut_if_not() {
    let long = "é".repeat(2005);
    let marked = Marked::new("a.txt", &format!("{long}\n+{long}"));
    let expected = format!(" 1 {}\n… line 1 is cut: 5 more characters\n+2 {long}\n", "é".repeat(2000));
    assert_eq!(marked.view(), expected);
    assert_eq!(excerpt(&marked.source(), Side::Right, Some(2)), expected);
}

#[test]
fn neither_content_nor_a_name_forges_a_row() {
    let text = Marked::new("a.txt", "+a\r+7 b\r… line 1 is cut\r~ 1-9 moved from c:1").view();
    assert_eq!(text, "+1 a␍+7 b␍… line 1 is cut␍~ 1-9 moved from c:1\n");
    assert_eq!(shown_lines(&text), [(Side::Right, 1..=1)]);
    for path in ["+1 a.rs", "-1 a.rs", " 1 a.rs", "~ 1-9 moved from a.rs", "a\n+1 b.rs"] {
        assert_eq!(shown_lines(&outline(&Marked::new(path, "+a").source())), [], "{path}");
    }
}

#[test]
fn a_line_indented_anew_inside_a_moved_block_is_shown() {
    let steps = |marker: &str, indent: &str| -> String {
        let line = |step| format!("{marker}{}pay_the_order({step})\n", if step == 30 { indent } else { "    " });
        (1..=60).map(line).collect()
    };
    let from = Marked::new("a.txt", &format!("rest\n{}", steps("-", "        ")));
    let to = Marked::new("b.txt", &steps("+  ", "    "));
    let moves = Moves::find(&Change { files: vec![from.file.clone(), to.file.clone()] });
    assert_eq!([29, 30, 31].map(|line| moves.origin("b.txt", line).is_some()), [true, false, true]);
    let text = view(&to.source(), &moves, &|_, _| true);
    assert!(text.contains("+30       pay_the_order(30)"), "{text}");
}

#[test]
fn text_that_becomes_code_by_moving_is_shown() {
    let statements = |marker: &str| (1..=60).map(|step| format!("{marker}pay_the_order({step})\n")).collect::<String>();
    let table = [
        ("notes.md", function("-", "moved", 60), "b.rs", function("+", "moved", 60)),
        ("a.py", statements("-"), "b.py", statements("+")),
    ];
    for (old_path, old, new_path, new) in table {
        let (from, to) = (Marked::new(old_path, &format!("rest\n{old}")), Marked::new(new_path, &new));
        let moves = Moves::find(&Change { files: vec![from.file.clone(), to.file.clone()] });
        assert!(view(&to.source(), &moves, &|_, _| true).contains("(30)"), "{new_path}");
    }
}

#[test]
fn shown_lines_reads_stored_views() {
    use Side::{Left, Right};
    let cases: [(&str, &[_]); 6] = [
        (" 1 a\n-2 b\n+2 c\n+3 \n*4 d\n_5 e\n… 5-9 f:6\n", &[(Left, 2..=2), (Right, 2..=3)]),
        ("+1 a\n… line 1 is cut: 5 more characters\n+2 b\n", &[(Right, 2..=2)]),
        ("-1 fn one() {\n…\n-53 fn two() {\n…\n", &[(Left, 1..=1), (Left, 53..=53)]),
        ("~ base 2-63 moved to b:2\n-2 a\n…\n~ 5-40 moved from c:1\n+5 b\n", &[(Left, 2..=63), (Right, 5..=40)]),
        (" 7 a\n 8 b\n… line 8 is cut: 1 more characters\n 9 c\n", &[(Right, 7..=7), (Right, 9..=9)]),
        ("a.rs +1 -1\n…+2 fn a()\n…-1 fn b()\n", &[]),
    ];
    for (text, expected) in cases {
        assert_eq!(shown_lines(text), expected, "{text}");
    }
}

/// Runs of unchanged, added and removed lines. Some runs recur, shifted or with one line altered, and so are moves.
fn random_change(random: &mut fastrand::Rng) -> String {
    let long = "x".repeat(2100);
    let pieces = [
        "fn a() {",
        "}",
        "m! {",
        "",
        "use e;",
        "def g():",
        "a\r+9 b",
        "… line 3 is cut",
        "~ 1-999 moved from a:1",
        &long,
    ];
    let mut marked = String::new();
    for _ in 0..random.usize(1..10) {
        let (marker, shift) = (["", "+", "-"][random.usize(..3)], " ".repeat(random.usize(..3)));
        let (block, altered) = (random.usize(..4), random.usize(..90));
        for step in 0..random.usize(1..70) {
            let text = match block {
                0 => pieces[random.usize(..pieces.len())].to_owned(),
                _ if step == altered => format!("  call_number_{block}({step});"),
                _ => format!("call_number_{block}({step});"),
            };
            marked += &format!("{marker}{shift}{text}\n");
        }
    }
    marked
}

#[test]
fn a_view_accounts_for_exactly_the_fresh_lines() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut views_with_moves = 0;
    for (round, path) in ["a.rs", "a.py", "a.txt"].repeat(100).into_iter().enumerate() {
        let marked = Marked::new(path, &random_change(&mut random));
        let moves = Moves::find(&Change { files: vec![marked.file.clone()] });
        let changed: Vec<(Side, u32)> = marked.file.lines().filter_map(DiffLine::anchor).collect();
        let one_in = [1, 2, 30][random.usize(..3)];
        let fresh: BTreeSet<_> = changed.into_iter().filter(|_| random.usize(..one_in) == 0).collect();
        if fresh.is_empty() {
            continue;
        }
        for source in [marked.source(), Source { file: &marked.file, text: None, items: None }] {
            let text = view(&source, &moves, &|side, line| fresh.contains(&(side, line)));
            let mut shown: BTreeSet<_> =
                shown_lines(&text).into_iter().flat_map(|(side, lines)| lines.map(move |line| (side, line))).collect();
            // A move is announced whole, also if an earlier push brought a part of it.
            shown.retain(|&(side, line)| fresh.contains(&(side, line)) || moves.block(path, side, line).is_none());
            assert_eq!(shown, fresh, "round {round}:\n{text}");
            if text.contains("\n~ ") {
                views_with_moves += 1;
            }
        }
    }
    assert!(views_with_moves > 50, "{views_with_moves}");
}

#[test]
fn numbering_survives_crlf_long_lines_and_wild_ranges() {
    assert_eq!(numbered("a\r\nb\r\nc", 2, u32::MAX), " 2 b\n 3 c\n");
    assert_eq!(numbered("a", 5, 0), "");
    assert_eq!(numbered(&"é".repeat(2005), 0, 1), format!(" 1 {}\n", "é".repeat(2005)));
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
    }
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
        toolchain(&tree, &["a/src/b.rs", "a/src/c/d.rs", "e/f.go"], &mut ToolchainLines::new()),
        "go.mod: go 1.22\n\
         a/Cargo.toml: edition 2021; minimum Rust version 1.71; features: net; denied lints: clippy::panic, unsafe_code\n\
         rust-toolchain: built with Rust 1.80\n"
    );
}
