//! A word to look for, and the role that it must play on its line.

use std::fmt;

use crate::code::language::Language;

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
    pub fn matches(&self, language: &Language, line: &str, start: usize) -> bool {
        let (before, after) = (&line[..start], &line[start + self.word.len()..]);
        let declares = || language.declared(line) == Some(&self.word);
        match &self.form {
            Form::Definition => declares(),
            Form::Use => {
                let stands_out = self.word.starts_with(char::is_uppercase)
                    || before.ends_with(['.', ':'])
                    || after.starts_with(['(', '!', ':'])
                    || language.is_config;
                stands_out && !language.imports.is_match(line) && !declares()
            }
            Form::Read => before.ends_with('.') && !after.starts_with(" = "),
            Form::Implementation => language.implementations.is_match(line),
            Form::Match => {
                after.starts_with([':', '.'])
                    && (language.before_matched.is_match(before) || language.after_matched.is_match(after))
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
