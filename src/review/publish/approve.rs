//! Decides where on the pull request each new finding goes.

use std::collections::HashMap;

use crate::domain::finding::{Outcome, Verdict};
use crate::domain::severity::Severity;
use crate::review::judge::anchor;
use crate::review::{Judged, Run};

const MAX_COMMENTS_A_LINE: usize = 2;
/// After this many reviews with comments, only High and above open a thread, so that the rounds end.
const ROUNDS_AT_THE_USUAL_BAR: u32 = 5;

impl Run {
    /// Marks findings as posted or listed. Until this is called, all are only reported.
    pub fn approve(&self, judged: &mut Judged) {
        let (plan, settings) = (&self.plan, &self.plan.settings);
        let rounds = plan.memory.as_ref().map_or(0, |memory| memory.rounds);
        let bar_is_raised = rounds >= ROUNDS_AT_THE_USUAL_BAR && !settings.full;
        let mut on_line: HashMap<_, usize> = HashMap::new();
        let (mut posted, mut held_back) = (0, false);
        for finding in judged.review.findings.iter_mut().filter(|finding| finding.outcome == Outcome::Reported) {
            let is_minor = finding.severity < Severity::High;
            let was_reviewed = finding.line.is_some_and(|line| plan.seen.has(&finding.file, finding.side, line))
                || plan.change.file(&finding.file).is_some_and(|file| plan.seen.has_all_of(file));
            let neighbours = on_line.entry((finding.file.clone(), finding.side, finding.line)).or_default();
            if !finding.open {
                finding.outcome = Outcome::Listed;
            } else if finding.severity < settings.min_severity && finding.verdict != Verdict::Advice {
                finding.set(Outcome::Reported, "it is below min-severity");
            } else if !anchor::is_anchored(plan, &self.code, finding) {
                finding.set(Outcome::Listed, "it is not on a changed line");
            } else if is_minor && was_reviewed {
                finding.set(Outcome::Listed, "its code was reviewed before");
            } else if is_minor && bar_is_raised {
                held_back = true;
                finding.set(Outcome::Listed, "the bar is now High");
            } else if *neighbours >= MAX_COMMENTS_A_LINE {
                finding.set(Outcome::Listed, "its line has two comments already");
            } else if posted >= settings.max_inline {
                finding.set(Outcome::Listed, "it is past max-inline");
            } else {
                finding.outcome = Outcome::Posted;
                *neighbours += 1;
                posted += 1;
            }
        }
        if held_back {
            let note = format!(
                "After {rounds} rounds of comments the bar has risen: only High and Critical findings open a thread."
            );
            judged.review.notes.push(note);
        }
    }
}
