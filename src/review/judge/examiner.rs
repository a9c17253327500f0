//! Gathers all that bears on the candidates' fates, and decides none.

use std::collections::HashSet;

use super::anchor::{Anchored, Anchorer};
use super::dedup::{self, Earlier, Matches};
use super::precedents::{self, Precedents};
use super::settle::Examined;
use super::verify::{self, Rulings, Verifier};
use crate::code::source::Code;
use crate::domain::candidate::{Candidate, Verdict};
use crate::domain::review::Mode;
use crate::outside::forge::Forge;
use crate::review::history::Tracked;
use crate::review::plan::Plan;
use crate::review::read::Read;
use crate::task::{Failure, Runner};

/// Candidates are named by their index in `found`.
pub struct Examiner<'a> {
    plan: &'a Plan,
    code: &'a Code,
    runner: &'a Runner,
    anchorer: Anchorer<'a>,
    verifier: Verifier<'a>,
    found: Vec<Anchored>,
    /// How many reads are in `found`.
    reads: usize,
    /// The candidates that were verified early, and what was said of them.
    early: HashSet<usize>,
    rulings: Rulings,
}

/// What can be told without a model.
struct Matched {
    matches: Matches,
    earlier: Vec<Earlier>,
    /// The candidates that need a verdict.
    chosen: Vec<usize>,
    /// The same, with twins together.
    groups: Vec<Vec<usize>>,
}

impl<'a> Examiner<'a> {
    pub fn new(plan: &'a Plan, code: &'a Code, runner: &'a Runner) -> Self {
        let mut anchorer = Anchorer::new(plan, code);
        let (found, verifier) = (anchorer.checks(), Verifier::new(plan, code, runner));
        Self { plan, code, runner, anchorer, verifier, found, reads: 0, early: HashSet::new(), rulings: Rulings::new() }
    }

