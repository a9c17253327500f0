//! What the changed lines of a file define and use, as things to look up in the repository.

use std::collections::{BTreeMap, BTreeSet};

use super::layout::Layout;
use super::lexical;
use super::moves::Moves;
use super::query::{Form, Query};
use super::source::Source;
use super::view;
use crate::code::language::{ItemKind, Language, is_test_path};
use crate::code::syntax::Item;
use crate::domain::diff::{self, Side};

const MAX_LOOKUPS: usize = 120;
const MAX_IMPORTED_WORDS: usize = 200;
/// Unchanged rows this near to a change, in the same item, are part of what it relies on.
const NEARBY_ROWS: usize = 8;

/// What is kept of a changed file once its text and tree are dropped.
#[derive(Debug, Clone)]
pub struct Symbols {
    pub(super) path: String,
    /// The ranges of head lines that the view shows.
    pub(super) shown: Vec<(u32, u32)>,
    /// The words of its imports, which name the modules that it can mean.
    pub(super) imports: BTreeSet<String>,
    pub(super) lookups: Vec<Lookup>,
}

#[derive(Debug, Clone)]
pub(super) struct Lookup {
    pub query: Query,
    /// What a perfect match is worth to a reviewer. One is about the worth of a type's definition.
    pub weight: f32,
    pub vicinity: Vicinity,
}

/// Where a match is likely to mean the same thing, and not a namesake.
#[derive(Debug, Clone)]
pub(super) enum Vicinity {
    Anywhere,
    /// In files that mention this type or module.
    With(String),
    /// In the changed file's own module.
    Private,
}

impl Symbols {
    pub fn of(source: &Source, is_fresh: &dyn Fn(Side, u32) -> bool) -> Self {
        let path = source.file.path.clone();
        let layout = Layout::of(source, is_fresh);
        let selected = view::select(source, &layout, &Moves::default());
        let shown = || layout.rows.iter().zip(&selected).filter(|(row, shown)| **shown && !row.is_removed());
        let lookups = Language::searchable(&path).map_or_else(Vec::new, |language| {
            let visible = shown().filter_map(|(row, _)| language.declared(row.text)).collect();
            Collector { language, layout: &layout, visible, weight: 1.0, found: BTreeMap::new() }.collect(&path)
        });
        let imports = (layout.items.iter().filter(|item| item.kind == ItemKind::Import))
            .flat_map(|item| &layout.rows[layout.span(item.header, item.last)])
            .flat_map(|row| lexical::words(row.text).map(|(_, word)| lexical::loosely(word)))
            .take(MAX_IMPORTED_WORDS)
            .collect();
        Self { shown: diff::ranges(shown().map(|(row, _)| row.number)), imports, lookups, path }
    }
}

struct Collector<'a> {
    language: &'a Language,
    layout: &'a Layout<'a>,
    /// Names that the view itself defines.
    visible: BTreeSet<&'a str>,
    /// How much the current row counts.
    weight: f32,
    found: BTreeMap<Query, (f32, Vicinity)>,
}

