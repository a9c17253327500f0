//! Finds the comments, strings and keywords of a file. Grammars name their nodes so much alike that one table serves all.

use tree_sitter::Node;

use super::parse::parse;
use crate::domain::highlight::{Highlights, Token};

/// Empty for a file that has no grammar.
pub fn highlight(path: &str, text: &str) -> Highlights {
    let Some(parsed) = parse(path, text) else { return Vec::new() };
    let root = parsed.root();
    let mut cursor = root.get_doc().tree.walk();
    let mut highlights = Vec::new();
    loop {
        let node = cursor.node();
        match token(node, cursor.field_name(), text) {
            Some(token) => highlights.push((node.byte_range(), token)),
            None if cursor.goto_first_child() => continue,
            None => {}
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return highlights;
            }
        }
    }
}

/// None for a node that is plain, or whose children decide. `field` is its role in its parent.
fn token(node: Node, field: Option<&str>, text: &str) -> Option<Token> {
    let kind = node.kind();
    if !node.is_named() {
        let is_word = kind.len() > 1 && kind.bytes().all(|byte| byte.is_ascii_alphabetic() || b"#_".contains(&byte));
        return is_word.then_some(Token::Keyword);
    }
    match kind.trim_end_matches("_literal").trim_end_matches("_scalar") {
        kind if kind.ends_with("comment") => Some(Token::Comment),
        // The keys of YAML are strings too.
        _ if field == Some("key") && kind == "flow_node" => Some(Token::Function),
        kind if kind.ends_with("string") || kind.ends_with("quote") => Some(Token::String),
        "char" | "character" | "rune" | "regex" | "heredoc_body" => Some(Token::String),
        kind if kind.ends_with("integer") || kind.ends_with("floating_point") => Some(Token::Constant),
        "int" | "float" | "real" | "number" | "boolean" | "true" | "false" | "null" | "nil" | "none" => {
            Some(Token::Constant)
        }
        "mutable_specifier" => Some(Token::Keyword),
        "type_identifier" | "primitive_type" | "predefined_type" => Some(Token::Type),
        kind if node.child_count() == 0 && (kind.ends_with("identifier") || matches!(kind, "name" | "constant")) => {
            name(text.get(node.byte_range())?, text.get(node.end_byte()..)?)
        }
        // A word such as `this` has a node that is named after it.
        kind => (node.child_count() == 0 && text.get(node.byte_range()) == Some(kind)).then_some(Token::Keyword),
    }
}

/// A name is told by its spelling and by what follows it.
fn name(name: &str, rest: &str) -> Option<Token> {
    if rest.starts_with('(') || rest.starts_with("!(") {
        return Some(Token::Function);
    }
    (name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)).then_some(Token::Type)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_language_has_its_comments_strings_and_keywords() {
        let files = [
            ("a.rs", "// note\nfn run() -> Shelf { go(\"text\", 12) }", "fn"),
            ("a.py", "# note\ndef run() -> Shelf:\n    go(\"text\", 12)", "def"),
            ("a.go", "package a\n// note\nfunc run() Shelf { go2(\"text\", 12) }", "func"),
            ("a.ts", "// note\nfunction run(): Shelf { go(\"text\", 12) }", "function"),
            ("a.java", "// note\nclass A { Shelf run() { go(\"text\", 12); } }", "class"),
            ("a.c", "// note\nShelf run() { return go(\"text\", 12); }", "return"),
        ];
        for (path, text, keyword) in files {
            let found: Vec<_> = highlight(path, text).into_iter().map(|(range, token)| (&text[range], token)).collect();
            let expected = [
                (keyword, Token::Keyword),
                ("run", Token::Function),
                ("Shelf", Token::Type),
                ("\"text\"", Token::String),
                ("12", Token::Constant),
            ];
            assert!(expected.iter().all(|pair| found.contains(pair)), "{path}: {found:?}");
            assert!(found.iter().any(|(text, token)| text.contains("note") && *token == Token::Comment), "{path}");
        }
        assert_eq!(highlight("a.yml", "key: 12"), [(0..3, Token::Function), (5..7, Token::Constant)]);
        assert_eq!(highlight("a.ts", "this.a"), [(0..4, Token::Keyword)]);
        assert_eq!(highlight("notes.txt", "fn run() {}"), []);
    }
}
