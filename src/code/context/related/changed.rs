//! Lookups for what a change alters: the code that depends on it, and the code that does the same elsewhere.

use std::collections::{BTreeSet, HashSet};

use super::collector::Collector;
use super::imports::module_name;
use super::keys;
use super::need::Relation::{Consumer, Definition, Reference, Sibling};
use super::query::{Form, Vicinity};
use crate::code::context::lexical;
use crate::code::kinds::is_prose;
use crate::code::language::{ItemKind, Language};
use crate::code::syntax::Item;
use crate::domain::change::{FileChange, FileStatus};
use crate::domain::tree::file_name;

/// A shorter line recurs by chance.
const MIN_TELLING_LINE_BYTES: usize = 30;
/// What the callers of a changed function's callers are worth, where only they lead out of its file.
const INDIRECT_WEIGHT: f32 = 1.0;
const MAX_INDIRECT: usize = 6;

/// Whatever names the file itself.
pub(super) fn file(collector: &mut Collector, file: &FileChange) {
    let (language, old_name) = (collector.language, file_name(file.base_path()));
    if matches!(file.status, FileStatus::Deleted | FileStatus::Renamed) {
        let module = module_name(language, file.base_path());
        let is_renamed = old_name != file_name(&file.path) || file.status == FileStatus::Deleted;
        if is_renamed && let Some(word) = lexical::longest_word(module) {
            collector.add(word, Form::Import(module.into()), Reference, 2.5, Vicinity::Gone);
            collector.add_phrase(old_name, Reference, 2.0, Vicinity::Gone);
        }
    } else if language.is_config || language.is_script || !language.is_searchable() && !is_prose(&file.path) {
        // Scripts, templates and data are used by their path.
        collector.add_phrase(old_name, Reference, 0.8, Vicinity::Anywhere);
    }
}

/// Whatever depends on the item that holds a changed row.
pub(super) fn item(collector: &mut Collector, index: usize) {
    let (language, layout) = (collector.language, collector.layout);
    let row = &layout.rows[index];
    if row.is_removed() {
        removed_line(collector, row.text);
    }
    let Some(at) = layout.owners[index] else {
        // A component or a script runs its top level for whoever uses the file.
        let module = module_name(language, collector.path);
        return collector.add(module, Form::Use, Consumer, 0.8, Vicinity::Anywhere);
    };
    let item = &layout.items[at];
    if matches!(item.kind, ItemKind::Type | ItemKind::Enum | ItemKind::Class) && row.at > item.body {
        let code = row.text.trim_start();
        let member = lexical::words(code).find(|(_, word)| !language.modifiers.contains(*word));
        // The body of a class may also hold statements.
        let is_field = |&(start, word): &(usize, &str)| {
            item.kind != ItemKind::Class || code[start + word.len()..].trim_start().starts_with([':', '=', '?'])
        };
        if let Some((_, member)) = member.filter(is_field).filter(|_| !language.attributes.is_match(code)) {
            collector.add(member, Form::Use, Consumer, 2.0, Vicinity::With(item.name.clone()));
        }
    }
    // A changed signature breaks more callers than a changed body does.
    let weight = if row.at <= item.body { 3.0 } else { 2.0 };
    let known = collector.changed_items.entry(at).or_default();
    if *known < weight * collector.weight {
        *known = weight * collector.weight;
        consumers(collector, item, weight);
    }
}

/// The callers of the unchanged functions that call a changed one.
pub(super) fn callers_in_file(collector: &mut Collector) {
    let layout = collector.layout;
    let changed =
        collector.changed_items.iter().filter(|(_, weight)| **weight >= 1.0).map(|(at, _)| &layout.items[*at]);
    let names: HashSet<&str> = changed.filter(|item| item.kind == ItemKind::Function).map(|it| &*it.name).collect();
    if names.is_empty() {
        return;
    }
    let mut callers = BTreeSet::new();
    for (row, owner) in layout.rows.iter().zip(&layout.owners) {
        let Some(at) = owner.filter(|at| !collector.changed_items.contains_key(at)) else { continue };
        let calls =
            |(start, word): (usize, &str)| row.text[start + word.len()..].starts_with('(') && names.contains(word);
        if layout.items[at].kind == ItemKind::Function
            && lexical::is_searchable(collector.language, row.text)
            && lexical::words(row.text).any(calls)
        {
            callers.insert(at);
        }
    }
    for function in callers.into_iter().take(MAX_INDIRECT).map(|at| &layout.items[at]) {
        let vicinity = vicinity(collector, function);
        if vicinity != Vicinity::Private {
            collector.add(&function.name, use_of(&function.name), Consumer, INDIRECT_WEIGHT, vicinity);
        }
    }
}

fn removed_line(collector: &mut Collector, line: &str) {
    if let Some(name) = collector.language.declared(line) {
        if collector.own.contains_key(name) || !collector.is_gone(name) {
            return;
        }
        collector.add(name, Form::Use, Consumer, 3.0, Vicinity::Anywhere);
        if lexical::is_compound(name) {
            collector.add_phrase(name, Reference, 1.0, Vicinity::Gone);
        }
    } else if line.trim().len() >= MIN_TELLING_LINE_BYTES
        && collector.is_line_gone(line)
        && let Some(word) = lexical::longest_word(line)
    {
        collector.add(word, Form::Line(line.trim().into()), Sibling, 1.2, Vicinity::Anywhere);
    }
}

