//! Compares two remarks by their words and their places.

use super::wording::{self, Terms, Wording};
use crate::domain::markup::Prose;
use std::collections::HashMap;

/// The [`agreement`] from which two remarks state one defect.
pub(super) const SAME: f64 = 0.35;
/// Above this, two remarks are one sentence pattern, and what differs is what each is about.
const SAME_PATTERN: f64 = 0.7;
/// Reviewers anchor one defect on different lines of its statement.
const NEAR_LINES: u32 = 2;
/// Neighbouring lines share their names and may each have a defect, so words count less there than on one line.
const NEAR_DISCOUNT: f64 = 0.9;
/// A finding with fewer terms could stand in a comment by chance.
const MIN_QUOTED_FINDING: usize = 3;
/// Higher, because a stock phrase such as "consider adding error handling" may be a whole comment.
const MIN_QUOTED_COMMENT: usize = 6;
/// A quotation has at least this share of its source's terms. Not all, because case decides what is an identifier.
const QUOTED_SHARE: f64 = 0.5;

/// A comment or a finding, prepared once for many comparisons.
#[derive(Debug, Clone)]
pub struct Remark {
    wording: Wording,
    /// The words of all that it says, folded sections included.
    everything: String,
    /// The terms of all that it says.
    all_terms: Terms,
    file: Option<String>,
    line: Option<u32>,
}

impl Remark {
    pub fn new(text: &str, file: Option<&str>, line: Option<u32>) -> Self {
        let prose = Prose::of(text);
        let everything = wording::sequence(&prose.everything);
        let wording = Wording::of(&prose.gist);
        let all_terms =
            if prose.everything == prose.gist { wording.terms.clone() } else { Wording::of(&prose.everything).terms };
        Self { wording, all_terms, everything, file: file.map(str::to_owned), line }
    }

    fn holds(&self, other: &Self, min_terms: usize) -> bool {
        other.wording.terms.len() >= min_terms && self.everything.contains(&other.wording.sequence)
    }
}

/// From 0 to 1, for ranking the candidates that a model then judges.
pub fn likeness(a: &Remark, b: &Remark) -> f64 {
    if is_verbatim(a, b) {
        return 1.0;
    }
    let nearness = match distance(a, b) {
        Distance::SameLine | Distance::Near => 1.0,
        Distance::Unknown => 0.9,
        Distance::SameFile => 0.8,
        Distance::OtherFile => 0.6,
    };
    a.wording.weights.overlap(&b.wording.weights) * nearness
}

/// Whether an earlier comment already states a finding: verbatim anywhere, or in other words at its place.
pub fn is_same(earlier: &Remark, finding: &Remark) -> bool {
    agreement(earlier, finding) >= SAME
}

/// From 0 to 1. Unlike [`likeness`], it is 0 whenever something tells the two apart.
pub(super) fn agreement(earlier: &Remark, finding: &Remark) -> f64 {
    if is_verbatim(earlier, finding) {
        return 1.0;
    }
    let (a, b) = (&earlier.wording, &finding.wording);
    let discount = match distance(earlier, finding) {
        Distance::SameFile | Distance::OtherFile => return 0.0,
        Distance::Near | Distance::Unknown if a.swaps_one_word(b) => return 0.0,
        Distance::Near => NEAR_DISCOUNT,
        Distance::SameLine | Distance::Unknown => 1.0,
    };
    if name_different_things(a, b) { 0.0 } else { a.weights.overlap(&b.weights) * discount }
}

enum Distance {
    SameLine,
    Near,
    Unknown,
    SameFile,
    OtherFile,
}

fn distance(a: &Remark, b: &Remark) -> Distance {
    if a.file.as_ref().zip(b.file.as_ref()).is_some_and(|(a, b)| a != b) {
        return Distance::OtherFile;
    }
    match a.line.zip(b.line).map(|(a, b)| a.abs_diff(b)) {
        None => Distance::Unknown,
        Some(0) => Distance::SameLine,
        Some(1..=NEAR_LINES) => Distance::Near,
        Some(_) => Distance::SameFile,
    }
}

fn is_verbatim(earlier: &Remark, finding: &Remark) -> bool {
    earlier.holds(finding, MIN_QUOTED_FINDING) || finding.holds(earlier, MIN_QUOTED_COMMENT)
}

fn name_different_things(a: &Wording, b: &Wording) -> bool {
    let (a_known, b_known) = (a.names.shared(&b.terms), b.names.shared(&a.terms));
    let each_has_its_own = a_known < a.names.len() && b_known < b.names.len();
    each_has_its_own && (a_known + b_known == 0 || a.plain.cosine(&b.plain) >= SAME_PATTERN)
}

/// Narrows many remarks down to the few that another could be the same as.
#[derive(Default)]
pub struct Index {
    /// The remarks that hold each term.
    holders: HashMap<u64, Vec<usize>>,
    sizes: Vec<Size>,
}

#[derive(Clone, Copy)]
struct Size {
    terms: usize,
    weight: f64,
}

impl Size {
    fn of(remark: &Remark) -> Self {
        Self { terms: remark.wording.terms.len(), weight: remark.wording.weights.size() }
    }

    /// With fewer shared terms than this, neither remark quotes or rewords the other.
    fn terms_to_share(self, other: Self) -> f64 {
        let to_quote = QUOTED_SHARE * self.terms.min(other.terms).max(1) as f64;
        let to_reword = SAME * (self.weight * other.weight).sqrt();
        to_quote.min(to_reword)
    }
}

impl Index {
    /// Remarks are numbered in the order in which they are added.
    pub fn add(&mut self, remark: &Remark) {
        for &term in remark.all_terms.hashes() {
            self.holders.entry(term).or_default().push(self.sizes.len());
        }
        self.sizes.push(Size::of(remark));
    }

    /// The remarks that share enough terms with this one to match it.
    pub fn alike(&self, remark: &Remark) -> impl Iterator<Item = usize> {
        let mut shared = vec![0u32; self.sizes.len()];
        for &holder in remark.all_terms.hashes().iter().filter_map(|term| self.holders.get(term)).flatten() {
            shared[holder] += 1;
        }
        let size = Size::of(remark);
        (0..shared.len()).filter(move |&holder| f64::from(shared[holder]) >= size.terms_to_share(self.sizes[holder]))
    }
}
