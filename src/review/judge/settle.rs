//! Decides each finding's fate, once, after the verdicts. Nothing else does.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::anchor::Anchored;
use super::dedup::{Matches, Source};
use crate::config::Advice;
use crate::domain::candidate::{Candidate, Verdict};
use crate::domain::fate::{Fate, Settled, Why};
use crate::domain::text;
use crate::review::history::Tracked;
use crate::review::recheck::FollowUp;

/// This run's candidates with their verdicts.
pub struct Examined {
    pub found: Vec<Anchored>,
    pub matches: Matches,
}

/// An issue in an audit's ledger.
pub struct Recorded {
    pub candidate: Candidate,
    /// An entry that a person wrote has no fingerprint of ours, and is known by its rule and place.
    pub by_place: bool,
    pub unresolved: bool,
    /// Which entry it is.
    pub remark: String,
}

#[derive(Default)]
pub struct Settlement {
    /// This run's, then the earlier ones. One that was found again stands there once, as the earlier one.
    pub findings: Vec<Settled>,
    /// With what this run found again no longer counted as fixed.
    pub follow_up: FollowUp,
    pub notes: Vec<String>,
}

impl Settlement {
    /// Adds open findings that had no part in the others' fates.
    pub fn carry(&mut self, earlier: Vec<Tracked>) {
        self.findings.extend(earlier.iter().map(|old| Settled {
            candidate: old.finding.candidate(),
            fate: Fate::Carried(None),
            open: true,
            anchored: false,
            url: None,
        }));
        self.follow_up.tracked.extend(earlier);
    }
}

struct Settler<'a> {
    settlement: Settlement,
    advice: Advice,
    recorded: &'a [Recorded],
    /// Fingerprints that name a finding already.
    taken: HashSet<String>,
    /// Earlier findings whose place a new one takes, by index.
    replaced: HashSet<usize>,
    /// Entries of the ledger that were found again, by index.
    found_again: HashSet<usize>,
}

pub fn settle(examined: Examined, follow_up: FollowUp, recorded: &[Recorded], advice: Advice) -> Settlement {
    let Examined { found, matches } = examined;
    let taken = follow_up.tracked.iter().map(|old| old.finding.fingerprint.clone()).collect();
    let settlement = Settlement { follow_up, ..Settlement::default() };
    let mut settler =
        Settler { settlement, advice, recorded, taken, replaced: HashSet::new(), found_again: HashSet::new() };

    // Those that fall by themselves go first, so that none of them takes a true twin with it.
    let mut standing = Vec::new();
    for (index, each) in found.iter().enumerate() {
        match (matches.copies.get(&index), reason_to_drop(each, advice)) {
            (Some(&original), _) => settler.decide(each.clone(), Fate::Twin(found[original].candidate.place()), None),
            (None, Some(why)) => settler.decide(each.clone(), Fate::Dropped(why), None),
            (None, None) => standing.push(index),
        }
    }
    for mut group in matches.groups(found.len(), &standing) {
        group.sort_by_key(|&index| Reverse(rank(&found[index])));
        let mut best = found[group[0]].clone();
        for twin in &group[1..] {
            if let (Some(addition), Verdict::Confirmed) = (matches.adds.get(twin), found[*twin].candidate.verdict) {
                best.candidate.comment += &format!(" {addition}");
            }
            settler.decide(found[*twin].clone(), Fate::Twin(best.candidate.place()), None);
        }
        settler.decide_by_history(best, group.iter().filter_map(|index| matches.said.get(index)).min());
    }
    settler.carry_the_rest()
}

fn reason_to_drop(found: &Anchored, advice: Advice) -> Option<Why> {
    found.barred.clone().or(match found.candidate.verdict {
        Verdict::Rejected => Some(Why::Rejected(found.candidate.evidence.clone())),
        // What a precedent demoted is always shown, so that the team can see what its dismissals do.
        Verdict::Advice if advice == Advice::Off && found.candidate.precedent.is_none() => Some(Why::AdviceOff),
        Verdict::Unverified if !found.has_file => Some(Why::NoSuchFile),
        _ => None,
    })
}

/// A defect beats advice, then the most severe wins, then one that can be posted inline. Ties go to the first agent,
/// since the sort is stable.
fn rank(Anchored { candidate: finding, on_the_change, .. }: &Anchored) -> impl Ord + use<> {
    (
        finding.verdict != Verdict::Advice,
        finding.severity,
        *on_the_change,
        finding.verdict != Verdict::Unverified,
        finding.line.is_some(),
    )
}

