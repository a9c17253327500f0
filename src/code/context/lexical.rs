//! What keywords alone tell about a path or a line of code. Parsing a whole repository would cost far more.

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Language {
    Rust,
    Go,
    Python,
    /// TypeScript and JavaScript.
    Script,
    Config,
}

impl Language {
    pub fn of(path: &str) -> Option<Self> {
        Some(match path.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "rs" => Self::Rust,
            "go" => Self::Go,
            "py" | "pyi" => Self::Python,
            "ts" | "mts" | "cts" | "tsx" | "js" | "jsx" | "mjs" | "cjs" => Self::Script,
            "toml" | "yml" | "yaml" | "json" | "ini" | "cfg" => Self::Config,
            _ => return None,
        })
    }

    pub fn is_comment(self, line: &str) -> bool {
        let line = line.trim_ascii_start();
        match self {
            Self::Python | Self::Config => line.starts_with('#'),
            _ => line.starts_with("//") || line.starts_with("/*") || line.starts_with("* "),
        }
    }
}

/// The identifiers of a line, each with its offset.
pub(super) fn words(line: &str) -> impl Iterator<Item = (usize, &str)> {
    let bytes = line.as_bytes();
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(|&byte| is_word_byte(byte))?;
        end = bytes[start..].iter().position(|&byte| !is_word_byte(byte)).map_or(bytes.len(), |length| start + length);
        Some((start, &line[start..end]))
    })
}

/// The name of the function, type or constant that a line declares.
pub(super) fn declared(language: Language, line: &str) -> Option<&str> {
    let code = line.trim_ascii_start();
    if language == Language::Config || !code.bytes().next().is_some_and(is_word_byte) {
        return None;
    }
    let top_level = code.len() == line.len();
    if let Some(method) = code.strip_prefix("func (") {
        return words(method.split_once(')')?.1).next().map(|(_, name)| name);
    }
    let mut words = words(code).filter(|(_, word)| !is_modifier(word));
    let (start, first) = words.next()?;
    let rest = &code[start + first.len()..];
    let names_next = rest.starts_with([' ', '!', '*']) && !rest.trim_ascii_start().starts_with(['=', ':', '(', '{']);
    match first {
        "fn" | "struct" | "enum" | "trait" | "type" | "macro_rules" | "func" | "def" | "class" | "interface"
        | "function"
            if names_next =>
        {
            words.next().map(|(_, name)| name)
        }
        "const" | "static" | "var" if names_next && (top_level || language == Language::Rust) => {
            words.map(|(_, word)| word).find(|word| !matches!(*word, "fn" | "mut"))
        }
        "if" | "for" | "while" | "switch" | "catch" | "return" => None,
        _ if language == Language::Python => (top_level && rest.starts_with(" = ")).then_some(first),
        _ if language == Language::Script => {
            let is_method = rest.starts_with(['(', '<']) && rest.ends_with('{') && !rest.contains("=>");
            (is_method && !rest.ends_with("({") && !rest.contains("function")).then_some(first)
        }
        _ => None,
    }
}

/// Comments and minified code tell nothing about how a name is used.
pub(super) fn is_searchable(language: Language, line: &str) -> bool {
    const MAX_LINE_BYTES: usize = 400;
    line.len() <= MAX_LINE_BYTES && !language.is_comment(line)
}

/// Whether a name joins several words, in snake case or camel case.
pub(super) fn is_compound(name: &str) -> bool {
    name.chars().skip(1).any(|letter| letter == '_' || letter.is_uppercase())
}

/// A spelling that `JoinSet`, `join_set` and `join-set` share.
pub(super) fn loosely(name: &str) -> String {
    name.replace(['_', '-'], "").to_ascii_lowercase()
}

/// A file's name up to its first dot.
pub(super) fn stem(path: &str) -> &str {
    path.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or(path)
}

/// Whether the start of a line leaves a string literal open.
pub(super) fn ends_in_string(start: &str) -> bool {
    start.matches('"').count() % 2 == 1
}

/// The folders above a path, nearest first, each ready to take a file name.
pub(super) fn folders(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(slash, _)| &path[..=slash]).chain([""])
}

/// Whether a path looks like that of a test, an example or a benchmark.
pub(super) fn is_test_path(path: &str) -> bool {
    path.split(['/', '_', '-', '.']).any(|part| {
        matches!(part, "test" | "tests" | "testsuite" | "testdata" | "spec" | "fixtures" | "examples" | "benches")
    })
}

/// Keywords, and names from standard libraries. Whatever a repository defines under them is a namesake.
#[rustfmt::skip]
pub(super) fn is_ubiquitous(word: &str) -> bool {
    matches!(
        word,
        "Self" | "Some" | "None" | "Err" | "Option" | "Result" | "Error" | "String" | "Vec" | "Box" | "Arc" | "True"
            | "False" | "Default" | "Debug" | "Clone" | "pub" | "cfg" | "derive" | "allow" | "all" | "any" | "not"
            | "await" | "func" | "function" | "super" | "clone" | "into" | "from" | "default" | "fmt" | "unwrap"
            | "expect" | "map" | "map_err" | "and_then" | "iter" | "into_iter" | "collect" | "filter" | "len"
            | "is_empty" | "is_some" | "is_none" | "as_ref" | "as_mut" | "as_str" | "to_string" | "to_owned" | "format"
            | "vec" | "assert" | "assert_eq" | "matches" | "println" | "main"
    )
}

pub(super) fn is_modifier(word: &str) -> bool {
    matches!(word, "pub" | "crate" | "super" | "async" | "unsafe" | "extern" | "C")
        || matches!(word, "export" | "declare" | "abstract" | "public" | "private" | "protected")
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}
