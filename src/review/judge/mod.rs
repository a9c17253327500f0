//! From claims to findings: each is anchored, matched, verified, and then settled.

pub mod anchor;
pub mod dedup;
pub mod matcher;
mod settle;
#[cfg(test)]
mod settle_tests;
mod suggestion;
pub mod verify;

use self::anchor::Anchored;
use self::dedup::{Earlier, Matches};
pub use self::settle::{Examined, Recorded, Settlement, settle};
use super::history::Tracked;
use super::plan::Plan;
use crate::code::source::Code;
use crate::domain::candidate::Candidate;
use crate::domain::review::Mode;
use crate::task::Runner;

/// Gathers all that bears on the candidates' fates, and decides none. Merging and verifying run side by side.
pub async fn examine(
    plan: &Plan,
    code: &Code,
    runner: &Runner,
    mut found: Vec<Anchored>,
    tracked: &[Tracked],
) -> Examined {
    let candidates: Vec<&Candidate> = found.iter().map(|each| &each.candidate).collect();
    let mut chosen: Vec<usize> = (0..found.len()).filter(|&index| found[index].barred.is_none()).collect();
    let earlier = match chosen.is_empty() {
        true => Vec::new(),
        false => Earlier::all(tracked, plan.history.conversation.as_ref(), plan.instance()),
    };
    let mut matches = Matches::by_matcher(&candidates, &chosen, &earlier);
    if plan.subject.mode == Mode::Audit {
        matches.join_by_fingerprint(&candidates);
    }
    chosen.retain(|&index| matches.needs_verdict(index, tracked));
    let (merged, rulings) = tokio::join!(
        dedup::ask(plan, runner, &candidates, &chosen, &earlier),
        verify::ask(plan, code, runner, &candidates, &chosen),
    );
    matches.take_ruling(merged.unwrap_or_default());
    for (index, each) in found.iter_mut().enumerate() {
        each.candidate = verify::graded(plan, each.candidate.clone(), rulings.get(&index));
    }
    Examined { found, matches }
}
