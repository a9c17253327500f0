//! Which item each row of a changed file belongs to.

use std::ops::Range;

use super::rows::{Row, rows};
use super::source::Source;
use crate::code::syntax::Item;
use crate::domain::diff::Side;

const MAX_SIGNATURE_ROWS: usize = 12;

pub(super) struct Layout<'a> {
    pub rows: Vec<Row<'a>>,
    pub items: &'a [Item],
    /// The index of the innermost item around each row.
    pub owners: Vec<Option<usize>>,
}

impl<'a> Layout<'a> {
    pub fn of(source: &Source<'a>, is_fresh: &dyn Fn(Side, u32) -> bool) -> Self {
        let rows = rows(source, is_fresh);
        let items = source.items.unwrap_or_default();
        let mut layout = Self { owners: vec![None; rows.len()], rows, items };
        for (index, item) in layout.items.iter().enumerate() {
            let span = layout.span(item.first, item.last);
            layout.owners[span].fill(Some(index));
        }
        layout
    }

    /// The rows from one head line to another. Rows removed just before the first are left out.
    pub fn span(&self, first: u32, last: u32) -> Range<usize> {
        let start = self.rows.partition_point(|row| row.at < first || row.at == first && row.is_removed());
        start..self.rows.partition_point(|row| row.at <= last).max(start)
    }

    /// The rows at most `reach` rows from one.
    pub fn window(&self, row: usize, reach: usize) -> Range<usize> {
        row.saturating_sub(reach)..(row + reach + 1).min(self.rows.len())
    }

    /// The items around a row, innermost first.
    pub fn enclosing(&self, row: usize) -> impl Iterator<Item = &Item> {
        let item = |index: Option<usize>| self.items.get(index?);
        std::iter::successors(item(self.owners[row]), move |inner| item(inner.parent))
    }

    /// The function, type or constant around a row.
    pub fn leaf(&self, row: usize) -> Option<&Item> {
        self.enclosing(row).next().filter(|item| !item.kind.holds_items())
    }

    /// The rows that declare an item, without its comments and body.
    pub fn signature(&self, item: &Item) -> Range<usize> {
        let span = self.span(item.header, item.body);
        span.start..span.end.min(span.start + MAX_SIGNATURE_ROWS)
    }
}
