//! A changed file as the reviewing model reads it.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use super::layout::Layout;
use super::source::Source;
use crate::code::notebook;

use super::moves::{MovedBlock, Moves};
use super::rows::{Row, are_apart};
use crate::code::language::ItemKind;
use crate::code::syntax::Item;
use crate::domain::change::FileStatus;
use crate::domain::diff::Side;

/// A file of at most this many rows is shown whole.
const SHORT_FILE_ROWS: usize = 150;
/// A changed item of at most this many lines is shown whole.
const WHOLE_ITEM_LINES: u32 = 120;
/// Of what precedes such an item, how many lines are shown from the start and from the end.
const COMMENT_LINES: u32 = 20;
const ATTRIBUTE_LINES: u32 = 4;
/// Rows shown on each side of a change in a longer item, or in a file with no grammar.
const WIDE_REACH: usize = 25;
/// Rows shown on each side of any change.
const NARROW_REACH: usize = 2;
const MAX_IMPORT_ROWS: usize = 40;
/// A moved block of at most this many lines is shown whole where it arrives.
const SHORT_MOVE_LINES: u32 = 20;
const MAX_NAMES_IN_GAP: usize = 12;
/// Hiding so few rows saves less than saying so costs.
const MAX_FILLED_GAP: usize = 2;

/// The file once, numbered, with removed lines in place. `is_fresh` is false for lines reviewed in an earlier push.
///
/// Every fresh line is shown whole, lies in a block that is announced as moved, or is a notebook's output.
pub fn view(source: &Source, moves: &Moves, is_fresh: &dyn Fn(Side, u32) -> bool) -> String {
    let layout = Layout::of(source, is_fresh);
    let shown = select(source, &layout, moves);
    let mut out = String::new();
    let mut announced = None;
    let mut start = 0;
    for run in shown.chunk_by(|a, b| a == b) {
        let span = start..start + run.len();
        start = span.end;
        if !shown[span.start] {
            out.push_str(&gap(&layout, span));
            continue;
        }
        for index in span {
            let row = &layout.rows[index];
            if index > 0 && are_apart(&layout.rows[index - 1], row) {
                out.push_str("…\n");
            }
            if let Some(block) = moved(source, moves, row).filter(|&block| announced != Some(block)) {
                out.push_str(&announce(block));
                announced = Some(block);
            }
            if row.fresh { row.write(&mut out) } else { row.write_cut(&mut out) }
        }
    }
    out
}

/// For each row, whether the view shows it.
pub(super) fn select(source: &Source, layout: &Layout, moves: &Moves) -> Vec<bool> {
    let rows = &layout.rows;
    let is_output = |row: &Row| notebook::is_output(&source.file.path, row.text);
    if source.file.status == FileStatus::Deleted {
        return rows.iter().map(|row| row.fresh && !is_output(row)).collect();
    }
    let mut only_moved = vec![false; rows.len()];
    let mut announced = HashSet::new();
    for (index, row) in rows.iter().enumerate() {
        let Some(block) = moved(source, moves, row) else { continue };
        // A move is announced at a row that is shown, so its first fresh row always is.
        let announces = row.fresh && announced.insert((block.side, block.first));
        let is_same_language = Path::new(&block.other_path).extension() == Path::new(&source.file.path).extension();
        only_moved[index] = !announces && is_same_language && is_inside_move(layout, index, block);
    }
    let first_review = rows.iter().all(|row| row.fresh || row.side.is_none());
    let whole = first_review && (rows.len() <= SHORT_FILE_ROWS || source.text.is_none());
    let mut shown = vec![whole; rows.len()];
    let changes: Vec<usize> =
        (0..rows.len()).filter(|&index| rows[index].fresh && !only_moved[index] && !is_output(&rows[index])).collect();
    for in_one_item in changes.chunk_by(|&a, &b| layout.owners[a] == layout.owners[b]) {
        layout.enclosing(in_one_item[0]).for_each(|item| shown[layout.signature(item)].fill(true));
        if let Some(item) = layout.leaf(in_one_item[0]).filter(|item| item.last - item.header < WHOLE_ITEM_LINES) {
            // A long comment states its promises first and goes on to examples.
            shown[layout.span(item.first, item.header.min(item.first + COMMENT_LINES))].fill(true);
            shown[layout.span(item.first.max(item.header.saturating_sub(ATTRIBUTE_LINES)), item.last)].fill(true);
        }
        for &index in in_one_item {
            shown[surroundings(layout, index)].fill(true);
            shown[layout.window(index, NARROW_REACH)].fill(true);
        }
    }
    if shown.contains(&true) {
        let imports = layout.items.iter().filter(|item| item.kind == ItemKind::Import);
        let imports = imports.filter(|item| item.parent.is_none_or(|at| layout.items[at].kind == ItemKind::MacroCall));
        let rows = imports.flat_map(|item| layout.span(item.first, item.last));
        rows.take(MAX_IMPORT_ROWS).for_each(|index| shown[index] = true);
    }
    for run in shown.chunk_by_mut(|a, b| a == b).filter(|run| run.len() <= MAX_FILLED_GAP) {
        run.fill(true);
    }
    (0..rows.len()).map(|index| shown[index] && !only_moved[index] && !is_output(&rows[index])).collect()
}

