//! Pairs deleted files with added ones by git's measure of similarity.
//!
//! libgit2 has a measure of its own, which pairs files that git does not, and it loads files of any size. GitHub uses
//! git's, and accepts comments only on the lines that follow from it.

use std::cell::{Cell, OnceCell};
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use git2::{Oid, Repository};

use super::objects::{self, Entry, Kind};
use crate::domain::text;

const IDENTICAL: u64 = 60_000;
const SIMILAR: u64 = IDENTICAL / 2;
/// What two files of one name need to be paired without a look at any other.
const SIMILAR_NAMESAKES: u64 = IDENTICAL * 3 / 4;
const CANDIDATES_PER_FILE: usize = 4;
/// Git's default for `diff.renameLimit`, squared.
const MAX_COMPARISONS: usize = 1000 * 1000;
/// Files beyond this total are paired only if they are identical.
const MAX_COMPARED_BYTES: usize = 64 << 20;
const MAX_SPAN_BYTES: u32 = 64;
const SPAN_HASHES: u32 = 107_927;

pub struct File {
    pub path: Vec<u8>,
    pub entry: Entry,
}

/// For each added file, the index of the deleted file that it was renamed from.
pub fn detect(repository: &Repository, deleted: &[File], added: &[File]) -> Vec<Option<usize>> {
    let mut matcher = Matcher {
        repository,
        deleted: deleted.iter().map(Candidate::new).collect(),
        added: added.iter().map(Candidate::new).collect(),
        room: Cell::new(MAX_COMPARED_BYTES),
    };
    matcher.pair_identical();
    matcher.pair_namesakes();
    matcher.pair_most_similar();
    matcher.added.iter().map(|file| file.partner).collect()
}

impl File {
    pub fn name(&self) -> String {
        text::decode_name(&self.path)
    }
}

struct Matcher<'a> {
    repository: &'a Repository,
    deleted: Vec<Candidate<'a>>,
    added: Vec<Candidate<'a>>,
    room: Cell<usize>,
}

struct Candidate<'a> {
    base_name: &'a [u8],
    entry: Entry,
    partner: Option<usize>,
    size: OnceCell<u64>,
    /// Bytes by span hash, sorted.
    spans: OnceCell<Vec<(u32, u32)>>,
}

impl<'a> Candidate<'a> {
    fn new(file: &'a File) -> Self {
        let base_name = file.path.rsplit(|&byte| byte == b'/').next().unwrap_or_default();
        Self { base_name, entry: file.entry, partner: None, size: OnceCell::new(), spans: OnceCell::new() }
    }
}