fn consumers(collector: &mut Collector, item: &Item, weight: f32) {
    let (name, vicinity) = (&item.name, vicinity(collector, item));
    match item.kind {
        ItemKind::Function => function(collector, item, weight, vicinity),
        // Local variables are called by such names too.
        ItemKind::Const if !lexical::is_compound(name) && !name.starts_with(char::is_uppercase) => {}
        ItemKind::Const if vicinity == Vicinity::Private => collector.add(name, Form::Mention, Consumer, 2.0, vicinity),
        ItemKind::Const => collector.add(name, Form::Use, Consumer, 2.5, vicinity),
        ItemKind::Trait => collector.add(name, Form::Implementation, Consumer, 2.0, vicinity),
        ItemKind::Impl => collector.add(name, Form::Definition, Definition, 1.2, Vicinity::Anywhere),
        ItemKind::Type | ItemKind::Enum | ItemKind::Class => {
            let form = if item.kind == ItemKind::Enum { Form::Match } else { Form::Implementation };
            collector.add(name, form, Consumer, 2.0, vicinity.clone());
            collector.add(
                name,
                Form::Use,
                Consumer,
                if item.kind == ItemKind::Class { weight / 5.0 } else { 0.8 },
                vicinity,
            );
        }
        ItemKind::Import | ItemKind::Module | ItemKind::MacroCall => {}
    }
}

fn function(collector: &mut Collector, function: &Item, weight: f32, vicinity: Vicinity) {
    let (language, name) = (collector.language, &function.name);
    let Some(owner) = owner(collector, function) else {
        collector.add(name, use_of(name), Consumer, weight, vicinity);
        // A namesake is often the same function for another platform or back end, or its declaration.
        return collector.add(name, Form::Definition, Sibling, 1.2, Vicinity::Anywhere);
    };
    collector.add(owner, Form::Definition, Definition, 1.0, Vicinity::Anywhere);
    if name == owner || language.constructors.contains(name) {
        return collector.add_phrase(&format!("{owner}("), Consumer, weight, Vicinity::Anywhere);
    }
    collector.add(name, use_of(name), Consumer, weight, vicinity);
    // A name such as `new` can be told from its namesakes only by its type.
    let call = format!("{owner}{}{name}(", language.path_separator);
    collector.add(owner, Form::Phrase(call), Consumer, weight, Vicinity::Anywhere);

    // Or by a receiver that is named after the type.
    if !lexical::is_compound(name) {
        for receiver in &keys::spellings(owner)[..2] {
            collector.add(
                receiver,
                Form::Phrase(format!("{receiver}.{name}(")),
                Consumer,
                weight * 0.8,
                Vicinity::Anywhere,
            );
        }
    }

    let outer = outer(collector, function);
    if let Some(outer) = outer.filter(|outer| outer.kind != ItemKind::Impl) {
        let weight = if outer.kind == ItemKind::Trait { 1.5 } else { 0.8 };
        collector.add(owner, Form::Implementation, Consumer, weight, Vicinity::Anywhere);
    }
    // The function's siblings are in the types that have the same parent, or that extend its own.
    let parent = outer.and_then(|outer| language.implemented.find(&outer.signature));
    collector.add(name, Form::Definition, Sibling, 1.5, Vicinity::With(parent.unwrap_or(owner).into()));
    if let Some(parent) = parent {
        collector.add(parent, Form::Definition, Definition, 0.6, Vicinity::Anywhere);
    }
}

/// A function whose name is a common word is told from fields and variables only where it is called.
fn use_of(function: &str) -> Form {
    if function.contains(char::is_uppercase) || lexical::is_compound(function) { Form::Use } else { Form::Call }
}

fn vicinity(collector: &Collector, item: &Item) -> Vicinity {
    let language = collector.language;
    let is_in_interface =
        |outer: &Item| outer.kind == ItemKind::Trait || language.implemented.is_match(&outer.signature);
    let is_unexported = !is_exported(language, item) && !outer(collector, item).is_some_and(is_in_interface);
    if is_unexported || language.private.is_match(&item.signature) {
        return Vicinity::Private;
    }
    owner(collector, item).map_or(Vicinity::Anywhere, |owner| Vicinity::With(owner.into()))
}

fn is_exported(language: &Language, item: &Item) -> bool {
    language.public.is_empty() || language.public.is_match(&item.signature)
}

/// The name of the type that an item belongs to.
fn owner<'a>(collector: &Collector<'a>, item: &'a Item) -> Option<&'a str> {
    outer(collector, item).map(|outer| outer.name.as_str()).or_else(|| collector.language.owner.find(&item.signature))
}

fn outer<'a>(collector: &Collector<'a>, item: &Item) -> Option<&'a Item> {
    let outer = &collector.layout.items[item.parent?];
    (!matches!(outer.kind, ItemKind::Module | ItemKind::MacroCall)).then_some(outer)
}
