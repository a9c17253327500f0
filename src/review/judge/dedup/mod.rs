//! Says each defect once: exact repeats go first, then what was said before, then twins among the rest.

mod earlier;
mod merge;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

pub use self::earlier::{Earlier, Source, Wording};
pub use self::merge::ask;
use crate::domain::finding::{Finding, Outcome, Verdict};
use crate::review::history::Tracked;

/// Findings this close together may be one defect seen from two lines.
const NEAR_LINES: u32 = 3;

/// Which findings are the same as what, by index.
#[derive(Default)]
pub struct Matches {
    twins: Vec<(usize, usize)>,
    said: HashMap<usize, usize>,
    /// What a finding knows that its twin does not.
    adds: HashMap<usize, String>,
}

/// Keeps the most severe of the findings that share a rule and a line.
pub fn drop_exact_repeats(findings: &mut [Finding]) {
    let mut order: Vec<usize> = (0..findings.len()).filter(|&index| findings[index].open).collect();
    order.sort_by_key(|&index| Reverse(findings[index].severity));
    let mut kept = std::collections::HashSet::new();
    for index in order {
        if !kept.insert(findings[index].fingerprint.clone()) {
            findings[index].close(Outcome::Duplicate, "another finding has the same rule and line");
        }
    }
}

impl Matches {
    /// The clear cases, which need no model.
    pub fn by_matcher(findings: &[Finding], earlier: &[Earlier]) -> Self {
        let open = findings.iter().enumerate().filter(|(_, finding)| finding.open);
        let open: Vec<_> = open.map(|(index, finding)| (index, finding, Wording::of(finding))).collect();
        let mut matches = Self::default();
        for (position, (index, finding, wording)) in open.iter().enumerate() {
            let placed = earlier.iter().position(|earlier| earlier.stands_at(finding));
            let exact = placed.or_else(|| earlier.iter().position(|earlier| earlier.is_exactly(finding)));
            let said = exact.or_else(|| earlier.iter().position(|earlier| earlier.says(finding, wording)));
            matches.said.extend(said.map(|said| (*index, said)));
            let twins = open[..position]
                .iter()
                .filter(|(_, other, theirs)| may_be_twins(finding, other) && wording.is_same(theirs));
            matches.twins.extend(twins.map(|(other, ..)| (*index, *other)));
        }
        matches
    }

    /// The open findings that still need a verdict: all but those that an earlier run told the author of.
    pub fn unsettled(&self, findings: &[Finding], earlier: &[Earlier], tracked: &[Tracked]) -> Vec<usize> {
        let settled = |index| self.said.get(&index).is_some_and(|&said| earlier[said].is_settled(tracked));
        (0..findings.len()).filter(|&index| findings[index].open && !settled(index)).collect()
    }

    pub fn extend(&mut self, more: Self) {
        self.twins.extend(more.twins);
        self.adds.extend(more.adds);
        for (finding, earlier) in more.said {
            self.said.entry(finding).or_insert(earlier);
        }
    }

    /// Runs after the verdicts, so that a rejected finding takes no true twin with it.
    /// Gives each group's survivor with what said it before, if anything did.
    pub fn collapse(mut self, findings: &mut [Finding]) -> Vec<(usize, Option<usize>)> {
        let stands = |index: usize| findings[index].open || findings[index].is_advice();
        let mut leaders: Vec<usize> = (0..findings.len()).collect();
        for &(a, b) in &self.twins {
            let (from, to) = (leaders[a], leaders[b]);
            if from != to {
                leaders.iter_mut().filter(|leader| **leader == from).for_each(|leader| *leader = to);
            }
        }
        let mut groups: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for index in (0..findings.len()).filter(|&index| stands(index)) {
            groups.entry(leaders[index]).or_default().push(index);
        }
        let mut survivors = Vec::new();
        for mut group in groups.into_values() {
            group.sort_by_key(|&index| Reverse(rank(&findings[index])));
            let survivor = group[0];
            for &twin in &group[1..] {
                let addition = self.adds.remove(&twin).filter(|_| findings[twin].verdict == Verdict::Confirmed);
                if let Some(addition) = addition {
                    findings[survivor].comment += &format!(" {addition}");
                }
                let reason = format!("the same defect as the finding at `{}`", findings[survivor].place());
                findings[twin].close(Outcome::Duplicate, reason);
            }
            survivors.push((survivor, group.iter().filter_map(|index| self.said.get(index).copied()).min()));
        }
        survivors
    }
}

/// A defect beats advice, then the most severe wins. Ties go to the first agent, since the sort is stable.
fn rank(finding: &Finding) -> impl Ord + use<> {
    (
        finding.verdict != Verdict::Advice,
        finding.severity,
        finding.verdict != Verdict::Unverified,
        finding.line.is_some(),
    )
}

/// One agent, or one check, that says the same of two places has found two things to fix.
fn may_be_twins(a: &Finding, b: &Finding) -> bool {
    let both_checks = a.verdict == Verdict::BuiltIn && b.verdict == Verdict::BuiltIn;
    let same_line = a.file == b.file && a.line == b.line;
    !both_checks && (same_line || (a.agent != b.agent && is_near(a, &b.file, b.line)))
}

fn is_near(finding: &Finding, file: &str, line: Option<u32>) -> bool {
    finding.file == file && finding.line.zip(line).is_none_or(|(ours, theirs)| ours.abs_diff(theirs) <= NEAR_LINES)
}
