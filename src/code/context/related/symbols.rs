//! What the changed lines of a file define and use, as things to look up in the repository.

use std::collections::BTreeSet;

use super::collector::Collector;
use super::imports::{self, Age, Import};
use super::query::Lookup;
use super::{changed, literals, used};
use crate::code::context::layout::Layout;
use crate::code::context::moves::Moves;
use crate::code::context::source::Source;
use crate::code::context::{lexical, view};
use crate::code::language::{ItemKind, Language, is_test_path};
use crate::code::syntax::{Item, indentation};
use crate::domain::diff::{self, Side};

const MAX_TYPES: usize = 200;
/// Unchanged rows this near to a change, in the same item, are part of what it relies on.
const NEARBY_ROWS: usize = 8;
/// How much a row counts in a test, near a change, and removed.
const TEST_WEIGHT: f32 = 0.2;
const NEARBY_WEIGHT: f32 = 0.4;
const REMOVED_WEIGHT: f32 = 0.7;

/// What is kept of a changed file once its text and tree are dropped.
#[derive(Clone)]
pub struct Symbols {
    pub(super) path: String,
    pub(super) language: &'static Language,
    /// The ranges of head lines that the view shows.
    pub(super) shown: Vec<(u32, u32)>,
    pub(super) imports: Vec<Import>,
    /// The types that it names, loosely spelt. A type is often in a file of its name.
    pub(super) types: BTreeSet<String>,
    pub(super) lookups: Vec<Lookup>,
    /// Whether the change only adds items to it, which no unchanged code can be using yet.
    pub(super) only_adds: bool,
}

impl Symbols {
    pub fn of(source: &Source, is_fresh: &dyn Fn(Side, u32) -> bool) -> Self {
        let (path, language) = (source.file.path.clone(), source.language().unwrap_or(Language::unknown()));
        let mut layout = Layout::of(source, is_fresh);
        let selected = view::select(source, &layout, &Moves::default());
        let shown = layout.rows.iter().zip(&selected).filter(|(row, shown)| **shown && !row.is_removed());
        let shown = diff::ranges(shown.map(|(row, _)| row.number));

        let indented;
        if source.items.is_none() && language.is_searchable() && !language.is_config {
            indented = indentation::items(language, source.text.unwrap_or_default());
            layout = Layout::of(&Source { items: Some(&indented), ..*source }, is_fresh);
        }
        let (mut imports, in_import) = imports::find(language, &layout.rows);
        let mut collector = Collector::new(&path, language, &layout, &imports);
        changed::file(&mut collector, source.file);
        if language.is_searchable() {
            collect(&mut collector, &in_import);
        }
        let (lookups, named_files) = collector.finish();
        imports.extend(named_files.into_iter().map(|module| Import { module, names: Vec::new(), age: Age::New }));
        let only_adds = source.file.old_path.is_none() && !language.is_config && only_adds(language, &layout);
        Self { only_adds, types: types(language, &layout, &selected), shown, imports, lookups, language, path }
    }
}

fn collect(collector: &mut Collector, in_import: &[bool]) {
    let (language, layout) = (collector.language, collector.layout);
    let is_code = |text: &str| !text.trim().is_empty() && lexical::is_searchable(language, text);
    let is_changed: Vec<bool> = layout.rows.iter().map(|row| row.fresh && is_code(row.text)).collect();
    let in_test_file = is_test_path(collector.path);
    for (index, row) in layout.rows.iter().enumerate() {
        let near = |other: usize| is_changed[other] && layout.owners[other] == layout.owners[index];
        if in_import[index] || !layout.window(index, NEARBY_ROWS).any(near) || !is_code(row.text) {
            continue;
        }
        let in_tests = |item: &Item| item.kind == ItemKind::Module && item.name.starts_with("test");
        collector.weight = if in_test_file || layout.enclosing(index).any(in_tests) { TEST_WEIGHT } else { 1.0 };
        if language.is_config {
            literals::setting(collector, index, is_changed[index]);
            continue;
        }
        if is_changed[index] {
            changed::item(collector, index);
            collector.weight *= if row.is_removed() { REMOVED_WEIGHT } else { 1.0 };
        } else if layout.leaf(index).is_some_and(|item| item.kind == ItemKind::Function) {
            collector.weight *= NEARBY_WEIGHT;
        } else {
            continue;
        }
        let (code, strings) = lexical::code_and_strings(language, row.text);
        used::names(collector, &code);
        used::set_field(collector, index, &code);
        literals::strings(collector, row, &strings);
    }
    collector.weight = if in_test_file { TEST_WEIGHT } else { 1.0 };
    changed::callers_in_file(collector);
}

fn only_adds(language: &Language, layout: &Layout) -> bool {
    let is_new = |item: &Item| layout.rows[layout.span(item.header, item.header)].iter().all(|row| row.side.is_some());
    // A new method of an interface is called by the interface's users.
    let implements = |item: &Item| language.implemented.is_match(&item.signature);
    let mut changed = layout.rows.iter().enumerate().filter(|(_, row)| row.fresh && !row.text.trim().is_empty());
    changed.all(|(index, row)| {
        !row.is_removed()
            && layout.leaf(index).is_some_and(|item| item.kind == ItemKind::Import || is_new(item))
            && !layout.enclosing(index).any(implements)
    })
}

/// From the shown rows, and from the declarations of the fields, which those rows may use.
fn types(language: &Language, layout: &Layout, selected: &[bool]) -> BTreeSet<String> {
    let rows = layout.rows.iter().zip(selected).filter(|(_, shown)| **shown).map(|(row, _)| row.text);
    let fields = layout.items.iter().filter(|item| item.kind == ItemKind::Const).map(|item| item.signature.as_str());
    let words = rows.chain(fields).filter(|line| lexical::is_searchable(language, line)).flat_map(lexical::words);
    let names: BTreeSet<&str> =
        words.map(|(_, word)| word).filter(|word| word.starts_with(char::is_uppercase)).collect();
    names.into_iter().filter(|name| !lexical::is_shouted(name)).take(MAX_TYPES).map(lexical::loosely).collect()
}
