//! Blocks that a change removed in one place and added in another.

use std::collections::{HashMap, VecDeque};

use crate::code::syntax::indentation::indent;
use crate::domain::change::Change;
use crate::domain::diff::Side;

/// Shorter or slighter blocks are equal by chance.
const MIN_LINES: usize = 6;
const MIN_BYTES: usize = 120;
/// How many removed blocks with the same opening are compared.
const MAX_CANDIDATES: usize = 8;

#[derive(Debug, Default)]
pub struct Moves {
    /// By path, sorted by side and line.
    blocks: HashMap<String, Vec<MovedBlock>>,
}

/// One end of a move.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct MovedBlock {
    pub side: Side,
    pub first: u32,
    pub last: u32,
    pub other_path: String,
    pub other_first: u32,
}

impl Moves {
    /// A block may be indented anew as a whole. A removed line moves only once, so a second copy is new code.
    pub fn find(change: &Change) -> Self {
        let (added, removed) = (ChangedLines::of(change, Side::Right), ChangedLines::of(change, Side::Left));
        let mut openings: HashMap<&[&str], VecDeque<usize>> = HashMap::new();
        for start in 0..removed.texts.len() {
            if let Some(opening) = removed.opening(start) {
                openings.entry(opening).or_default().push_back(start);
            }
        }

        let mut moves = Self::default();
        let mut taken = vec![false; removed.texts.len()];
        let mut to = 0;
        while to < added.texts.len() {
            let longest = added.opening(to).and_then(|opening| openings.get_mut(opening)).and_then(|starts| {
                while starts.pop_front_if(|start| taken[*start]).is_some() {}
                let length = |from: usize| {
                    let (old, new) = (&removed.whole[from..], &added.whole[to..]);
                    let same = |&n: &usize| !taken[from + n] && is_shifted_alike((old[0], new[0]), (old[n], new[n]));
                    (0..).take_while(|n| added.continues(to, *n) && removed.continues(from, *n) && same(n)).count()
                };
                starts.iter().take(MAX_CANDIDATES).rev().map(|&from| (from, length(from))).max_by_key(|found| found.1)
            });
            let Some((from, length)) = longest.filter(|&(_, length)| is_substantial(&added.texts[to..to + length]))
            else {
                to += 1;
                continue;
            };
            taken[from..from + length].fill(true);
            let ((new_file, new_line), (old_file, old_line)) = (added.places[to], removed.places[from]);
            let (new_file, old_file) = (&change.files[new_file], &change.files[old_file]);
            let mut record = |path: &str, side, first: u32, other_path: &str, other_first| {
                let last = first + (length as u32 - 1);
                let block = MovedBlock { side, first, last, other_path: other_path.to_owned(), other_first };
                moves.blocks.entry(path.to_owned()).or_default().push(block);
            };
            record(&new_file.path, Side::Right, new_line, old_file.base_path(), old_line);
            record(&old_file.path, Side::Left, old_line, &new_file.path, new_line);
            to += length;
        }
        moves.blocks.values_mut().for_each(|blocks| blocks.sort_by_key(|block| (block.side, block.first)));
        moves
    }

    /// The path and line in the base that an added line came from.
    pub fn origin(&self, path: &str, line: u32) -> Option<(&str, u32)> {
        let block = self.block(path, Side::Right, line)?;
        Some((&block.other_path, block.other_first + (line - block.first)))
    }

    pub(super) fn block(&self, path: &str, side: Side, line: u32) -> Option<&MovedBlock> {
        let blocks = self.blocks.get(path)?;
        let block = blocks.get(blocks.partition_point(|block| (block.side, block.last) < (side, line)))?;
        (block.side == side && block.first <= line).then_some(block)
    }
}

/// The changed lines of one side, over all files.
#[derive(Default)]
struct ChangedLines<'a> {
    whole: Vec<&'a str>,
    /// Without the white space around them.
    texts: Vec<&'a str>,
    /// The index of each line's file, and its number.
    places: Vec<(usize, u32)>,
}

impl<'a> ChangedLines<'a> {
    fn of(change: &'a Change, side: Side) -> Self {
        let mut lines = Self::default();
        for (index, file) in change.files.iter().enumerate() {
            for (number, text) in file.changed(side) {
                lines.whole.push(text);
                lines.texts.push(text.trim());
                lines.places.push((index, number));
            }
        }
        lines
    }

    /// Whether the line `offset` places after `start` lies just as far below it in the same file.
    fn continues(&self, start: usize, offset: usize) -> bool {
        let (file, line) = self.places[start];
        line.checked_add(offset as u32).is_some_and(|line| self.places.get(start + offset) == Some(&(file, line)))
    }

    fn opening(&self, start: usize) -> Option<&[&'a str]> {
        let opens = !self.texts[start].is_empty() && self.continues(start, MIN_LINES - 1);
        opens.then(|| &self.texts[start..start + MIN_LINES])
    }
}

/// Whether a line differs from its old self by no more than the shift in indentation of its block's first line.
fn is_shifted_alike((old_first, new_first): (&str, &str), (old, new): (&str, &str)) -> bool {
    let behind_indentation_of = |first: &str, line: &str| [&first[..indent(first)], line].concat();
    let are_blank = old.trim().is_empty() && new.trim().is_empty();
    are_blank || behind_indentation_of(new_first, old) == behind_indentation_of(old_first, new)
}

fn is_substantial(lines: &[&str]) -> bool {
    lines.len() >= MIN_LINES && lines.iter().map(|line| line.len()).sum::<usize>() >= MIN_BYTES
}
