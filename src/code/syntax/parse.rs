//! Chooses a grammar and parses a file, once for everything that needs its tree.

use std::ops::{ControlFlow, RangeInclusive};
use std::time::{Duration, Instant};

use ast_grep_core::AstGrep;
use ast_grep_core::tree_sitter::{LanguageExt, StrDoc};
use ast_grep_language::SupportLang;
use tree_sitter::{InputEdit, Node, ParseOptions, ParseState, Parser, Point, Range, Tree};

use super::{depth, skim};
use crate::code::language::{Language, grammars};

pub type Parsed = AstGrep<StrDoc<SupportLang>>;

/// A tree takes some forty times the memory of its text.
const MAX_PARSED_BYTES: usize = 1024 * 1024;
/// Recovery from syntax errors can take quadratic time.
const MAX_PARSE_TIME: Duration = Duration::from_secs(5);

/// None if no grammar is built in for the file, or the text is too large, too deep or too slow to parse.
pub fn parse(path: &str, text: &str) -> Option<Parsed> {
    let mut best: Option<(SupportLang, Tree)> = None;
    for lang in grammars(path, text) {
        let Some(tree) = tree(lang, text, None) else { continue };
        if best.as_ref().is_none_or(|(_, other)| error_count(&tree) < error_count(other)) {
            best = Some((lang, tree));
        }
        if best.as_ref().is_some_and(|(_, tree)| !tree.root_node().has_error()) {
            break;
        }
    }
    best.map(|(lang, tree)| Parsed::doc(StrDoc { src: text.to_owned(), lang, tree }))
}

/// A tree that has every item, and the whole of those around some ascending line numbers. Other bodies may be empty.
pub fn parse_around(path: &str, text: &str, lines: &[u32]) -> Option<Parsed> {
    let lang = *grammars(path, text).first()?;
    let language = Language::with_grammar(lang)?;
    let ranges =
        if language.skims && text.len() <= MAX_PARSED_BYTES { skim::ranges(language, text, lines) } else { Vec::new() };
    if ranges.len() > 1
        && let Some(tree) = tree_of(lang, text, &ranges, None).filter(|tree| !tree.root_node().has_error())
    {
        return Some(Parsed::doc(StrDoc { src: text.to_owned(), lang, tree }));
    }
    parse(path, text)
}

/// Whether the text would have no more syntax errors with `replacement` in place of some lines, which count from 1.
///
/// Only what the edit touches is parsed again.
pub fn survives_edit(parsed: &Parsed, lines: RangeInclusive<u32>, replacement: &str) -> bool {
    let root = parsed.root();
    let StrDoc { src, lang, tree: old } = root.get_doc();
    let (first_row, end_row) = (*lines.start() as usize - 1, *lines.end() as usize);
    let mut starts = std::iter::once(0).chain(memchr::memchr_iter(b'\n', src.as_bytes()).map(|end| end + 1));
    let Some(start) = starts.nth(first_row) else { return false };
    let (end, old_end_position) = match starts.nth(end_row - first_row - 1) {
        Some(end) => (end, Point::new(end_row, 0)),
        None => (src.len(), old.root_node().end_position()),
    };
    let mut edited = old.clone();
    edited.edit(&InputEdit {
        start_byte: start,
        old_end_byte: end,
        new_end_byte: start + replacement.len() + 1,
        start_position: Point::new(first_row, 0),
        old_end_position,
        new_end_position: Point::new(first_row + replacement.split('\n').count(), 0),
    });
    let text = [&src[..start], replacement, "\n", &src[end..]].concat();
    tree(*lang, &text, Some(&edited)).is_some_and(|new| error_count(&new) <= error_count(old))
}

fn tree(lang: SupportLang, text: &str, old: Option<&Tree>) -> Option<Tree> {
    tree_of(lang, text, &[], old)
}

/// With no `ranges`, of the whole text.
fn tree_of(lang: SupportLang, text: &str, ranges: &[Range], old: Option<&Tree>) -> Option<Tree> {
    if text.len() > MAX_PARSED_BYTES || depth::overflows_scanner(lang, text) {
        return None;
    }
    let blanked = Language::with_grammar(lang).and_then(|language| language.unparsed.blank(text));
    let text = blanked.as_deref().unwrap_or(text);
    let mut parser = Parser::new();
    parser.set_language(&lang.get_ts_language()).ok()?;
    parser.set_included_ranges(ranges).ok()?;
    let deadline = Instant::now() + MAX_PARSE_TIME;
    let mut in_time =
        |_: &ParseState| if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
    parser.parse_with_options(
        &mut |offset, _| text.as_bytes().get(offset..).unwrap_or_default(),
        old,
        Some(ParseOptions::new().progress_callback(&mut in_time)),
    )
}

