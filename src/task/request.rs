//! Gets a conversation its next reply: within the budget, at the host's pace, and in spite of passing faults.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use tokio::time::Instant;
use tracing::info;

use super::budget::Budget;
use super::definition::Task;
use super::gate::Gate;
use super::models::Host;
use super::pace::Turn;
use super::record::{Failure, Record};
use crate::outside::llm::{self, Reply, Transcript};
use crate::outside::ui::Progress;

const BACKOFF: ExponentialBuilder =
    ExponentialBuilder::new().with_min_delay(Duration::from_millis(500)).with_max_times(4).with_jitter();
/// How long a reply waits for a host that asks it to, if a fallback model could give it instead.
const PATIENCE_WITH_FALLBACK: Duration = Duration::from_mins(2);

/// What all the requests of one task to one model share.
#[derive(Clone, Copy)]
pub struct Requests<'a> {
    pub task: &'a Task,
    pub host: &'a Host,
    pub budget: &'a Budget,
    pub progress: &'a Progress,
    pub deadline: Instant,
    /// Whether another model takes the task if this one fails it.
    pub has_fallback: bool,
}

impl Requests<'_> {
    /// The output limit, unless the budget or the host lowers it.
    pub fn max_output(&self) -> u64 {
        self.task.step.max_output().min(self.host.client.model().max_output)
    }

    /// None is a reply that was cut off.
    pub async fn reply(
        &self,
        conversation: &mut Transcript<'_>,
        record: &mut Record,
    ) -> Result<Option<Reply>, Failure> {
        let gate = self.host.gate(&self.task.shared);
        let (mut delays, mut first_refusal) = (BACKOFF.build(), None);
        loop {
            let error = match self.attempt(conversation, gate.as_deref(), first_refusal, record).await? {
                Ok(reply) => return Ok(Some(reply)),
                Err(error) => error,
            };
            match &error {
                // The pace holds the next attempt back, and no retry is used up.
                llm::Error::Throttled(_) => {
                    first_refusal.get_or_insert_with(Instant::now);
                    info!("{}: waiting for its turn: {error}", self.task.id);
                }
                llm::Error::Transient { retry_after, .. } => {
                    let delay = delays.next().ok_or_else(|| Failure::Other(error.to_string()))?;
                    let wait = retry_after.unwrap_or(delay);
                    info!("{}: trying again in {wait:.1?}: {error}", self.task.id);
                    tokio::time::sleep(wait).await;
                }
                llm::Error::Truncated => return Ok(None),
                llm::Error::TooLong => return Err(Failure::TooLong),
                _ => return Err(Failure::Other(error.to_string())),
            }
        }
    }

    async fn attempt(
        &self,
        conversation: &mut Transcript<'_>,
        gate: Option<&Gate>,
        first_refusal: Option<Instant>,
        record: &mut Record,
    ) -> Result<Result<Reply, llm::Error>, Failure> {
        let Self { host, budget, .. } = self;
        let pass = match gate {
            Some(gate) => Some(gate.enter().await),
            None => None,
        };
        let reserved = budget.reserve(host.client.model(), conversation.bytes(), self.max_output()).await;
        let mut reservation = reserved.map_err(Failure::OutOfBudget)?;
        self.may_go_on()?;
        budget.secure().await.map_err(Failure::Other)?;
        // The turn is taken last, so that nothing comes between a wait's end and the request.
        let turn = self.turn(first_refusal).await?;
        self.may_go_on()?;

        reservation.begin();
        let on_first_token = || {
            turn.accepted();
            pass.iter().for_each(|pass| pass.open());
        };
        let attempt = host.client.send(conversation, reservation.max_output(), &on_first_token).await;
        let lowered_by = reservation.lowered_by;
        reservation.settle(attempt.usage);
        record.usage += attempt.usage;
        let halt = |lasting: Failure| Err(host.halted.get_or_init(|| lasting).clone());
        match (&attempt.result, lowered_by) {
            (Ok(_), _) => turn.answered(),
            (Err(llm::Error::Throttled(throttle)), _) => {
                let may_pass = turn.refused(throttle.clone());
                if !may_pass {
                    let said = throttle.message.trim_end_matches('.');
                    return Err(Failure::Other(format!(
                        "{said}; it took no request for a minute, so check the account's limits"
                    )));
                }
            }
            (Err(llm::Error::Truncated), Some(limit)) => return Err(Failure::OutOfBudget(limit)),
            (Err(error @ llm::Error::Quota(_)), _) => return halt(Failure::Other(error.to_string())),
            (Err(error @ llm::Error::Misconfigured(_)), _) => return halt(Failure::Misconfigured(error.to_string())),
            _ => {}
        }
        Ok(attempt.result)
    }

    /// Requests that fail, or that the deadline ends, hand their room to those that wait, which must not start now.
    fn may_go_on(&self) -> Result<(), Failure> {
        match self.host.halted.get() {
            Some(failure) => Err(failure.clone()),
            None if Instant::now() >= self.deadline => Err(Failure::PastDeadline),
            None => Ok(()),
        }
    }

    async fn turn(&self, first_refusal: Option<Instant>) -> Result<Turn<'_>, Failure> {
        let mut give_up_at = self.deadline;
        if self.has_fallback {
            give_up_at = give_up_at.min(first_refusal.unwrap_or_else(Instant::now) + PATIENCE_WITH_FALLBACK);
        }
        let pause = self.host.pace.pause().filter(|(_, left)| Instant::now() + *left <= give_up_at);
        let _shown = pause.map(|(cause, left)| self.progress.wait(self.task.worker(), cause, left));
        self.host.pace.enter(give_up_at).await.map_err(|throttle| Failure::HeldTooLong(throttle.message))
    }
}
