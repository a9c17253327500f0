//! Decides where on the pull request each new finding goes.

use std::collections::HashMap;

use crate::domain::candidate::Verdict;
use crate::domain::fate::{Fate, Placement, Settled};
use crate::domain::profile::Profile;
use crate::domain::severity::Severity;
use crate::review::plan::Plan;

const MAX_COMMENTS_A_LINE: usize = 2;
/// After this many reviews with comments, only High and above open a thread, so that the rounds end.
const ROUNDS_AT_THE_USUAL_BAR: u32 = 5;
const HELD_BACK: Placement = Placement::Body(Some("the bar is now High"));

#[derive(Clone)]
pub struct Placing {
    /// One for each finding.
    pub placements: Vec<Placement>,
    pub notes: Vec<String>,
}

pub fn place(plan: &Plan, findings: &[Settled], profile: &Profile) -> Placing {
    let (settings, seen) = (&plan.settings, &plan.history.seen);
    let rounds = plan.history.memory.as_ref().map_or(0, |memory| memory.rounds);
    let bar_is_raised = rounds >= ROUNDS_AT_THE_USUAL_BAR && !settings.full;
    let (mut placements, mut on_line, mut inline) = (Vec::new(), HashMap::new(), 0);
    for Settled { candidate: finding, fate, open, anchored, .. } in findings {
        let is_minor = finding.severity < Severity::High;
        let is_confirmed_low = finding.severity == Severity::Low && finding.verdict == Verdict::Confirmed;
        let was_reviewed = finding.line.is_some_and(|line| seen.has(&finding.file, finding.side, line))
            || plan.change.file(&finding.file).is_some_and(|file| seen.has_all_of(file));
        let neighbours = on_line.entry((&finding.file, finding.side, finding.line)).or_insert(0);
        placements.push(if *fate != Fate::New {
            Placement::Reports(None)
        } else if !open || is_confirmed_low && settings.min_severity == Severity::Medium {
            Placement::Body(None)
        } else if finding.severity < settings.min_severity && finding.verdict != Verdict::Advice {
            Placement::Reports(Some("it is below min-severity"))
        } else if !anchored {
            Placement::Body(Some("it is not on a changed line"))
        } else if finding.line.is_none() && !profile.has_file_threads {
            Placement::Body(Some("it is about the whole file"))
        } else if is_minor && was_reviewed {
            Placement::Body(Some("its code was reviewed before"))
        } else if is_minor && bar_is_raised {
            HELD_BACK
        } else if *neighbours >= MAX_COMMENTS_A_LINE {
            Placement::Body(Some("its line has two comments already"))
        } else if inline >= settings.max_inline {
            Placement::Body(Some("it is past max-inline"))
        } else {
            *neighbours += 1;
            inline += 1;
            Placement::Inline
        });
    }
    let note =
        format!("After {rounds} rounds of comments the bar has risen: only High and Critical findings open a thread.");
    Placing { notes: placements.contains(&HELD_BACK).then_some(note).into_iter().collect(), placements }
}