impl Matcher<'_> {
    fn pair_identical(&mut self) {
        let mut by_content: HashMap<(Oid, Kind), Vec<usize>> = HashMap::new();
        for (index, file) in self.deleted.iter().enumerate() {
            by_content.entry((file.entry.id, file.entry.kind())).or_default().push(index);
        }
        for new in 0..self.added.len() {
            let entry = self.added[new].entry;
            let twins = by_content.get_mut(&(entry.id, entry.kind())).filter(|twins| !twins.is_empty());
            if let Some(twins) = twins {
                let best = twins.iter().position(|&old| self.are_namesakes(old, new)).unwrap_or(0);
                self.pair(twins.remove(best), new);
            }
        }
    }

    fn pair_namesakes(&mut self) {
        let mut by_name: BTreeMap<&[u8], [Vec<usize>; 2]> = BTreeMap::new();
        for (side, files) in [&self.deleted, &self.added].into_iter().enumerate() {
            for index in unpaired(files) {
                by_name.entry(files[index].base_name).or_default()[side].push(index);
            }
        }
        for [deleted, added] in by_name.into_values() {
            if let (&[old], &[new]) = (deleted.as_slice(), added.as_slice())
                && self.similarity(old, new) >= SIMILAR_NAMESAKES
            {
                self.pair(old, new);
            }
        }
    }

    fn pair_most_similar(&mut self) {
        let (deleted, added) = (unpaired(&self.deleted), unpaired(&self.added));
        if deleted.len().saturating_mul(added.len()) > MAX_COMPARISONS {
            return;
        }
        let mut ranked = Vec::new();
        for new in added {
            let rank = |&old: &usize| (Reverse((self.similarity(old, new), self.are_namesakes(old, new))), new, old);
            let mut best: Vec<_> = deleted.iter().map(rank).filter(|(score, ..)| score.0.0 >= SIMILAR).collect();
            best.sort_unstable();
            ranked.extend(best.into_iter().take(CANDIDATES_PER_FILE));
        }
        ranked.sort_unstable();
        for (_, new, old) in ranked {
            if self.deleted[old].partner.is_none() && self.added[new].partner.is_none() {
                self.pair(old, new);
            }
        }
    }

    fn pair(&mut self, old: usize, new: usize) {
        self.deleted[old].partner = Some(new);
        self.added[new].partner = Some(old);
    }

    fn are_namesakes(&self, old: usize, new: usize) -> bool {
        self.deleted[old].base_name == self.added[new].base_name
    }

    /// The share of the larger file that the other holds too.
    fn similarity(&self, old: usize, new: usize) -> u64 {
        let (old, new) = (&self.deleted[old], &self.added[new]);
        let (old_size, new_size) = (self.size(old), self.size(new));
        let (smaller, larger) = (old_size.min(new_size), old_size.max(new_size));
        if smaller == 0 || smaller < larger.div_ceil(2) {
            return 0;
        }
        shared_bytes(self.spans(old), self.spans(new)) * IDENTICAL / larger
    }

    /// Zero for anything that cannot be compared.
    fn size(&self, file: &Candidate) -> u64 {
        *file.size.get_or_init(|| match file.entry.kind() {
            Kind::File => objects::size(self.repository, file.entry.id).unwrap_or(0) as u64,
            _ => 0,
        })
    }

    fn spans<'f>(&self, file: &'f Candidate) -> &'f [(u32, u32)] {
        let load = || {
            let room = self.room.get().checked_sub(usize::try_from(self.size(file)).ok()?)?;
            let blob = objects::blob(self.repository, file.entry.id).ok()?;
            self.room.set(room);
            Some(spans(blob.content()))
        };
        file.spans.get_or_init(|| load().unwrap_or_default())
    }
}

fn unpaired(files: &[Candidate]) -> Vec<usize> {
    files.iter().enumerate().filter(|(_, file)| file.partner.is_none()).map(|(index, _)| index).collect()
}

/// Cuts content into lines, and long lines into pieces, and totals their lengths by hash.
fn spans(content: &[u8]) -> Vec<(u32, u32)> {
    let is_text = !text::is_binary(content);
    let mut totals = BTreeMap::new();
    let (mut state, mut length) = (0u64, 0);
    let mut bytes = content.iter().copied().peekable();
    while let Some(byte) = bytes.next() {
        if is_text && byte == b'\r' && bytes.peek() == Some(&b'\n') {
            continue;
        }
        // The hash is git's, so that even its collisions score alike.
        state = state.rotate_left(7);
        let (low, high) = ((state as u32).wrapping_add(byte.into()), (state >> 32) as u32);
        state = u64::from(high) << 32 | u64::from(low);
        length += 1;
        if byte == b'\n' || length == MAX_SPAN_BYTES || bytes.peek().is_none() {
            *totals.entry(low.wrapping_add(high.wrapping_mul(0x61)) % SPAN_HASHES).or_default() += length;
            (state, length) = (0, 0);
        }
    }
    totals.into_iter().collect()
}

fn shared_bytes(old: &[(u32, u32)], new: &[(u32, u32)]) -> u64 {
    let mut new = new.iter().peekable();
    let shared = old.iter().filter_map(|&(hash, bytes)| {
        while new.next_if(|(other, _)| *other < hash).is_some() {}
        new.next_if(|(other, _)| *other == hash).map(|&(_, other)| u64::from(bytes.min(other)))
    });
    shared.sum()
}
