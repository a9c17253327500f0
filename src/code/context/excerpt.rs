//! The code around one line of a changed file.

use std::collections::BTreeSet;

use super::layout::Layout;
use super::rows::are_apart;
use super::source::Source;
use crate::domain::diff::Side;

const MAX_ROWS: usize = 80;
/// Rows shown on each side of the line, however small its item is.
const MIN_REACH: usize = 5;

/// The item around a line, marked as in a view. With no line, or none such, the item around the first change.
pub fn excerpt(source: &Source, side: Side, line: Option<u32>) -> String {
    let layout = Layout::of(source, &|_, _| true);
    let rows = &layout.rows;
    if rows.is_empty() {
        return String::new();
    }
    let centre = (rows.iter().position(|row| Some(row.number) == line && row.is_removed() == (side == Side::Left)))
        .or_else(|| rows.iter().position(|row| Some(row.at) == line))
        .or_else(|| rows.iter().position(|row| row.side.is_some()))
        .unwrap_or(0);

    let item = layout.leaf(centre).map_or(0..rows.len(), |item| layout.span(item.first, item.last));
    let start = centre.saturating_sub(MAX_ROWS / 2).min(item.end.saturating_sub(MAX_ROWS)).max(item.start);
    let mut shown: BTreeSet<usize> = (start..item.end).take(MAX_ROWS).collect();
    shown.extend(layout.window(centre, MIN_REACH));
    shown.extend(layout.enclosing(centre).flat_map(|item| layout.signature(item)));

    let mut out = String::new();
    let mut previous: Option<usize> = None;
    for index in shown {
        if previous.is_some_and(|previous| previous + 1 < index || are_apart(&rows[previous], &rows[index])) {
            out.push_str("…\n");
        }
        if index == centre {
            rows[index].write(&mut out)
        } else {
            rows[index].write_cut(&mut out)
        }
        previous = Some(index);
    }
    out
}
