//! What a pull request is told about money before a review: what a run may spend, and that it was refused.

use std::hash::{BuildHasher, RandomState};

use anyhow::Result;
use futures::future::{Either, select};
use tokio::sync::Notify;
use tracing::warn;

use super::interruption::Reprieve;
use crate::domain::marker::{self, Kind};
use crate::domain::pull::PullRequest;
use crate::domain::review::{Review, Status};
use crate::domain::severity::Severity;
use crate::domain::text;
use crate::domain::thread::{Conversation, Discussion};
use crate::outside::forge::{self, Forge, Outgoing, Update};
use crate::report::body;
use crate::review::history::{Memory, state};
use crate::review::{Judged, Round, Run};
use crate::task::Cap;

/// A little more is recorded than is needed, so that not every request costs a write.
const MARGIN: f64 = 1.25;
/// In US dollars. Sums of the same amounts differ by less.
const ROUNDING: f64 = 1e-9;
const TAKEN: &str =
    "other runs took the rest of max-cost-per-pr meanwhile; raise it, or run again once they have ended";
const PLACEHOLDER: &str = "This note keeps count of spending toward `max-cost-per-pr`. It says nothing of the change.";
const SAID_ONCE: &str = "Later pushes that the same cap stops get no new comment.";

/// Judges a run that will post unasked. With `max-cost-per-pr`, no request is sent before its worst case is on record.
pub async fn judge(forge: &dyn Forge, run: &Run, focus: Option<&str>) -> Result<Judged> {
    let round = Round { focus, ..Round::on(forge) };
    let books = Books::of(forge, run).filter(|_| run.plan.settings.pull_cap().is_some());
    let Some(books) = books else { return Ok(run.judge(round).await??) };
    let judged = books.judge_with_advances(round).await;
    // After an error, no review follows to replace the advance.
    if judged.is_err() {
        books.settle().await;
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
        advance.require(true);
        let mut reprieve = Reprieve::take();
        let judging = async {
            let judged = tokio::select! {
                judged = self.run.judge(round) => Some(judged),
                () = reprieve.interrupted() => None,
            };
            done.notify_one();
            judged
        };
        // A write is never abandoned halfway, since it would be unknown whether it counts.
        let recording = async {
            while let Either::Right((needed, _)) = select(Box::pin(done.notified()), Box::pin(advance.wanted())).await {
                self.record_advance(needed).await;
            }
        };
        if let (Some(judged), ()) = tokio::join!(judging, recording) {
            return Ok(judged??);
        }
        self.settle().await;
        // Whoever caught the signal ends the run.
        drop(reprieve);
        std::future::pending().await
    }

    /// Replaces the advance with what the run spent, where no review will do so.
    async fn settle(&self) {
        let spent = self.run.runner.spent();
        let settling = async {
            let (pull, discussion, mut memory) = self.read_without_this_run().await?;
            match spent.assumed {
                true => memory.hold(spent.known_cost()),
                false => memory.spent += spent.known_cost(),
            }
            self.write(&pull, &discussion, memory).await
        };
        if self.run.runner.advance().recorded() > 0.0
            && let Err(error) = settling.await
        {
            warn!("this run counts toward max-cost-per-pr with all that it might have spent: {error}");
        }
    }

    async fn record_advance(&self, needed: f64) {
        let advance = self.run.runner.advance();
        match self.hold(needed).await {
            Ok(Some(dollars)) => advance.record(dollars),
            Ok(None) => advance.fail(TAKEN.into()),
            Err(forge::Error::Forbidden(_)) => {
                warn!("the token may not post, so this run will not count toward max-cost-per-pr");
                advance.require(false);
            }
            Err(error) => {
                advance.fail(format!("its cost could not be recorded toward max-cost-per-pr ({error}); run again"))
            }
        }
    }

    /// Gives the US dollars that now count for this run. None if other runs have left less than is needed.
    async fn hold(&self, needed: f64) -> Result<Option<f64>, forge::Error> {
        let (pull, discussion, mut memory) = self.read_without_this_run().await?;
        let left = Cap::of(&self.run.plan.settings, memory.spent).cost.unwrap_or(f64::MAX);
        if needed > left + ROUNDING {
            return Ok(None);
        }
        let dollars = (needed * MARGIN).min(left).max(needed);
        memory.hold(dollars);
        self.write(&pull, &discussion, memory).await.map(|()| Some(dollars))
    }

    /// The pull request as it is now, and its state with this run's advance taken out.
    async fn read_without_this_run(&self) -> Result<(PullRequest, Discussion, Memory), forge::Error> {
        let (plan, instance) = (&self.run.plan, self.run.plan.instance());
        let (pull, discussion) = self.forge.prepare_to_post(&self.conversation.pull, instance).await?;
        let memory = state::latest(&discussion, instance).and_then(|(_, memory)| memory.ok());
        let mut memory = memory.unwrap_or(Memory { reviews: 1, ..Memory::default() });
        memory.charge(0.0, self.run.runner.advance().recorded(), plan.history.spent());
        Ok((pull, discussion, memory))
    }

    /// It needs a review to hold the state.
    async fn write(&self, pull: &PullRequest, discussion: &Discussion, memory: Memory) -> Result<(), forge::Error> {
        let instance = self.run.plan.instance();
        let (state, _) = state::pack(memory, instance);
        if let Some((latest, _)) = state::latest(discussion, instance) {
            let body = format!("{}{state}", marker::without_state(&latest.body));
            return self.forge.update(pull, &Update::EditReview(latest, body)).await;
        }
        let stamp = &marker::write(Kind::Attempt, instance, &format!("{:016x}", RandomState::new().hash_one(0)));
        let body = &|_: &[usize]| format!("{PLACEHOLDER}\n\n{stamp}\n{state}");
        self.forge.submit(pull, Outgoing { stamp, drafts: &[], body }).await.map(drop)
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
        let refusal = body::render(review, &body::Options { brief: true, limit, bar: Severity::Nit });
        self.forge.update(pull, &Update::Say(format!("{}{ending}", refusal.trim_end()))).await
    }
}