/// How many places the grammar could not read, or had to complete.
fn error_count(tree: &Tree) -> usize {
    let mut count = 0;
    let mut pending = Vec::from_iter(Some(tree.root_node()).filter(Node::has_error));
    while let Some(node) = pending.pop() {
        let before = pending.len();
        pending.extend(node.children(&mut node.walk()).filter(|child| child.has_error()));
        // A missing token that the grammar hides shows only as a faulty node with sound children.
        if node.is_error() || node.has_error() && pending.len() == before {
            count += 1;
        }
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_errors_only_in_broken_code() {
        let errors = |text| error_count(&tree(SupportLang::Rust, text, None).unwrap());
        assert_eq!(errors("fn a() { b(1); }"), 0);
        assert!(errors("fn a() { b(1; }") > 0);
        assert!(errors("fn a() { let b = 1 }") > 0);
    }

    #[test]
    fn an_edit_may_not_add_an_error() {
        let parsed = parse("a.rs", "fn a() {\n    b(1);\n}\nfn broken() { c(; }\nfn d() {}").unwrap();
        let cases = [
            (2..=2, "    b(2);\n    b(3);", true),
            (2..=2, "    b(2;", false),
            (2..=3, "    b(2);", false),
            (5..=5, "fn e() {}", true),
            (5..=5, "fn e() {", false),
            (9..=9, "", false),
        ];
        for (lines, replacement, survives) in cases {
            assert_eq!(survives_edit(&parsed, lines, replacement), survives, "{replacement}");
        }
    }

    #[test]
    fn nesting_that_would_overflow_a_scanner_is_declined() {
        let stairs =
            |line: &str, step: &str| (0..600).map(|depth| format!("{}{line}", step.repeat(depth))).collect::<String>();
        for text in ["- ".repeat(300) + "x", "? ".repeat(300), stairs("a:\n", " "), stairs("a:\r", " ")] {
            assert!(parse("a.yml", &text).is_none());
        }
        for step in [" ", "\t", " \\\n"] {
            assert!(parse("a.py", &stairs("if 'a':\n", step)).is_none());
        }
        assert!(parse("a.kt", &format!("val a = {}", "\"${".repeat(600))).is_none());
        for text in [format!("a = <<{}\n", "A".repeat(256)), format!("a({})\n", "<<AB, ".repeat(200))] {
            assert!(parse("a.rb", &text).is_none());
        }
        assert!(parse("a.kt", &"val a = \"${b.c}\"\n".repeat(1000)).is_some());
        assert!(parse("a.rb", &"a = <<~TEXT\n  #{b.c}\nTEXT\n".repeat(1000)).is_some());
        assert!(parse("a.yml", &"- a:\n  - - b: c - d\n".repeat(1000)).is_some());
    }

    #[test]
    fn a_skimmed_tree_has_whole_only_the_bodies_that_are_asked_for() {
        let text = "/// One.\n/// Two.\nfn a() {\n    one();\n}\nfn b() {\n    if c() {\n        two();\n    }\n    three();\n}\n";
        let calls = |text: &str, lines: &[u32]| {
            let parsed = parse_around("a.rs", text, lines).unwrap();
            parsed.root().dfs().filter(|node| node.kind() == "call_expression").count()
        };
        assert_eq!([calls(text, &[]), calls(text, &[4]), calls(text, &[6]), calls(text, &[10])], [0, 1, 3, 3]);
        // A brace in a string only seems to end the body, and the errors that follow call for a whole parse.
        assert_eq!(calls("fn a() {\n    one(\"\n}\n\");\n}\n", &[]), 1);
    }

    #[test]
    fn declines_unknown_and_huge_files() {
        assert!(parse("a.txt", "text").is_none());
        assert!(parse("a.rs", &" ".repeat(MAX_PARSED_BYTES + 1)).is_none());
    }
}