    /// Verifies what the first wave found, while the second reads.
    pub async fn verify_early(&mut self, reads: &[&Read<'_>], tracked: &[Tracked]) {
        self.take_in(reads.iter().copied());
        if reads.iter().any(|read| !read.candidates.is_empty()) {
            let Matched { mut chosen, groups, .. } = self.matched(tracked);
            self.rulings = self.verifier.ask(&self.candidates(), groups).await;
            chosen.retain(|&index| self.found[index].candidate.verdict == Verdict::Unverified);
            self.early.extend(chosen);
        }
    }

    /// `reads` begin with those that were verified early. Merging and verifying run side by side.
    pub async fn finish(mut self, reads: &[Read<'_>], tracked: &[Tracked], forge: Option<&dyn Forge>) -> Examined {
        self.take_in(&reads[self.reads..]);
        let Matched { mut matches, earlier, chosen, groups } = self.matched(tracked);
        // Repeats get tasks of their own, so that the other tasks do not depend on the early verdicts.
        let (repeats, fresh): (Vec<_>, Vec<_>) =
            groups.into_iter().partition(|group| group.iter().any(|index| self.early.contains(index)));
        let repeats = repeats.iter().map(|group| self.share_early_verdict(group)).collect();
        let candidates = self.candidates();
        // Findings get their ids in this order. Repeats come last, or the early verdicts would shift the others' ids.
        let (fresh, merged, repeats) = tokio::join!(
            self.verifier.ask(&candidates, fresh),
            dedup::ask(self.plan, self.runner, &candidates, &chosen, &earlier, &self.verifier.numbering),
            self.verifier.ask(&candidates, repeats),
        );
        self.rulings.extend(fresh.into_iter().chain(repeats));
        matches.take_ruling(merged.unwrap_or_default());
        matches.twins.extend(verify::twins(&self.rulings));
        for index in 0..self.found.len() {
            self.found[index].candidate = self.graded(index);
        }
        if self.plan.settings.learn && self.plan.settings.verify && self.runner.stop_if_waiting().is_ok() {
            self.heed_precedents(&matches, &chosen, forge).await;
        }
        Examined { found: self.found, matches }
    }

    /// Turns into advice the defects that the team has declined before. Twins go together, or one would still be posted.
    async fn heed_precedents(&mut self, matches: &Matches, chosen: &[usize], forge: Option<&dyn Forge>) {
        let (plan, candidates) = (self.plan, self.candidates());
        let stands = |index: &usize| !matches!(candidates[*index].verdict, Verdict::Rejected | Verdict::Advice);
        let mut groups = matches.groups(candidates.len(), &Vec::from_iter(chosen.iter().copied().filter(stands)));
        groups.retain(|group| group.iter().all(|&index| precedents::may_demote(plan, candidates[index])));
        if groups.is_empty() {
            return;
        }
        let known = Precedents::new(plan.precedents(forge).await, self.code);
        let gravest =
            groups.iter().filter_map(|group| group.iter().rev().max_by_key(|&&index| candidates[index].severity));
        let alike = gravest
            .map(|&index| (index, known.like(candidates[index], groups.len())))
            .filter(|(_, alike)| !alike.is_empty());
        for (index, precedent, evidence) in self.verifier.weigh(&candidates, &alike.collect()).await {
            for &twin in groups.iter().filter(|group| group.contains(&index)).flatten() {
                let finding = &mut self.found[twin].candidate;
                (finding.verdict, finding.suggestion) = (Verdict::Advice, None);
                (finding.precedent, finding.evidence) = (Some(precedent.url.clone()), evidence.clone());
            }
        }
    }

    fn take_in<'r>(&mut self, reads: impl IntoIterator<Item = &'r Read<'r>>) {
        for read in reads {
            self.found.extend(self.anchorer.claims(read));
            self.reads += 1;
        }
    }

    fn candidates(&self) -> Vec<&Candidate> {
        self.found.iter().map(|each| &each.candidate).collect()
    }

    fn matched(&self, tracked: &[Tracked]) -> Matched {
        let (plan, candidates) = (self.plan, self.candidates());
        let mut chosen: Vec<usize> =
            (0..candidates.len()).filter(|&index| self.found[index].barred.is_none()).collect();
        let earlier = match chosen.is_empty() {
            true => Vec::new(),
            false => Earlier::all(tracked, plan.history.conversation.as_ref(), plan.instance()),
        };
        let mut matches = Matches::by_matcher(&candidates, &chosen, &earlier);
        chosen.retain(|&index| matches.needs_verdict(index, tracked));
        let groups = matches.groups(candidates.len(), &chosen);
        if plan.subject.mode == Mode::Audit {
            matches.join_by_fingerprint(&candidates);
        }
        Matched { matches, earlier, chosen, groups }
    }

    /// Gives the late twins of an early finding its verdict. Returns those that need their own, because it fell or
    /// was graded below them.
    fn share_early_verdict(&mut self, group: &[usize]) -> Vec<usize> {
        let (early, late): (Vec<usize>, Vec<usize>) = group.iter().partition(|index| self.early.contains(index));
        if early.iter().any(|index| matches!(self.rulings.get(index), Some(Err(Failure::Waiting)))) {
            return Vec::new();
        }
        let graded = early.into_iter().map(|index| (index, self.graded(index)));
        let standing = graded.filter(|(_, finding)| !matches!(finding.verdict, Verdict::Rejected | Verdict::Advice));
        let Some((gravest, best)) = standing.max_by_key(|(_, finding)| finding.severity) else { return late };
        let (settled, in_doubt): (Vec<usize>, _) =
            late.into_iter().partition(|&index| self.found[index].candidate.severity <= best.severity);
        if let Some(Ok(ruling)) = self.rulings.get(&gravest).cloned() {
            for index in settled {
                // The verifier has not seen its suggestion.
                self.found[index].candidate.suggestion = None;
                self.rulings.insert(index, Ok(ruling.for_a_twin()));
            }
        }
        in_doubt
    }

    fn graded(&self, index: usize) -> Candidate {
        verify::graded(self.plan, self.found[index].candidate.clone(), self.rulings.get(&index))
    }
}
