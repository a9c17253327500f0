//! Lookups for the names that changed lines use: their definitions, and other code that uses them too.

use super::collector::Collector;
use super::need::Relation::{Consumer, Definition, Sibling, State};
use super::query::{Form, Vicinity};
use crate::code::context::lexical;
use crate::code::language::ItemKind;
use crate::code::syntax::indentation::indent;

/// What stands before a name.
enum Access<'a> {
    Bare,
    /// `self`, or the like.
    Own,
    /// A type or a module.
    Qualified(&'a str),
    /// A value.
    Member,
}

/// `code` is a line without its strings.
pub(super) fn names(collector: &mut Collector, code: &str) {
    let language = collector.language;
    let declared = language.declared(code);
    for (start, word) in lexical::words(code) {
        let word = if language.bare_calls { with_hyphens(&code[start..]) } else { word };
        if declared == Some(word) || language.is_built_in(word) || language.bare_calls && code[..start].ends_with('-') {
            continue;
        }
        let (access, after) = (access(collector, &code[..start]), &code[start + word.len()..]);
        let vicinity = match access {
            Access::Qualified(qualifier) if language.is_built_in(qualifier) => continue,
            Access::Qualified(qualifier) => Vicinity::With(qualifier.into()),

            Access::Bare | Access::Own if collector.own.contains_key(word) && !collector.imported.contains(word) => {
                Vicinity::Own
            }
            Access::Member | Access::Own => Vicinity::Member,
            Access::Bare => Vicinity::Anywhere,
        };
        let own_kind = collector.own.get(word).copied();
        let is_bare = matches!(access, Access::Bare);
        let is_call = language.after_call.is_match(after)
            || language.bare_calls
                && (lexical::is_compound(word) || !is_bare || code[..start].trim().is_empty())
                && !after.trim_start().starts_with([':', '='])
            || own_kind == Some(ItemKind::Function) && !is_bare;
        let is_field = !is_bare || own_kind == Some(ItemKind::Const);
        // What the definition is worth, and what other users are.
        let (definition, others) = if matches!(access, Access::Own) && !language.after_call.is_match(after) {
            (1.0, 0.0)
        } else if is_call {
            (2.0, 0.7)
        } else if language.after_macro.is_match(after) {
            (1.0, 0.0)
        } else if lexical::is_shouted(word) {
            (1.5, 0.8)
        } else if word.starts_with(char::is_uppercase) {
            (1.1, 0.4)
        } else if matches!(access, Access::Qualified(_)) || is_bare && collector.imported.contains(word) {
            (1.2, 0.7)
        } else if is_field {
            (0.8, 0.0)
        } else {
            continue;
        };
        collector.add(word, Form::Definition, Definition, definition, vicinity.clone());
        collector.add(word, Form::Use, Sibling, others, vicinity.clone());

        if !language.after_call.is_match(after) && !lexical::is_shouted(word) {
            field(collector, &access, (&code[..start], word, after));
        }
    }
}

/// Other code that touches a field. A field whose name is one word counts only if the line alters it.
fn field(collector: &mut Collector, access: &Access, (before, word, after): (&str, &str, &str)) {
    let is_altered = [" = ", " += ", " -= ", "++", "--"].iter().any(|operator| after.starts_with(operator));
    if !is_altered && !lexical::is_compound(word) {
        return;
    }
    let is_imported = collector.imported.contains(word);
    let (form, vicinity) = match access {
        Access::Own if before.ends_with('@') => (Form::Mention, Vicinity::Private),
        Access::Own | Access::Member => (Form::Use, Vicinity::Member),
        // A symbol as an index stands for a field.
        Access::Bare if is_imported && before.ends_with('[') => (Form::Use, Vicinity::Anywhere),
        Access::Bare if !is_imported && collector.own.get(word) == Some(&ItemKind::Const) => {
            (Form::Mention, Vicinity::Private)
        }
        Access::Bare | Access::Qualified(_) => return,
    };
    collector.add(word, form, State, if is_altered { 1.3 } else { 0.8 }, vicinity);
}

/// The readers of a field that a line assigns or initialises, as they rely on its value.
pub(super) fn set_field(collector: &mut Collector, index: usize, code: &str) {
    let code = code.trim();
    let assigned = code.split_once(" = ").and_then(|(target, _)| Some(target.rsplit_once(['.', '>'])?.1));
    let initialised = || code.split_once(": ").map(|(name, _)| name).or_else(|| code.strip_suffix(','));
    let is_name = |name: &&str| lexical::words(name).next() == Some((0, name));
    if let Some(field) = assigned.or_else(initialised).filter(is_name)
        && (assigned.is_some() || is_in_braces(collector, index))
    {
        collector.add(field, Form::Read, Consumer, if assigned.is_some() { 1.6 } else { 1.0 }, Vicinity::Member);
    }
}

/// Whether a row is a member of a literal in braces, and not one of a list of arguments.
fn is_in_braces(collector: &Collector, index: usize) -> bool {
    const MAX_MEMBERS: usize = 60;
    let rows = &collector.layout.rows;
    let mut above = rows[..index].iter().rev().take(MAX_MEMBERS).map(|row| row.text.trim_end());
    above
        .find(|text| !text.is_empty() && indent(text) < indent(rows[index].text))
        .is_some_and(|text| text.ends_with('{'))
}

/// The name with which a text starts, where a command may be called `add-tax`.
fn with_hyphens(text: &str) -> &str {
    let end = text.find(|letter: char| letter.is_ascii() && !letter.is_alphanumeric() && !matches!(letter, '_' | '-'));
    text[..end.unwrap_or(text.len())].trim_end_matches('-')
}

fn access<'a>(collector: &Collector, before: &'a str) -> Access<'a> {
    if before.ends_with('@') && collector.language.bare_calls {
        return Access::Own;
    }
    let joint = ["::", "->", "?.", "&.", "."].into_iter().find(|joint| before.ends_with(joint));
    let Some(joint) = joint.filter(|_| !before.ends_with("..")) else { return Access::Bare };
    let rest = &before[..before.len() - joint.len()];
    let Some(qualifier) = lexical::last_word(rest) else { return Access::Member };
    let is_first = !rest[..rest.len() - qualifier.len()].ends_with(['.', '>']);
    let is_type_or_module = qualifier.starts_with(char::is_uppercase) || collector.imported.contains(qualifier);
    if collector.language.own_qualifiers.contains(qualifier) {
        Access::Own
    } else if joint == "::" || is_first && is_type_or_module && collector.language.path_separator == joint {
        Access::Qualified(qualifier)
    } else {
        Access::Member
    }
}
