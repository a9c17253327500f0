//! Chooses a grammar and parses a file, once for everything that needs its tree.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use ast_grep_core::AstGrep;
use ast_grep_core::tree_sitter::{LanguageExt, StrDoc};
use ast_grep_language::SupportLang;
use tree_sitter::{ParseOptions, ParseState, Parser};

use crate::code::language::Language;

pub type Parsed = AstGrep<StrDoc<SupportLang>>;

/// A tree takes some forty times the memory of its text.
const MAX_PARSED_BYTES: usize = 1024 * 1024;
/// Recovery from syntax errors can take quadratic time.
const MAX_PARSE_TIME: Duration = Duration::from_secs(5);

/// None if no grammar is built in for the file's extension, or the text is too large or too slow to parse.
pub fn parse(path: &str, text: &str) -> Option<Parsed> {
    let lang = Language::of(path)?.grammar(path)?;
    if text.len() > MAX_PARSED_BYTES {
        return None;
    }
    let mut parser = Parser::new();
    parser.set_language(&lang.get_ts_language()).ok()?;
    let deadline = Instant::now() + MAX_PARSE_TIME;
    let mut in_time =
        |_: &ParseState| if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
    let tree = parser.parse_with_options(
        &mut |offset, _| text.as_bytes().get(offset..).unwrap_or_default(),
        None,
        Some(ParseOptions::new().progress_callback(&mut in_time)),
    )?;
    Some(Parsed::doc(StrDoc { src: text.to_owned(), lang, tree }))
}

/// How many places the grammar could not read, or had to complete.
pub fn error_count(parsed: &Parsed) -> usize {
    let mut count = 0;
    let mut pending = vec![parsed.root().get_inner_node()];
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
        let errors = |text| error_count(&parse("a.rs", text).unwrap());
        assert_eq!(errors("fn a() { b(1); }"), 0);
        assert!(errors("fn a() { b(1; }") > 0);
        assert!(errors("fn a() { let b = 1 }") > 0);
    }

    #[test]
    fn declines_unknown_and_huge_files() {
        assert!(parse("a.txt", "text").is_none());
        assert!(parse("a.rs", &" ".repeat(MAX_PARSED_BYTES + 1)).is_none());
    }
}