/// The rows near a change that belong to the same item, or like it to none.
fn surroundings(layout: &Layout, index: usize) -> Range<usize> {
    let window = layout.window(index, WIDE_REACH);
    let same_item = |other: &usize| layout.owners[*other] == layout.owners[index];
    let start = (window.start..index).rev().take_while(same_item).last().unwrap_or(index);
    start..(index..window.end).take_while(same_item).last().unwrap_or(index) + 1
}

fn moved<'a>(source: &Source, moves: &'a Moves, row: &Row) -> Option<&'a MovedBlock> {
    moves.block(&source.file.path, row.side?, row.number)
}

/// Whether a moved row can go unshown. Only a whole item can: anything less now runs in other surroundings.
fn is_inside_move(layout: &Layout, index: usize, block: &MovedBlock) -> bool {
    let row = &layout.rows[index];
    if row.is_removed() {
        return row.number > block.first;
    }
    let from_edge = (row.number - block.first).min(block.last - row.number);
    block.last - block.first >= SHORT_MOVE_LINES
        && from_edge as usize > NARROW_REACH
        && layout.leaf(index).is_some_and(|item| block.first <= item.first && item.last <= block.last)
}

fn announce(block: &MovedBlock) -> String {
    let MovedBlock { first, last, other_first, .. } = block;
    let path = block.other_path.escape_debug();
    match block.side {
        Side::Left => format!("~ base {first}-{last} moved to {path}:{other_first}\n"),
        Side::Right => format!("~ {first}-{last} moved from {path}:{other_first}\n"),
    }
}

/// One line that stands for unshown rows and names the items among them.
fn gap(layout: &Layout, span: Range<usize>) -> String {
    let rows = &layout.rows[span];
    let mut in_head = rows.iter().filter(|row| !row.is_removed()).map(|row| row.number);
    let Some(first) = in_head.next() else { return "…\n".to_owned() };
    let last = in_head.next_back().unwrap_or(first);

    let in_hidden_module = |item: &Item| {
        item.parent
            .map(|at| &layout.items[at])
            .is_some_and(|outer| outer.kind == ItemKind::Module && outer.header >= first)
    };
    let from = layout.items.partition_point(|item| item.header < first);
    let mut items = (layout.items[from..].iter().take_while(|item| item.header <= last))
        .filter(|item| !matches!(item.kind, ItemKind::Import | ItemKind::MacroCall) && !in_hidden_module(item));
    let mut line = format!("… {first}-{last}");
    for item in items.by_ref().take(MAX_NAMES_IN_GAP) {
        let keyword = if item.kind == ItemKind::Impl { "impl " } else { "" };
        line.push_str(&format!(" {keyword}{}:{}", item.name, item.header));
    }
    match items.count() {
        0 => line + "\n",
        more => format!("{line} and {more} more\n"),
    }
}
