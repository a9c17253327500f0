//! The numbered lines of a file, with removed lines in place, and how each is written.

use super::source::Source;
use crate::domain::diff::Side;

/// A longer line is cut where it is only the surroundings of what is under review.
const MAX_LINE_CHARS: usize = 2000;

/// An inclusive range of lines, each written whole as an unchanged line of a view.
pub fn numbered(text: &str, first: u32, last: u32) -> String {
    let mut out = String::new();
    for (number, line) in (1..=last).zip(text.lines()).skip(first.saturating_sub(1) as usize) {
        write_line(&mut out, ' ', number, line);
    }
    out
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Row<'a> {
    /// None if the line is unchanged.
    pub side: Option<Side>,
    /// In the base if the line was removed, otherwise in the head.
    pub number: u32,
    /// Its line in the head. A removed row has the line that follows it.
    pub at: u32,
    pub text: &'a str,
    /// Changed, and not yet reviewed.
    pub fresh: bool,
}

impl Row<'_> {
    pub fn is_removed(&self) -> bool {
        self.side == Some(Side::Left)
    }

    pub fn write(&self, out: &mut String) {
        write_line(out, self.marker(), self.number, self.text);
    }

    pub fn write_cut(&self, out: &mut String) {
        write_cut_line(out, self.marker(), self.number, self.text);
    }

    fn marker(&self) -> char {
        match (self.side, self.fresh) {
            (None, _) => ' ',
            (Some(Side::Right), true) => '+',
            (Some(Side::Right), false) => '*',
            (Some(Side::Left), true) => '-',
            (Some(Side::Left), false) => '_',
        }
    }
}

/// The lines of the hunks, and between them those of the head if it is known.
pub(super) fn rows<'a>(source: &Source<'a>, is_fresh: &dyn Fn(Side, u32) -> bool) -> Vec<Row<'a>> {
    let unchanged = |(number, text)| Row { side: None, number, at: number, text, fresh: false };
    let mut head = (1..).zip(source.text.unwrap_or_default().lines()).peekable();
    let mut rows = Vec::new();
    let (mut added, mut removed) = (0, 0);
    for line in source.file.lines() {
        let Some(number) = line.new.or(line.old) else { continue };
        let at = line.new.unwrap_or(number.saturating_add(added).saturating_sub(removed));
        rows.extend(std::iter::from_fn(|| head.next_if(|&(next, _)| next < at)).map(unchanged));
        head.next_if(|&(next, _)| Some(next) == line.new);
        let side = line.anchor().map(|(side, _)| side);
        match side {
            Some(Side::Right) => added += 1,
            Some(Side::Left) => removed += 1,
            None => {}
        }
        rows.push(Row { side, number, at, text: &line.text, fresh: side.is_some_and(|side| is_fresh(side, number)) });
    }
    rows.extend(head.map(unchanged));
    rows
}

/// Whether the head has lines between two rows, as it does between the hunks of a bare patch.
pub(super) fn are_apart(before: &Row, after: &Row) -> bool {
    let next = if before.is_removed() { before.at } else { before.at.saturating_add(1) };
    after.at > next
}

pub(super) fn write_cut_line(out: &mut String, marker: char, number: u32, text: &str) {
    let end = text.char_indices().nth(MAX_LINE_CHARS).map_or(text.len(), |(end, _)| end);
    let (kept, rest) = text.split_at(end);
    write_line(out, marker, number, kept);
    if !rest.is_empty() {
        out.push_str(&format!("… line {number} is cut: {} more characters\n", rest.chars().count()));
    }
}

/// Git ends no line at a lone carriage return. It is written as a symbol, so that what follows cannot pass for a row.
fn write_line(out: &mut String, marker: char, number: u32, text: &str) {
    out.push(marker);
    out.extend([&number.to_string(), " ", &text.replace('\r', "␍"), "\n"]);
}
