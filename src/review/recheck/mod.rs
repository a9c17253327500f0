//! What became of earlier findings: fixed, dismissed, questioned, or still open.

pub mod check;

mod follow_up;
mod replies;

use std::collections::{HashMap, HashSet};

use futures::future::join_all;

use self::check::{Item, Standing};
pub use self::follow_up::{FollowUp, Reply};
use self::replies::Decision;
use super::history::Tracked;
use super::history::threads::{is_dismissed, thread_of};
use super::plan::{Plan, Reach};
use crate::code::source::Code;
use crate::domain::candidate::Verdict;
use crate::domain::finding::Finding;
use crate::domain::thread::Conversation;
use crate::task::Runner;

pub async fn follow_up(plan: &Plan, code: &Code, runner: &Runner) -> FollowUp {
    let Some(conversation) = &plan.history.conversation else { return FollowUp::default() };
    let memory = plan.history.memory.clone().unwrap_or_default();
    let dismissed_before = dismissed(&memory.findings);
    let mut follow_up = FollowUp { tracked: memory.findings, heard: memory.heard, ..FollowUp::default() };
    for tracked in &mut follow_up.tracked {
        tracked.follow(code);
        let thread = thread_of(conversation, plan.instance(), &tracked.finding.fingerprint);
        tracked.finding.url = thread.map(|thread| thread.opening.url.clone()).or(tracked.finding.url.take());
        tracked.dismissed |= thread.is_some_and(|thread| is_dismissed(thread, conversation, plan.instance()));
    }
    // Advice is not rechecked: it goes when its line does.
    follow_up
        .tracked
        .retain(|Tracked { finding, .. }| finding.open || finding.line.is_some() || finding.quote.is_empty());
    replies::dismiss_by_place(conversation, &mut follow_up);
    let (fixed, decisions) = tokio::join!(find_fixed(plan, code, runner, conversation, &follow_up.tracked), async {
        let unanswered = replies::unanswered(plan, conversation, &follow_up.heard).enumerate();
        join_all(unanswered.map(|(position, question)| replies::decide(plan, code, runner, question, position))).await
    });
    follow_up.fixed = fixed;
    for decision in decisions.into_iter().flatten() {
        match decision {
            Decision::Heard(id) => follow_up.heard.push(id),
            Decision::Reply(reply) => {
                let closed =
                    follow_up.tracked.iter_mut().filter(|tracked| tracked.finding.fingerprint == reply.fingerprint);
                closed.for_each(|tracked| tracked.dismissed |= reply.closes);
                follow_up.replies.push(reply);
            }
        }
    }
    follow_up.newly_dismissed = &dismissed(&follow_up.tracked) - &dismissed_before;
    follow_up
}

fn dismissed(tracked: &[Tracked]) -> HashSet<String> {
    tracked.iter().filter(|tracked| tracked.dismissed).map(|tracked| tracked.finding.fingerprint.clone()).collect()
}

/// A model's silence closes nothing: only a finding whose code changed is asked about, and only `fixed` closes it.
async fn find_fixed(
    plan: &Plan,
    code: &Code,
    runner: &Runner,
    conversation: &Conversation,
    tracked: &[Tracked],
) -> HashMap<String, String> {
    let changed =
        tracked.iter().filter(|tracked| tracked.finding.open && !tracked.dismissed && tracked.code_changed(code));
    let (built_in, from_model): (Vec<&Finding>, Vec<&Finding>) =
        changed.map(|tracked| &tracked.finding).partition(|finding| finding.verdict == Verdict::BuiltIn);
    // The checks have run on the whole change, and this is undone for any that they found again.
    let mut fixed: HashMap<_, _> =
        built_in.iter().map(|finding| (finding.fingerprint.clone(), "the check no longer finds it".into())).collect();
    if plan.reach != Reach::ChecksOnly {
        let item = |finding: &&Finding| {
            let thread = thread_of(conversation, plan.instance(), &finding.fingerprint);
            let then = thread.map_or(finding.quote.as_str(), |thread| &thread.hunk);
            Item::new(&finding.candidate().describe(), then, Some(&finding.file), finding.side, finding.line)
        };
        let items: Vec<Item> = from_model.iter().map(item).collect();
        let assessments = check::assess(code, runner, &items, &plan.language()).await;
        let judged = from_model.iter().zip(assessments).filter(|(_, assessment)| assessment.state == Standing::Fixed);
        fixed.extend(judged.map(|(finding, assessment)| (finding.fingerprint.clone(), assessment.reason)));
    }
    fixed
}
