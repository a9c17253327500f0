//! A word to look for, and the role that it must play on its line.

use std::fmt;

use super::lexical::{self, Language};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Query {
    pub word: String,
    pub form: Form,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Form {
    Definition,
    /// A call, a member or a path, but not an import or a local variable of the same name.
    Use,
    /// A field, or its accessor.
    Read,
    /// An `impl` block or a subclass.
    Implementation,
    /// A pattern over an enum.
    Match,
    /// Exact text that holds the word.
    Phrase(String),
}

impl Query {
    /// Whether the word, found at an offset of a line, plays its role there.
    pub fn matches(&self, language: Language, line: &str, start: usize) -> bool {
        let (before, after) = (&line[..start], &line[start + self.word.len()..]);
        let code = line.trim_ascii_start();
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| code.starts_with(prefix));
        let declares = || lexical::declared(language, line) == Some(&self.word);
        match &self.form {
            Form::Definition => declares(),
            Form::Use => {
                let stands_out = self.word.starts_with(char::is_uppercase)
                    || before.ends_with(['.', ':'])
                    || after.starts_with(['(', '!', ':'])
                    || language == Language::Config;
                stands_out && !starts(&["use ", "pub use ", "pub(crate) use ", "import ", "from "]) && !declares()
            }
            Form::Read => before.ends_with('.') && !after.starts_with(" = "),
            Form::Implementation => starts(&["impl ", "impl<", "unsafe impl", "class ", "export class ", "func ("]),
            Form::Match => {
                let is_pattern = after.contains("=>") || starts(&["case ", "| "]) || before.contains("matches!(");
                after.starts_with([':', '.']) && is_pattern
            }
            Form::Phrase(phrase) => line.contains(phrase),
        }
    }
}

/// Says what a matching snippet does.
impl fmt::Display for Query {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let word = &self.word;
        match &self.form {
            Form::Definition => write!(out, "defines {word}"),
            Form::Use => write!(out, "uses {word}"),
            Form::Read => write!(out, "reads {word}"),
            Form::Implementation => write!(out, "implements {word}"),
            Form::Match => write!(out, "matches on {word}"),
            Form::Phrase(phrase) => write!(out, "uses {}", phrase.trim_end_matches('(')),
        }
    }
}