impl Settler<'_> {
    fn decide(&mut self, found: Anchored, fate: Fate, url: Option<String>) {
        if fate == Fate::Dropped(Why::NoSuchFile) {
            let Candidate { agent, file, issue, .. } = &found.candidate;
            self.settlement.notes.push(format!("`{agent}` reported this of `{file}`, which does not exist: {issue}"));
        }
        let is_defect = found.candidate.verdict != Verdict::Advice || self.advice == Advice::Inline;
        let open = is_defect && !matches!(fate, Fate::Twin(_) | Fate::Dropped(_));
        self.settlement.findings.push(Settled {
            candidate: found.candidate,
            fate,
            open,
            anchored: found.on_the_change,
            url,
        });
    }

    /// `said` is what said the defect before this run.
    fn decide_by_history(&mut self, mut found: Anchored, said: Option<&Source>) {
        let is_advice = found.candidate.verdict == Verdict::Advice;
        match said {
            Some(&Source::Tracked(index)) => {
                let FollowUp { tracked, closed, .. } = &mut self.settlement.follow_up;
                let old = &mut tracked[index];
                if !is_advice {
                    // Found again, so not fixed, whatever the check said.
                    closed.remove(&old.finding.fingerprint);
                }
                if old.dismissed {
                    self.decide(found, Fate::Dropped(Why::RepeatsDismissed), None);
                } else if old.was_said() || is_advice || self.replaced.contains(&index) {
                    relocate(old, found);
                } else {
                    // It was only advice or below the bar, so the new finding gets its own chance to be posted.
                    found.candidate.fingerprint.clone_from(&old.finding.fingerprint);
                    self.replaced.insert(index);
                    self.decide(found, Fate::New, None);
                }
            }
            Some(Source::Comment { dismissed: true, .. }) => self.decide(found, Fate::Dropped(Why::Dismissed), None),
            Some(Source::Comment { url, resolved, .. }) => {
                if *resolved && !is_advice {
                    let place = found.candidate.place();
                    self.settlement.notes.push(format!(
                        "A resolved comment raised the problem at `{place}`, and the code still has it."
                    ));
                }
                self.make_unique(&mut found.candidate);
                self.decide(found, Fate::SaidBefore, Some(url.clone()));
            }
            None => {
                self.make_unique(&mut found.candidate);
                let fate = self.fate_by_ledger(&found.candidate);
                self.decide(found, fate, None);
            }
        }
    }

    /// Two defects may have one rule and one line, or no line to tell them apart.
    fn make_unique(&mut self, candidate: &mut Candidate) {
        while !self.taken.insert(candidate.fingerprint.clone()) {
            candidate.fingerprint = text::digest([&candidate.fingerprint]);
        }
    }

    fn fate_by_ledger(&mut self, new: &Candidate) -> Fate {
        let is_same = |Recorded { candidate: old, by_place, .. }: &Recorded| match by_place {
            true => (&old.id, &old.file, old.line) == (&new.id, &new.file, new.line),
            false => old.fingerprint == new.fingerprint,
        };
        let same: Vec<usize> = (0..self.recorded.len()).filter(|&index| is_same(&self.recorded[index])).collect();
        self.found_again.extend(&same);
        match same.iter().map(|&index| &self.recorded[index]).min_by_key(|entry| !entry.unresolved) {
            None => Fate::New,
            Some(entry) if entry.unresolved => Fate::Carried(Some(entry.remark.clone())),
            Some(entry) => Fate::Dropped(Why::ClosedInLedger(entry.remark.clone())),
        }
    }

    /// A model's silence closes nothing, so every earlier finding stands until it is dismissed or `recheck` closes it.
    fn carry_the_rest(self) -> Settlement {
        let Self { mut settlement, recorded, replaced, found_again, .. } = self;
        let Settlement { findings, follow_up, .. } = &mut settlement;
        let earlier = std::mem::take(&mut follow_up.tracked).into_iter().enumerate();
        follow_up.tracked = earlier.filter(|(index, _)| !replaced.contains(index)).map(|(_, old)| old).collect();
        for Tracked { finding, dismissed, .. } in &follow_up.tracked {
            let (fate, open) = match follow_up.closed.get(&finding.fingerprint) {
                _ if *dismissed => (Fate::Dropped(Why::Dismissed), false),
                Some(why) => (Fate::Dropped(why.clone()), false),
                None => (Fate::Carried(None), finding.open),
            };
            findings.push(Settled {
                candidate: finding.candidate(),
                fate,
                open,
                anchored: false,
                url: finding.url.clone(),
            });
        }
        for (_, entry) in
            recorded.iter().enumerate().filter(|(index, entry)| entry.unresolved && !found_again.contains(index))
        {
            let fate = Fate::Carried(Some(entry.remark.clone()));
            findings.push(Settled { candidate: entry.candidate.clone(), fate, open: true, anchored: false, url: None });
        }
        settlement
    }
}

/// An earlier finding whose line was rewritten takes the place where it was found again.
fn relocate(old: &mut Tracked, Anchored { candidate: new, around, .. }: Anchored) {
    // A check's severity comes from the settings, which may have changed.
    if new.verdict == Verdict::BuiltIn && old.finding.id == new.id {
        old.finding.severity = new.severity;
    }
    if old.finding.line.is_none() && new.line.is_some() {
        let finding = &mut old.finding;
        (finding.file, finding.line, finding.side, finding.quote) = (new.file, new.line, new.side, new.quote);
        old.around = around;
    }
}
