//! What keywords alone tell about a line of code. Parsing a whole repository would cost a hundred times more.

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

fn is_modifier(word: &str) -> bool {
    matches!(word, "pub" | "crate" | "super" | "async" | "unsafe" | "extern" | "C")
        || matches!(word, "export" | "declare" | "abstract" | "public" | "private" | "protected")
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}
