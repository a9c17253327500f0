//! Joins this run's findings with the earlier ones, so that each defect stands in the review once.

use super::dedup::{Earlier, Source};
use crate::code::source::Code;
use crate::domain::finding::{Finding, Outcome, Verdict};
use crate::review::history::Tracked;
use crate::review::recheck::FollowUp;

const DISMISSED: &str = "a maintainer dismissed it";

/// `survivors` pairs each standing finding with what said it before. Gives notes for the reader.
pub fn reconcile(
    code: &Code,
    findings: &mut Vec<Finding>,
    survivors: Vec<(usize, Option<usize>)>,
    earlier: &[Earlier],
    follow_up: &mut FollowUp,
) -> Vec<String> {
    let FollowUp { tracked, fixed, .. } = follow_up;
    let (mut notes, mut replaced, mut repeats) = (Vec::new(), Vec::new(), Vec::new());
    for (index, said) in survivors {
        let finding = &mut findings[index];
        match said.map(|said| &earlier[said].source) {
            Some(&Source::Tracked(old)) => {
                let is_advice = finding.verdict == Verdict::Advice;
                if !is_advice {
                    // Found again, so not fixed, whatever the check said.
                    fixed.remove(&tracked[old].finding.fingerprint);
                }
                if tracked[old].dismissed {
                    finding.close(Outcome::Dropped, DISMISSED);
                } else if tracked[old].was_said() || is_advice || replaced.contains(&old) {
                    relocate(&mut tracked[old], finding, code);
                    repeats.push(index);
                } else {
                    // It was only advice or below the bar, so the new finding gets its own chance to be posted.
                    finding.fingerprint.clone_from(&tracked[old].finding.fingerprint);
                    replaced.push(old);
                }
            }
            Some(Source::Comment { dismissed: true, .. }) => finding.close(Outcome::Dropped, DISMISSED),
            Some(Source::Comment { url, resolved, .. }) => {
                finding.set(Outcome::Duplicate, "an earlier comment says it");
                finding.url = Some(url.clone());
                if *resolved && finding.open {
                    notes.push(format!(
                        "A resolved comment raised the problem at `{}`, and the code still has it.",
                        finding.place()
                    ));
                }
            }
            None => make_unique(finding, tracked),
        }
    }
    // The earlier finding stands for its repeat, and a replaced one is forgotten.
    *findings = without(std::mem::take(findings), &repeats);
    *tracked = without(std::mem::take(tracked), &replaced);
    findings.extend(tracked.iter().map(|old| {
        let mut finding = old.finding.clone();
        match fixed.get(&finding.fingerprint) {
            _ if old.dismissed => finding.close(Outcome::Dropped, DISMISSED),
            Some(reason) => finding.close(Outcome::Dropped, format!("fixed: {reason}")),
            None => finding.outcome = Outcome::Carried,
        }
        finding
    }));
    notes
}

/// An earlier finding whose line was rewritten takes the place where it was found again.
fn relocate(old: &mut Tracked, new: &Finding, code: &Code) {
    if old.finding.line.is_none() && new.line.is_some() {
        let (file, quote) = (new.file.clone(), new.quote.clone());
        let moved = Tracked::new(&Finding { file, line: new.line, side: new.side, quote, ..old.finding.clone() }, code);
        *old = Tracked { shown_in: old.shown_in, ..moved };
    }
}

/// A different defect may have an earlier one's rule and file, and no line to tell them apart.
fn make_unique(finding: &mut Finding, tracked: &[Tracked]) {
    while tracked.iter().any(|old| old.finding.fingerprint == finding.fingerprint) {
        finding.fingerprint = crate::domain::text::digest([&finding.fingerprint]);
    }
}

fn without<T>(items: Vec<T>, indexes: &[usize]) -> Vec<T> {
    items.into_iter().enumerate().filter(|(index, _)| !indexes.contains(index)).map(|(_, item)| item).collect()
}
