//! What has been reviewed, by content, so that a rebase or a merge from the base changes nothing.

use std::collections::{BTreeMap, BTreeSet};

use crate::domain::change::FileChange;
use crate::domain::diff::{DiffLine, Side};
use crate::domain::text;

/// Long runs of changed lines are cut at the first blank line after this many.
const MIN_PASSAGE_LINES: usize = 2;

/// Digests at three grains. The finer ones are given up when the marker runs out of room.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reviewed {
    /// A digest of the rules and the model.
    pub basis: String,
    /// The reviewed commit. Mixed into each digest, it rules out two versions prepared to collide.
    pub salt: String,
    pub change: String,
    pub files: BTreeSet<String>,
    pub passages: BTreeSet<String>,
}

/// Changed lines that were reviewed before, by path.
#[derive(Debug, Clone, Default)]
pub struct Seen(pub BTreeMap<String, BTreeSet<(Side, u32)>>);

/// Neighbouring changed lines.
struct Passage {
    digest: String,
    lines: Vec<(Side, u32)>,
}

impl Reviewed {
    pub fn of(files: &[&FileChange], basis: String, head_sha: &str) -> Self {
        let mut reviewed = Self {
            basis,
            salt: head_sha.into(),
            change: String::new(),
            files: BTreeSet::new(),
            passages: BTreeSet::new(),
        };
        for file in files {
            let (whole, passages) = digests(file, head_sha);
            reviewed.files.insert(whole);
            reviewed.passages.extend(passages.into_iter().map(|passage| passage.digest));
        }
        reviewed.change = text::digest(&reviewed.files);
        reviewed
    }

    pub fn seen_in(&self, files: &[&FileChange]) -> Seen {
        let digested: Vec<_> = files.iter().map(|file| digests(file, &self.salt)).collect();
        let unchanged = text::digest(digested.iter().map(|(whole, _)| whole).collect::<BTreeSet<_>>()) == self.change;
        let mut seen = Seen::default();
        for (file, (whole, mut passages)) in files.iter().zip(digested) {
            if !unchanged && !self.files.contains(&whole) {
                let all = passages.len();
                passages.retain(|passage| self.passages.contains(&passage.digest));
                // If the file differs and no passage is new, one was taken out, and what is left may have relied on it.
                if passages.is_empty() || passages.len() == all {
                    continue;
                }
            }
            seen.0.insert(file.path.clone(), passages.into_iter().flat_map(|passage| passage.lines).collect());
        }
        seen
    }

    pub(super) fn coarsen(&mut self) {
        if self.passages.is_empty() { self.files.clear() } else { self.passages.clear() }
    }
}

impl Seen {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, path: &str, side: Side, line: u32) -> bool {
        self.0.get(path).is_some_and(|lines| lines.contains(&(side, line)))
    }

    pub fn has_all_of(&self, file: &FileChange) -> bool {
        self.0.get(&file.path).is_some_and(|lines| lines.len() == file.changed_lines())
    }
}

/// The digest of a file's whole change, and its passages.
fn digests(file: &FileChange, salt: &str) -> (String, Vec<Passage>) {
    let mut passages: Vec<Passage> = Vec::new();
    let mut repeats: BTreeMap<String, usize> = BTreeMap::new();
    for hunk in &file.hunks {
        let mut start = 0;
        for run in hunk.lines.chunk_by(|a, b| a.anchor().is_some() == b.anchor().is_some()) {
            for lines in paragraphs(run) {
                // With its neighbours, a passage that moves past another counts as new.
                let with_neighbours = &hunk.lines[start.max(1) - 1..(start + lines.len() + 1).min(hunk.lines.len())];
                start += lines.len();
                if lines[0].anchor().is_some() {
                    let content = text::digest(with_neighbours.iter().flat_map(|line| [sign(line), &line.text]));
                    let repeat = repeats.entry(content.clone()).and_modify(|count| *count += 1).or_default();
                    let digest = text::digest([salt, &file.path, &content, &repeat.to_string()]);
                    passages.push(Passage { digest, lines: lines.iter().filter_map(DiffLine::anchor).collect() });
                }
            }
        }
    }
    let parts =
        [salt, &file.path, file.base_path()].into_iter().chain(passages.iter().map(|passage| passage.digest.as_str()));
    (text::digest(parts), passages)
}

fn paragraphs(run: &[DiffLine]) -> impl Iterator<Item = &[DiffLine]> {
    let mut length = 0;
    run.split_inclusive(move |line| {
        length += 1;
        let ends = length > MIN_PASSAGE_LINES && line.text.trim().is_empty();
        if ends {
            length = 0;
        }
        ends
    })
}

fn sign(line: &DiffLine) -> &'static str {
    match line.anchor() {
        Some((Side::Right, _)) => "+",
        Some((Side::Left, _)) => "-",
        None => " ",
    }
}
