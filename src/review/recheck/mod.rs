//! What became of earlier findings: fixed, dismissed, questioned, or still open.

mod ask;
pub mod check;

mod closing;
mod follow_up;
pub mod hearsay;
pub mod named;
mod replies;

use std::collections::HashSet;

use futures::future::join_all;

use self::replies::Decision;
use super::history::Tracked;
use super::history::threads::{is_dismissed, thread_of};
use super::plan::Plan;
use crate::code::source::Code;
use crate::domain::candidate::Verdict;
use crate::task::Runner;

pub use self::follow_up::{FollowUp, Reply};

pub async fn follow_up(plan: &Plan, code: &Code, runner: &Runner) -> FollowUp {
    let Some(conversation) = &plan.history.conversation else { return FollowUp::default() };
    let memory = plan.history.memory.clone().unwrap_or_default();
    let dismissed_before = dismissed(&memory.findings);
    let mut follow_up = FollowUp { tracked: memory.findings, heard: memory.heard, ..FollowUp::default() };
    for tracked in &mut follow_up.tracked {
        tracked.follow(code);
        if let Some(rule) = plan
            .rules
            .get(&tracked.finding.id)
            .filter(|rule| rule.fixed_severity && tracked.finding.verdict != Verdict::BuiltIn)
        {
            tracked.finding.severity = rule.note.severity;
        }
        let thread = thread_of(conversation, plan.instance(), &tracked.finding.fingerprint);
        tracked.finding.url = thread.map(|thread| thread.opening.url.clone()).or(tracked.finding.url.take());
        tracked.dismissed |= thread.is_some_and(|thread| is_dismissed(thread, conversation, plan.instance()));
    }
    // Advice is not rechecked: it goes when its line does.
    follow_up
        .tracked
        .retain(|Tracked { finding, .. }| finding.open || finding.line.is_some() || finding.quote.is_empty());
    let obeyed = replies::dismiss_by_place(conversation, &mut follow_up);
    let (closed, decisions) =
        tokio::join!(closing::find(plan, code, runner, conversation, &mut follow_up.tracked), async {
            let unanswered = replies::unanswered(plan, conversation, &follow_up.heard).enumerate();
            join_all(unanswered.map(|(position, question)| replies::decide(plan, code, runner, question, position)))
                .await
        });
    follow_up.closed = closed;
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
    for (question, answer) in ask::answer_all(plan, code, runner, conversation, &follow_up).await {
        match answer {
            Some(answer) => follow_up.answers.push((question, answer)),
            None => follow_up.heard.push(question.id),
        }
    }
    // Only now, or a question in the same comment would count as heard.
    follow_up.heard.extend(obeyed);
    follow_up.newly_dismissed = &dismissed(&follow_up.tracked) - &dismissed_before;
    follow_up
}

fn dismissed(tracked: &[Tracked]) -> HashSet<String> {
    tracked.iter().filter(|tracked| tracked.dismissed).map(|tracked| tracked.finding.fingerprint.clone()).collect()
}
