//! Chooses a grammar and parses a file, once for everything that needs its tree.

use ast_grep_core::AstGrep;
use ast_grep_core::tree_sitter::StrDoc;
use ast_grep_language::SupportLang;

pub type Parsed = AstGrep<StrDoc<SupportLang>>;

/// None if no grammar is built in for the file's extension.
pub fn parse(path: &str, text: &str) -> Option<Parsed> {
    let language = match path.rsplit_once('.')?.1 {
        "rs" => SupportLang::Rust,
        "go" => SupportLang::Go,
        "py" | "pyi" => SupportLang::Python,
        "ts" | "mts" | "cts" => SupportLang::TypeScript,
        "tsx" | "js" | "jsx" | "mjs" | "cjs" => SupportLang::Tsx,
        "yml" | "yaml" => SupportLang::Yaml,
        _ => return None,
    };
    Parsed::try_new(text, language).ok()
}