impl Collector<'_> {
    fn collect(mut self, path: &str) -> Vec<Lookup> {
        let layout = self.layout;
        let is_code = |text: &str| !text.trim().is_empty() && !self.language.comments.is_match(text);
        let changed: Vec<bool> = layout.rows.iter().map(|row| row.fresh && is_code(row.text)).collect();
        let in_test_file = is_test_path(path);
        for (index, row) in layout.rows.iter().enumerate() {
            let near = |other: usize| changed[other] && layout.owners[other] == layout.owners[index];
            let leaf = layout.leaf(index);
            if !layout.window(index, NEARBY_ROWS).any(near)
                || !lexical::is_searchable(self.language, row.text)
                || leaf.is_some_and(|item| item.kind == ItemKind::Import)
            {
                continue;
            }
            let in_tests = |item: &Item| item.kind == ItemKind::Module && item.name.starts_with("test");
            self.weight = if in_test_file || layout.enclosing(index).any(in_tests) { 0.2 } else { 1.0 };
            if !changed[index] {
                self.weight *= 0.4;
            } else if self.language.is_config {
                self.changed_key(row.text);
            } else {
                self.changed_item(index);
            }
            if changed[index] || leaf.is_some_and(|item| item.kind == ItemKind::Function) {
                self.weight *= if row.is_removed() { 0.7 } else { 1.0 };
                self.used_names(row.text);
                self.used_literals(row.text);
                self.set_field(row.text);
            }
        }
        let mut lookups: Vec<_> =
            self.found.into_iter().map(|(query, (weight, vicinity))| Lookup { query, weight, vicinity }).collect();
        lookups.sort_by(|a, b| b.weight.total_cmp(&a.weight).then(b.query.word.len().cmp(&a.query.word.len())));
        lookups.truncate(MAX_LOOKUPS);
        lookups
    }

    /// Whatever depends on the item that holds a changed row.
    fn changed_item(&mut self, index: usize) {
        let layout = self.layout;
        let row = &layout.rows[index];
        if (row.is_removed() || layout.items.is_empty())
            && let Some(name) = self.language.declared(row.text)
        {
            self.add(name, Form::Use, 3.0, Vicinity::Anywhere);
        }
        let mut enclosing = layout.enclosing(index);
        let (Some(item), outer) = (enclosing.next(), enclosing.next()) else { return };
        let outer = outer.filter(|outer| !matches!(outer.kind, ItemKind::Module | ItemKind::MacroCall));
        match item.kind {
            ItemKind::Function => self.changed_function(item, outer, if row.at <= item.body { 3.0 } else { 2.0 }),
            ItemKind::Const => self.add(&item.name, Form::Use, 3.0, self.vicinity(item, outer)),
            ItemKind::Trait => self.add(&item.name, Form::Implementation, 2.0, Vicinity::Anywhere),
            ItemKind::Impl => self.add(&item.name, Form::Definition, 1.2, Vicinity::Anywhere),
            ItemKind::Type | ItemKind::Enum | ItemKind::Class => {
                let form = if item.kind == ItemKind::Enum { Form::Match } else { Form::Implementation };
                self.add(&item.name, form, 2.0, Vicinity::Anywhere);
                self.add(&item.name, Form::Use, 0.8, Vicinity::Anywhere);
                let member = lexical::words(row.text).find(|(_, word)| !self.language.modifiers.contains(*word));
                if row.at > item.body
                    && !self.language.attributes.is_match(row.text)
                    && let Some((_, member)) = member
                {
                    self.add(member, Form::Use, 2.0, Vicinity::With(item.name.clone()));
                }
            }
            ItemKind::Import | ItemKind::Module | ItemKind::MacroCall => {}
        }
    }

    fn changed_function(&mut self, function: &Item, outer: Option<&Item>, weight: f32) {
        self.add(&function.name, Form::Use, weight, self.vicinity(function, outer));
        let Some(outer) = outer else {
            // A namesake is often the same function for another platform or back end.
            return self.add(&function.name, Form::Definition, 0.6, Vicinity::Anywhere);
        };
        // A name such as `new` can be told from its namesakes only by its type.
        let call = format!("{}{}{}(", outer.name, self.language.path_separator, function.name);
        self.add(&outer.name, Form::Phrase(call), weight, Vicinity::Anywhere);
        self.add(&outer.name, Form::Definition, 1.0, Vicinity::Anywhere);
        let vicinity = self.trait_name(outer).map(|name| Vicinity::With(name.to_owned()));
        if outer.kind == ItemKind::Trait {
            self.add(&outer.name, Form::Implementation, 1.5, Vicinity::Anywhere);
        }
        let weight = if vicinity.is_some() { 1.5 } else { 0.6 };
        self.add(&function.name, Form::Definition, weight, vicinity.unwrap_or(Vicinity::Anywhere));
    }

    fn vicinity(&self, item: &Item, outer: Option<&Item>) -> Vicinity {
        let public = &self.language.public;
        let is_public = public.0.is_empty() || public.is_match(&item.signature);
        match outer {
            _ if !is_public && outer.and_then(|outer| self.trait_name(outer)).is_none() => Vicinity::Private,
            Some(outer) => Vicinity::With(outer.name.clone()),
            None => Vicinity::Anywhere,
        }
    }

    /// The trait that an item declares or implements.
    fn trait_name<'i>(&self, item: &'i Item) -> Option<&'i str> {
        if item.kind == ItemKind::Trait { Some(&item.name) } else { self.language.implemented.find(&item.signature) }
    }

    /// The readers of a setting, which spell it as a string or as a field.
    fn changed_key(&mut self, line: &str) {
        let Some((key, _)) = line.split_once(['=', ':']) else { return };
        let key = key.trim_matches([' ', '\t', '"', '\'', '-']).rsplit('.').next().unwrap_or_default();
        if key.contains(' ') {
            return;
        }
        self.add(&key.replace('-', "_"), Form::Use, 2.5, Vicinity::Anywhere);
        self.add_phrase(key, key, 2.5);
    }

    /// The definitions that a line relies on, and other code that does the same things.
    fn used_names(&mut self, line: &str) {
        if self.language.is_config {
            return;
        }
        let declared = self.language.declared(line);
        let language = self.language;
        for (start, word) in lexical::words(line) {
            let (before, after) = (&line[..start], &line[start + word.len()..]);
            let qualifier = before
                .strip_suffix(&language.path_separator)
                .and_then(lexical::last_word)
                .filter(|name| !language.own_qualifiers.contains(*name));
            if declared == Some(word) || language.ubiquitous.contains(word) || lexical::ends_in_string(before) {
                continue;
            }
            let vicinity = || qualifier.map_or(Vicinity::Anywhere, |name| Vicinity::With(name.to_owned()));
            let is_member = before.ends_with('.') && !before.ends_with("..");
            let (definition, others) = if word.starts_with(char::is_uppercase) {
                if word.contains(char::is_lowercase) { (1.2, 0.4) } else { (1.5, 0.8) }
            } else if language.after_call.is_match(after) || qualifier.is_some() && after.starts_with(')') {
                (2.0, 0.6)
            } else if language.after_macro.is_match(after) {
                (1.0, 0.0)
            } else if is_member {
                (0.0, 1.0)
            } else {
                continue;
            };
            // A member with a one-word name more often than not belongs to some library's type.
            let doubt = if is_member && !before.ends_with("self.") && !lexical::is_compound(word) { 0.5 } else { 1.0 };
            if !self.visible.contains(word) {
                self.add(word, Form::Definition, definition * doubt, vicinity());
            }
            self.add(word, Form::Use, others * doubt, vicinity());
        }
    }

    /// Other users of the keys, file names and flags that a line quotes. Messages are left alone.
    fn used_literals(&mut self, line: &str) {
        for literal in line.split('"').skip(1).step_by(2).filter(|literal| !literal.contains([' ', '{', '\\'])) {
            self.add_phrase(literal, &format!("\"{literal}\""), 1.5);
        }
    }

    /// The readers of a field that a line assigns or initialises, as they rely on its value.
    fn set_field(&mut self, line: &str) {
        let code = line.trim();
        let assigned = code.split_once(" = ").and_then(|(target, _)| Some(target.rsplit_once('.')?.1));
        let initialised = || code.split_once(": ").map(|(name, _)| name).or_else(|| code.strip_suffix(','));
        let is_name =
            |name: &&str| lexical::words(name).next() == Some((0, name)) && name.starts_with(char::is_lowercase);
        if let Some(field) = assigned.or_else(initialised).filter(is_name) {
            self.add(field, Form::Read, if lexical::is_compound(field) { 2.0 } else { 1.0 }, Vicinity::Anywhere);
        }
    }

    fn add_phrase(&mut self, words: &str, phrase: &str, weight: f32) {
        if let Some((_, longest)) = lexical::words(words).max_by_key(|(_, word)| word.len()) {
            self.add(longest, Form::Phrase(phrase.to_owned()), weight, Vicinity::Anywhere);
        }
    }

    fn add(&mut self, word: &str, form: Form, weight: f32, vicinity: Vicinity) {
        let weight = weight * self.weight;
        if weight == 0.0
            || word.len() < 3
            || word.starts_with(char::is_numeric)
            || self.language.ubiquitous.contains(word)
        {
            return;
        }
        let best = self.found.entry(Query { word: word.to_owned(), form }).or_insert((0.0, Vicinity::Anywhere));
        if weight > best.0 {
            *best = (weight, vicinity);
        }
    }
}
