//! A place in a patch, from which its lines are read in turn.

use crate::outside::git::error::Error;

pub struct Cursor<'a> {
    /// The unread lines.
    pub rest: &'a [&'a str],
    consumed: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(lines: &'a [&'a str]) -> Self {
        Self { rest: lines, consumed: 0 }
    }

    pub fn peek(&self) -> Option<&'a str> {
        self.rest.first().copied()
    }

    pub fn advance(&mut self) {
        self.rest = self.rest.get(1..).unwrap_or_default();
        self.consumed += 1;
    }

    /// Consumes a line that begins with `prefix`, and gives the rest of it.
    pub fn take(&mut self, prefix: &str) -> Option<&'a str> {
        self.peek()?.strip_prefix(prefix).inspect(|_| self.advance())
    }

    pub fn error(&self, problem: &str) -> Error {
        Error::NotAPatch(format!("line {} {problem}", self.consumed + 1))
    }
}
