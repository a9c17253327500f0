//! Which candidates are the same as each other, or as something said before.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::earlier::{Earlier, NEAR_LINES, Source, Wording, is_near};
use crate::domain::candidate::{Candidate, Verdict};
use crate::domain::text;
use crate::review::history::Tracked;
use crate::review::judge::matcher::Index;

/// A finding is compared with this many others near it. Only a model that loops writes more.
const MAX_NEIGHBOURS: usize = 50;

/// Candidates are named by their index.
#[derive(Debug, Default)]
pub struct Matches {
    /// Those that repeat another word for word, each with that other, whose verdict holds for both.
    pub copies: HashMap<usize, usize>,
    pub twins: Vec<(usize, usize)>,
    pub said: HashMap<usize, Source>,
    /// Those that stand where an earlier finding of their rule does, in other words. Only a model can tell them apart.
    pub presumed: HashMap<usize, Source>,
    /// What a candidate knows that its twin does not.
    pub adds: HashMap<usize, String>,
}

type Worded<'a> = (usize, &'a Candidate, Wording);

impl Matches {
    /// The clear cases among the `chosen`, which need no model.
    pub fn by_matcher(findings: &[&Candidate], chosen: &[usize], earlier: &[Earlier]) -> Self {
        let mut matches = Self { copies: copies(findings, chosen), ..Self::default() };
        let originals = chosen.iter().filter(|index| !matches.copies.contains_key(index));
        let worded: Vec<_> = originals.map(|&index| (index, findings[index], Wording::of(findings[index]))).collect();
        matches.twins = twins(&worded);
        matches.find_earlier(&worded, earlier);
        matches
    }

    fn find_earlier(&mut self, worded: &[Worded], earlier: &[Earlier]) {
        let (mut index, mut owners) = (Index::default(), Vec::new());
        for (owner, remark) in earlier
            .iter()
            .enumerate()
            .flat_map(|(owner, each)| each.wording.0.iter().map(move |remark| (owner, remark)))
        {
            index.add(remark);
            owners.push(owner);
        }
        let mut likest: BTreeMap<usize, (f64, usize)> = BTreeMap::new();
        for (number, finding, wording) in worded {
            let mut placed: Vec<usize> = (0..earlier.len()).filter(|&at| earlier[at].stands_at(finding)).collect();
            if placed.is_empty() {
                placed.extend(earlier.iter().position(|earlier| earlier.is_exactly(finding)));
            }
            // A check words all its findings alike, so its place is all that there is to go by.
            let certain = placed
                .iter()
                .copied()
                .find(|&at| finding.verdict == Verdict::BuiltIn || wording.is_same(&earlier[at].wording));
            let said = certain.or_else(|| {
                let alike: BTreeSet<usize> =
                    wording.0.iter().flat_map(|remark| index.alike(remark)).map(|remark| owners[remark]).collect();
                alike.into_iter().find(|&at| earlier[at].says(finding, wording))
            });
            if let Some(at) = said {
                self.said.insert(*number, earlier[at].source.clone());
                continue;
            }
            placed.extend((0..earlier.len()).filter(|&at| earlier[at].may_stand_for(finding)));
            let scored = placed.into_iter().map(|at| (wording.likeness(&earlier[at].wording), at));
            if let Some((likeness, at)) = scored.max_by(|a, b| a.0.total_cmp(&b.0))
                && likest.get(&at).is_none_or(|(best, _)| likeness > *best)
            {
                likest.insert(at, (likeness, *number));
            }
        }
        // An earlier finding is one defect, so it stands for one candidate at most.
        let claimed: BTreeSet<&Source> = self.said.values().collect();
        let unclaimed = likest.into_iter().map(|(at, (_, number))| (number, earlier[at].source.clone()));
        self.presumed = unclaimed.filter(|(_, source)| !claimed.contains(source)).collect();
    }

    /// A ledger knows a breach by its rule and line, so in an audit those make two findings one, once both stand.
    pub fn join_by_fingerprint(&mut self, findings: &[&Candidate]) {
        let mut first = HashMap::new();
        self.twins.extend(
            (0..findings.len()).map(|index| (index, *first.entry(&findings[index].fingerprint).or_insert(index))),
        );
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

    /// Adds what a model matched. If it gave no ruling, what was presumed stands.
    pub fn take_ruling(&mut self, ruling: Option<Self>) {
        let presumed = std::mem::take(&mut self.presumed);
        let more = ruling.unwrap_or(Self { said: presumed, ..Self::default() });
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
            let (a, b) = (leader_of(&mut leaders, a), leader_of(&mut leaders, b));
            leaders[a.max(b)] = a.min(b);
        }
        let mut groups: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for &index in standing {
            groups.entry(leader_of(&mut leaders, index)).or_default().push(index);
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
    let both_checks =
        a.verdict == Verdict::BuiltIn && b.verdict == Verdict::BuiltIn && a.is_from_linter() == b.is_from_linter();
    let same_line = a.file == b.file && a.line == b.line;
    !both_checks && (same_line || (a.agent != b.agent && is_near(a, &b.file, b.line)))
}

fn twins(worded: &[Worded]) -> Vec<(usize, usize)> {
    let mut by_place: BTreeMap<(&str, Option<u32>), Vec<&Worded>> = BTreeMap::new();
    let mut twins = Vec::new();
    for each @ (index, finding, wording) in worded {
        let file = finding.file.as_str();
        let (first, last) = finding
            .line
            .map_or((0, u32::MAX), |line| (line.saturating_sub(NEAR_LINES), line.saturating_add(NEAR_LINES)));
        let near = by_place.range((file, Some(first))..=(file, Some(last))).flat_map(|(_, found)| found);
        let near = near.chain(by_place.get(&(file, None)).into_iter().flatten()).take(MAX_NEIGHBOURS);
        let same = near.filter(|(_, other, theirs)| may_be_twins(finding, other) && wording.is_same(theirs));
        twins.extend(same.map(|(other, ..)| (*index, *other)));
        by_place.entry((file, finding.line)).or_default().push(each);
    }
    twins
}

/// Follows a chain of twins to its first member, and shortens the chain on the way.
fn leader_of(leaders: &mut [usize], mut index: usize) -> usize {
    while leaders[index] != index {
        leaders[index] = leaders[leaders[index]];
        index = leaders[index];
    }
    index
}
