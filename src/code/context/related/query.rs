//! A word to look for, the role that it must play on its line, and what a match would be worth.

use std::cell::OnceCell;

use super::keys;
use super::need::Relation;
use crate::code::context::lexical;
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
    /// A use with arguments.
    Call,
    /// A field, or its accessor.
    Read,
    /// Anything but an import or the definition.
    Mention,
    /// An `impl` block or a subclass.
    Implementation,
    /// A pattern over an enum.
    Match,
    /// An import of the module of this name.
    Import(String),
    /// The entry of a setting or a translation, by its dotted path. In code, the definition of this name.
    Key(String),
    /// Exact text that holds the word.
    Phrase(String),
    /// A whole line, apart from its indentation.
    Line(String),
}

#[derive(Debug, Clone)]
pub(super) struct Lookup {
    pub query: Query,
    pub relation: Relation,
    /// What a perfect match is worth to a reviewer. One is about the worth of a type's definition.
    pub weight: f32,
    pub vicinity: Vicinity,
}

/// Where a match is likely to mean the same thing, and not a namesake.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Vicinity {
    Anywhere,
    /// Wherever its value's type is, which the line does not tell.
    Member,
    /// In files that mention this type or module.
    With(String),
    /// In the changed file for a definition, since it has one, and anywhere for a use.
    Own,
    /// In the changed file's own module.
    Private,
    /// Anywhere, documents included, since the change removes the name.
    Gone,
}

/// A line that is being searched. Patterns are slow, so each is tried on it once at most.
pub(super) struct Line<'a> {
    pub language: &'a Language,
    pub path: &'a str,
    /// The file's text before the line.
    pub above: &'a str,
    pub text: &'a str,
    declared: OnceCell<Option<&'a str>>,
    is_import: OnceCell<bool>,
}

impl<'a> Line<'a> {
    pub fn new(language: &'a Language, path: &'a str, above: &'a str, text: &'a str) -> Self {
        Self { language, path, above, text, declared: OnceCell::new(), is_import: OnceCell::new() }
    }

    pub fn declared(&self) -> Option<&'a str> {
        *self.declared.get_or_init(|| self.language.declared(self.text))
    }

    fn is_import(&self) -> bool {
        *self.is_import.get_or_init(|| self.language.imported(self.text).is_some())
    }
}

impl Query {
    pub fn new(word: &str, form: Form) -> Self {
        Self { word: word.into(), form }
    }

    /// Whether the word, found at an offset of a line, plays its role there.
    pub fn matches(&self, line: &Line, start: usize) -> bool {
        let (language, text) = (line.language, line.text);
        let (before, after) = (&text[..start], &text[start + self.word.len()..]);
        let is_member = before.ends_with('.') || before.ends_with("->");
        let is_plain_use = || !line.is_import() && line.declared() != Some(&self.word);
        match &self.form {
            Form::Definition => !before.ends_with(['(', '<', '[']) && line.declared() == Some(&self.word),
            Form::Use | Form::Call | Form::Mention if language.is_config => false,
            Form::Use => {
                // A line of nothing but names goes on with an import.
                let is_name_in_code =
                    self.word.contains(char::is_uppercase) && text.contains(['(', '=', ':', '<', '[']);
                let is_path = before.ends_with("::") || after.starts_with("::");
                let stands_out = is_member || is_path || is_name_in_code || after.starts_with(['(', '!']);
                (stands_out || language.bare_calls) && before.matches('"').count() % 2 == 0 && is_plain_use()
                    || before.ends_with(['$', '{']) && language.bare_calls
            }
            Form::Call => (language.bare_calls || language.after_call.is_match(after)) && is_plain_use(),
            Form::Mention => is_plain_use(),
            Form::Read => is_member && !after.starts_with(" = ") && !language.is_config,
            Form::Implementation => language.before_implemented.is_match(before) && line.declared() != Some(&self.word),
            Form::Match => {
                after.starts_with([':', '.'])
                    && (language.before_matched.is_match(before) || language.after_matched.is_match(after))
            }
            Form::Import(module) => line.is_import() && lexical::holds_phrase(text, module),
            Form::Key(name) if !language.is_config => line.declared() == Some(name),
            Form::Key(path) => {
                language.is_config
                    && line
                        .declared()
                        .is_some_and(|key| keys::is_entry(language, path, key, line.path, line.above, text))
            }
            Form::Phrase(phrase) => {
                lexical::holds_phrase(text, phrase)
                    && !line.is_import()
                    && (language.is_config || line.declared() != Some(phrase))
            }
            Form::Line(whole) => text.trim() == whole,
        }
    }

    /// The name or the text that is sought.
    pub fn subject(&self) -> &str {
        match &self.form {
            Form::Import(text) | Form::Key(text) | Form::Phrase(text) => text.trim_end_matches('('),
            _ => &self.word,
        }
    }

    /// Says what a matching snippet does.
    pub fn reason(&self, relation: Relation) -> String {
        let verb = match (&self.form, relation) {
            (Form::Line(_), _) => return "still has a line that the change removes".into(),
            (Form::Definition | Form::Key(_), Relation::Sibling) => "also defines",
            (Form::Definition | Form::Key(_), _) => "defines",
            (_, Relation::Sibling | Relation::State) => "also uses",
            (Form::Read, _) => "reads",
            (Form::Implementation, _) => "implements",
            (Form::Match, _) => "matches on",
            (Form::Import(_), _) => "imports",
            (Form::Phrase(_), Relation::Reference) => "mentions",
            (Form::Use | Form::Call | Form::Mention | Form::Phrase(_), _) => "uses",
        };
        format!("{verb} {}", self.subject())
    }
}
