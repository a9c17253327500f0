//! The code under review, as the stages after planning look at it: by path and line, with secrets masked.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use crate::checks::secrets;
use crate::context::{self, Moves, Source};
use crate::domain::change::{Change, Content, FileChange, FileStatus};
use crate::domain::diff::Side;
use crate::domain::text;
use crate::domain::tree::Tree;
use crate::syntax;

pub struct Code {
    pub change: Arc<Change>,
    pub head: Arc<dyn Tree>,
    texts: RefCell<HashMap<String, Option<Rc<str>>>>,
    moves: OnceCell<Moves>,
}

impl Code {
    pub fn new(change: Arc<Change>, head: Arc<dyn Tree>) -> Self {
        Self { change, head, texts: RefCell::default(), moves: OnceCell::new() }
    }

    /// A file at the head.
    pub fn text(&self, path: &str) -> Option<Rc<str>> {
        let read = || self.head.text(path).ok().map(|text| secrets::mask(&text).into());
        self.texts.borrow_mut().entry(path.into()).or_insert_with(read).clone()
    }

    /// The known lines of one side of a file, numbered: the whole head, or else what the hunks hold.
    pub fn lines(&self, path: &str, side: Side) -> Vec<(u32, String)> {
        if let Some(text) = self.text(path).filter(|_| side == Side::Right) {
            return (1..).zip(text.lines().map(Into::into)).collect();
        }
        let lines = self.change.file(path).into_iter().flat_map(FileChange::lines);
        lines
            .filter_map(|line| Some((if side == Side::Right { line.new } else { line.old }?, line.text.clone())))
            .collect()
    }

    /// The item around a place, with its changed lines marked.
    pub fn excerpt(&self, path: &str, side: Side, line: Option<u32>) -> String {
        let unchanged = FileChange {
            path: path.into(),
            old_path: None,
            status: FileStatus::Modified,
            content: Content::Text,
            hunks: Vec::new(),
        };
        let text = self.text(path);
        let parsed = text.as_deref().and_then(|text| syntax::parse(path, text));
        let file = self.change.file(path).unwrap_or(&unchanged);
        context::excerpt(&Source { file, text: text.as_deref(), parsed: parsed.as_ref() }, side, line)
    }

    /// Where an added line stood before, if the change only moved it.
    pub fn moved_from(&self, path: &str, line: u32) -> Option<(&str, u32)> {
        self.moves.get_or_init(|| Moves::find(&self.change)).origin(path, line)
    }

    /// Identifies what the change does to a file, whatever the base has done to it meanwhile.
    pub fn digest(&self, path: &str) -> String {
        let lines = self.change.file(path).into_iter().flat_map(FileChange::lines);
        text::digest(lines.filter_map(|line| line.anchor().map(|(side, _)| format!("{side:?} {}", line.text))))
    }
}
