//! Which candidates are the same as each other, or as something said before.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use super::earlier::{Earlier, Source, Wording, is_near};
use crate::domain::candidate::{Candidate, Verdict};
use crate::domain::text;
use crate::review::history::Tracked;

/// Candidates are named by their index.
#[derive(Debug, Default)]
pub struct Matches {
    /// Those that repeat another word for word, each with that other, whose verdict holds for both.
    pub copies: HashMap<usize, usize>,
    pub twins: Vec<(usize, usize)>,
    pub said: HashMap<usize, Source>,
    /// What a candidate knows that its twin does not.
    pub adds: HashMap<usize, String>,
}

impl Matches {
    /// The clear cases among the `chosen`, which need no model.
    pub fn by_matcher(findings: &[&Candidate], chosen: &[usize], earlier: &[Earlier]) -> Self {
        let mut matches = Self { copies: copies(findings, chosen), ..Self::default() };
        let originals = chosen.iter().filter(|index| !matches.copies.contains_key(index));
        let worded: Vec<_> = originals.map(|&index| (index, findings[index], Wording::of(findings[index]))).collect();
        for (position, (index, finding, wording)) in worded.iter().enumerate() {
            let placed = earlier.iter().find(|earlier| earlier.stands_at(finding));
            let exact = placed.or_else(|| earlier.iter().find(|earlier| earlier.is_exactly(finding)));
            let said = exact.or_else(|| earlier.iter().find(|earlier| earlier.says(finding, wording)));
            matches.said.extend(said.map(|said| (*index, said.source.clone())));
            let twins = worded[..position]
                .iter()
                .filter(|(_, other, theirs)| may_be_twins(finding, other) && wording.is_same(theirs));
            matches.twins.extend(twins.map(|(other, ..)| (*index, *other)));
        }
        matches
    }

    /// Whether a candidate still needs a verdict. A copy does not, nor one that the author was told of before.
    pub fn needs_verdict(&self, index: usize, tracked: &[Tracked]) -> bool {
        let was_said = match self.said.get(&index) {
            Some(Source::Tracked(old)) => tracked[*old].was_said(),
            Some(Source::Comment { dismissed, .. }) => *dismissed,
            None => false,
        };
        !was_said && !self.copies.contains_key(&index)
    }

    pub fn extend(&mut self, more: Self) {
        self.twins.extend(more.twins);
        self.adds.extend(more.adds);
        for (finding, earlier) in more.said {
            self.said.entry(finding).or_insert(earlier);
        }
    }

    /// The `standing` candidates, of `total`, in groups that each are one defect.
    pub fn groups(&self, total: usize, standing: &[usize]) -> Vec<Vec<usize>> {
        let mut leaders: Vec<usize> = (0..total).collect();
        for &(a, b) in &self.twins {
            let (from, to) = (leaders[a], leaders[b]);
            if from != to {
                leaders.iter_mut().filter(|leader| **leader == from).for_each(|leader| *leader = to);
            }
        }
        let mut groups: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for &index in standing {
            groups.entry(leaders[index]).or_default().push(index);
        }
        groups.into_values().collect()
    }
}

/// A rule and a line do not make two findings the same; their words must agree too. The most severe is the original.
fn copies(findings: &[&Candidate], chosen: &[usize]) -> HashMap<usize, usize> {
    let mut by_severity = chosen.to_vec();
    by_severity.sort_by_key(|&index| Reverse(findings[index].severity));
    let mut originals = HashMap::new();
    let pairs = by_severity.into_iter().map(|index| {
        let Candidate { id, file, side, line, issue, .. } = findings[index];
        (index, *originals.entry((id, file, side, line, text::one_line(issue))).or_insert(index))
    });
    pairs.filter(|(index, original)| index != original).collect()
}

/// One agent, or one check, that says the same of two places has found two things to fix.
fn may_be_twins(a: &Candidate, b: &Candidate) -> bool {
    let both_checks = a.verdict == Verdict::BuiltIn && b.verdict == Verdict::BuiltIn;
    let same_line = a.file == b.file && a.line == b.line;
    !both_checks && (same_line || (a.agent != b.agent && is_near(a, &b.file, b.line)))
}
