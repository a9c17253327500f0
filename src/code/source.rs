//! The code under review, as the stages after planning look at it: by path and line, with secrets masked.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::hash::Hash;
use std::rc::Rc;
use std::sync::Arc;

use super::context::{self, Moves, Source};
use super::language::grammars;
use super::notebook;
use super::suppression::{Suppression, suppressions};
use super::syntax::{self, Item, Parsed};
use crate::domain::change::{Change, Content, FileChange, FileStatus};
use crate::domain::diff::Side;

use crate::door::{Door, Visible};

/// Each line with its number.
pub type Lines = Rc<[(u32, String)]>;

/// What it works out about a file is kept, because one file may draw thousands of findings.
pub struct Code {
    pub change: Arc<Change>,
    pub head: Visible,
    texts: Cache<String, Option<Rc<str>>>,
    lines: Cache<(String, Side), Lines>,
    suppressions: Cache<String, Rc<[Suppression]>>,
    items: Cache<String, Option<Rc<[Item]>>>,
    trees: Cache<String, Option<Rc<Parsed>>>,
    excerpts: Cache<(String, Side, Option<u32>), String>,
    moves: OnceCell<Moves>,
}

struct Cache<K, V>(RefCell<HashMap<K, V>>);

impl Code {
    pub fn new(change: Arc<Change>, head: Visible) -> Self {
        Self {
            change,
            head,
            texts: Cache::new(),
            lines: Cache::new(),
            suppressions: Cache::new(),
            items: Cache::new(),
            trees: Cache::new(),
            excerpts: Cache::new(),
            moves: OnceCell::new(),
        }
    }

    pub fn door(&self) -> &Door {
        &self.head.door
    }

    /// A file at the head.
    pub fn text(&self, path: &str) -> Option<Rc<str>> {
        self.texts.get(path.into(), || self.head.cleared(path).ok().map(|text| text.as_str().into()))
    }

    /// The known lines of one side of a file, numbered: the whole head, or else what the hunks hold.
    pub fn lines(&self, path: &str, side: Side) -> Lines {
        self.lines.get((path.into(), side), || {
            if side == Side::Right
                && let Some(text) = self.text(path)
            {
                return (1..).zip(text.lines().map(Into::into)).collect();
            }
            let lines = self.change.file(path).into_iter().flat_map(FileChange::lines);
            lines
                .filter_map(|line| Some((if side == Side::Right { line.new } else { line.old }?, line.text.clone())))
                .collect()
        })
    }

    /// One side of a file, for a person. Lines that only the base has, and no hunk shows, are left empty.
    pub fn side_text(&self, path: &str, side: Side) -> Option<String> {
        let (mut text, mut next) = (String::new(), 1);
        // A patch can claim any line number.
        for (number, line) in self.lines(path, side).iter().filter(|(number, _)| *number < 1 << 22) {
            text.extend([&"\n".repeat(number.saturating_sub(next) as usize), line, "\n"]);
            next = number + 1;
        }
        (!text.is_empty()).then_some(text)
    }

    pub fn suppressions(&self, path: &str) -> Rc<[Suppression]> {
        self.suppressions.get(path.into(), || suppressions(path, &self.text(path).unwrap_or_default()).into())
    }

    /// The item around a place, with its changed lines marked.
    pub fn excerpt(&self, path: &str, side: Side, line: Option<u32>) -> String {
        self.excerpts.get((path.into(), side, line), || self.lay_out(path, side, line))
    }

    fn lay_out(&self, path: &str, side: Side, line: Option<u32>) -> String {
        let unchanged = FileChange {
            path: path.into(),
            old_path: None,
            status: FileStatus::Modified,
            content: Content::Text,
            hunks: Vec::new(),
        };
        let text = self.text(path).map(|text| notebook::without_outputs(path, &text).map_or(text, Rc::from));
        let items = self.items.get(path.into(), || Some(syntax::items_in(path, text.as_deref()?)?.into()));
        let file = self.change.file(path).unwrap_or(&unchanged);
        context::excerpt(&Source { file, text: text.as_deref(), items: items.as_deref() }, side, line)
    }

    pub fn has_grammar(&self, path: &str) -> bool {
        !grammars(path, &self.text(path).unwrap_or_default()).is_empty()
    }

    /// The syntax tree of a file at the head.
    pub fn parsed(&self, path: &str) -> Option<Rc<Parsed>> {
        self.trees.get(path.into(), || syntax::parse(path, &self.text(path)?).map(Rc::new))
    }

    pub fn moves(&self) -> &Moves {
        self.moves.get_or_init(|| Moves::find(&self.change))
    }

    /// Where an added line stood before, if the change only moved it.
    pub fn moved_from(&self, path: &str, line: u32) -> Option<(&str, u32)> {
        self.moves().origin(path, line)
    }
}

impl<K: Eq + Hash, V: Clone> Cache<K, V> {
    fn new() -> Self {
        Self(RefCell::default())
    }

    fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        self.0.borrow_mut().entry(key).or_insert_with(make).clone()
    }
}
