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

/// Judges a run that will post unasked. With `max-cost-per-pr`, no request is sent before its worst case is on record.
pub async fn judge(forge: &dyn Forge, run: &Run, focus: Option<&str>) -> Result<Judged> {
    let round = Round { focus, ..Round::on(forge) };
    let Some(books) = Books::of(forge, run) else { return Ok(run.judge(round).await??) };
    let judged = books.judge_with_advances(round).await;
    // After an error, no review follows to replace the advance.
    if judged.is_err()
        && run.runner.advance().recorded() > 0.0
        && let Err(error) = books.record(run.runner.spent().cost.unwrap_or_default()).await
    {
        warn!("this run counts toward max-cost-per-pr with all that it might have spent: {error}");
    }
    judged
}

/// Says so on the pull request if the run was refused. A failure is only logged, since the refusal stands.
pub async fn tell_if_refused(forge: &dyn Forge, run: &Run, judged: &Judged) {
    if let Some(books) = Books::of(forge, run).filter(|_| judged.status() == Status::OverBudget)
        && let Err(error) = books.tell_refusal(&judged.review()).await
    {
        warn!("the pull request could not be told of the refusal: {error}");
    }
}

struct Books<'a> {
    forge: &'a dyn Forge,
    run: &'a Run,
    conversation: &'a Conversation,
}

impl<'a> Books<'a> {
    /// None if nothing may be written.
    fn of(forge: &'a dyn Forge, run: &'a Run) -> Option<Self> {
        let conversation = run.plan.history.conversation.as_ref().filter(|_| !run.plan.settings.dry_run)?;
        Some(Self { forge, run, conversation })
    }

    async fn judge_with_advances(&self, round: Round<'_>) -> Result<Judged> {
        let (advance, done) = (self.run.runner.advance(), Notify::new());
        advance.require(self.run.plan.settings.pull_cap().is_some());
        let judging = async {
            let judged = self.run.judge(round).await;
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

    /// In a comment, so that the latest review goes on speaking of the push that it read. One comment serves until the
    /// caps change or another run gets through.
    async fn tell_refusal(&self, review: &Review) -> Result<(), forge::Error> {
        let (plan, Conversation { pull, discussion, .. }) = (&self.run.plan, self.conversation);
        let earlier_runs = plan.history.memory.as_ref().map(|memory| (memory.reviews, memory.spent));
        let cap = plan.cap();
        let key = format!("refusal-{}", text::digest([format!("{} {:?} {earlier_runs:?}", cap.tokens, cap.cost)]));
        if discussion.comments.iter().any(|post| marker::ours(post, Kind::Reply, plan.instance()) == Some(&key)) {
            return Ok(());
        }
        let ending = format!("\n\n{SAID_ONCE}\n\n{}", marker::write(Kind::Reply, plan.instance(), &key));
        let limit = self.forge.profile().max_body_chars - ending.len();
        let refusal = body::render(review, &body::Options { brief: true, limit });
        self.forge.update(pull, &Update::Say(format!("{}{ending}", refusal.trim_end()))).await
    }
}
