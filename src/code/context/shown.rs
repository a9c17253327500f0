//! Reads back from the text of a view which lines it showed.

use std::ops::RangeInclusive;

use crate::domain::diff::Side;

/// The fresh changed lines that a view showed whole or announced as moved, as sorted ranges that do not touch.
///
/// A text of nothing but unchanged rows is a whole file, or a part of one, and each of its rows counts.
/// A file's content never starts a line of a view, so it can forge no row.
pub fn shown_lines(view_text: &str) -> Vec<(Side, RangeInclusive<u32>)> {
    let is_cut_note = |line: &str| line.starts_with("… line ");
    let is_whole_file = view_text.lines().all(|line| line.starts_with(' ') || is_cut_note(line));
    let mut found = Vec::new();
    let mut lines = view_text.lines().peekable();
    while let Some(line) = lines.next() {
        if lines.next_if(|next| is_cut_note(next)).is_none() {
            found.extend(row(line, is_whole_file).or_else(|| announced_move(line)));
        }
    }
    found.sort_unstable();

    let mut ranges: Vec<(Side, RangeInclusive<u32>)> = Vec::new();
    for (side, first, last) in found {
        match ranges.last_mut() {
            Some((on, range)) if *on == side && first <= range.end().saturating_add(1) => {
                *range = *range.start()..=last.max(*range.end());
            }
            _ => ranges.push((side, first..=last)),
        }
    }
    ranges
}

fn row(line: &str, is_whole_file: bool) -> Option<(Side, u32, u32)> {
    let (marker, rest) = line.split_at_checked(1)?;
    let number = rest.split_once(' ')?.0.parse().ok()?;
    match marker {
        "-" => Some((Side::Left, number, number)),
        "+" => Some((Side::Right, number, number)),
        " " if is_whole_file => Some((Side::Right, number, number)),
        _ => None,
    }
}

fn announced_move(line: &str) -> Option<(Side, u32, u32)> {
    let note = line.strip_prefix("~ ")?;
    let (side, rest) = note.strip_prefix("base ").map_or((Side::Right, note), |rest| (Side::Left, rest));
    let (first, last) = rest.split_once(" moved ")?.0.split_once('-')?;
    Some((side, first.parse().ok()?, last.parse().ok()?))
}
