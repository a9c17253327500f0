//! What a pull request is told about money before a review: what a run may spend, and that it was refused.

use std::hash::{BuildHasher, RandomState};

use anyhow::Result;
use futures::future::{Either, select};
use tokio::sync::Notify;
use tracing::warn;

use crate::domain::marker::{self, Kind};
use crate::domain::review::{Review, Status};
use crate::domain::text;
use crate::domain::thread::Conversation;
use crate::outside::forge::{self, Forge, Outgoing, Update};
use crate::report::body;
use crate::review::history::{Memory, state};
use crate::review::{Judged, Round, Run};

/// A little more is recorded than is needed, so that not every request costs a write.
const MARGIN: f64 = 1.25;
const PLACEHOLDER: &str = "A review was started. This note holds what it may spend, toward `max-cost-per-pr`.";
const SAID_ONCE: &str = "Later pushes that the same cap stops get no new comment.";

/// Judges a run that will post unasked. `request` identifies the command that asked for it, if one did.
pub async fn judge(forge: &dyn Forge, run: &Run, request: Option<&str>) -> Result<Judged> {
    let Some(conversation) = run.plan.history.conversation.as_ref().filter(|_| !run.plan.settings.dry_run) else {
        return Ok(run.judge(Round::default()).await??);
    };
    let books = Books { forge, run, conversation };
    let judged = books.judge_with_advances().await;
    match &judged {
        Ok(judged) if judged.status() == Status::OverBudget => books.tell_refusal(&judged.review(), request).await,
        // No review follows to replace the advance.
        Err(_) if run.runner.advance().recorded() > 0.0 => {
            if let Err(error) = books.record(run.runner.spent().cost.unwrap_or_default()).await {
                warn!("this run counts toward max-cost-per-pr with all that it might have spent: {error}");
            }
        }
        _ => {}
    }
    judged
}

struct Books<'a> {
    forge: &'a dyn Forge,
    run: &'a Run,
    conversation: &'a Conversation,
}

impl Books<'_> {
    async fn judge_with_advances(&self) -> Result<Judged> {
        let (advance, done) = (self.run.runner.advance(), Notify::new());
        advance.require(self.run.plan.settings.pull_cap().is_some());
        let judging = async {
            let judged = self.run.judge(Round::default()).await;
            done.notify_one();
            judged
        };
        // A write is never abandoned halfway, since it would be unknown whether it counts.
        let recording = async {
            while let Either::Right((needed, _)) = select(Box::pin(done.notified()), Box::pin(advance.wanted())).await {
                self.record_advance(needed).await;
            }
        };
        Ok(tokio::join!(judging, recording).0??)
    }

    async fn record_advance(&self, needed: f64) {
        let advance = self.run.runner.advance();
        let dollars = (needed * MARGIN).min(self.run.plan.cap().cost.unwrap_or(f64::MAX)).max(needed);
        match self.record(dollars).await {
            Ok(()) => advance.record(dollars),
            Err(forge::Error::Forbidden(_)) => {
                warn!("the token may not post, so this run will not count toward max-cost-per-pr");
                advance.require(false);
            }
            Err(error) => {
                advance.fail(format!("its cost could not be recorded toward max-cost-per-pr ({error}); run again"))
            }
        }
    }

    /// Makes this run count with so many US dollars in all. It needs a review to hold the state.
    async fn record(&self, dollars: f64) -> Result<(), forge::Error> {
        let (plan, instance) = (&self.run.plan, self.run.plan.instance());
        let (pull, discussion) = self.forge.prepare_to_post(&self.conversation.pull, instance).await?;
        let (latest, memory) = state::latest(&discussion, instance).unzip();
        let mut memory = memory.and_then(Result::ok).unwrap_or(Memory { reviews: 1, ..Memory::default() });
        memory.charge(dollars, self.run.runner.advance().recorded(), plan.history.spent());
        let (state, _) = state::pack(memory, instance);
        if let Some(latest) = latest {
            let body = format!("{}{state}", marker::without_state(&latest.body));
            return self.forge.update(&pull, &Update::EditReview(latest, body)).await;
        }
        let stamp = &marker::write(Kind::Attempt, instance, &format!("{:016x}", RandomState::new().hash_one(0)));
        let body = &|_: &[usize]| format!("{PLACEHOLDER}\n\n{stamp}\n{state}");
        self.forge.submit(&pull, Outgoing { stamp, drafts: &[], body }).await.map(drop)
    }

    /// In a comment, so that the latest review goes on speaking of the push that it read. A command always gets one.
    /// Pushes get one until the caps change or another run gets through.
    async fn tell_refusal(&self, review: &Review, request: Option<&str>) {
        let (plan, Conversation { pull, discussion, .. }) = (&self.run.plan, self.conversation);
        let reviewed = plan.history.memory.as_ref().map(|memory| (memory.reviews, memory.spent));
        let cap = plan.cap();
        let standing = format!("{} {:?} {reviewed:?}", cap.tokens, cap.cost);
        let key = format!("refusal-{}", text::digest([request.unwrap_or_default(), &standing]));
        if discussion.comments.iter().any(|post| marker::ours(post, Kind::Reply, plan.instance()) == Some(&key)) {
            return;
        }
        let marker = marker::write(Kind::Reply, plan.instance(), &key);
        let ending = if request.is_some() { marker } else { format!("{SAID_ONCE}\n\n{marker}") };
        let limit = self.forge.profile().max_body_chars - ending.len() - 2;
        let text = format!("{}\n\n{ending}", body::render(review, &body::Options { brief: true, limit }).trim_end());
        if let Err(error) = self.forge.update(pull, &Update::Say(text)).await {
            warn!("the pull request could not be told of the refusal: {error}");
        }
    }
}
