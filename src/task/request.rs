//! Gets a conversation its next reply: within the budget, at the host's pace, and in spite of passing faults.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use jiff::SignedDuration;
use tokio::time::Instant;
use tracing::info;

use super::budget::Budget;
use super::definition::Task;
use super::gate::Gate;
use super::health::RETRIES;
use super::models::Host;
use super::pace::Turn;
use super::record::{Bound, Failure, Record};
use crate::outside::llm::{self, Attempt, Reply, Throttle, Transcript};
use crate::outside::ui::Progress;

const BACKOFF: ExponentialBuilder =
    ExponentialBuilder::new().with_min_delay(Duration::from_millis(500)).with_max_times(RETRIES).with_jitter();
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
        let (mut delays, mut first_refusal, mut thinks_less) = (BACKOFF.build(), None, false);
        loop {
            let Attempt { usage, result } = self.attempt(conversation, gate.as_deref(), first_refusal, record).await?;
            let error = match result {
                Ok(reply) => return Ok(Some(reply)),
                Err(error) => error,
            };
            let (failure, is_billed) = (Failure::Other(error.to_string()), usage.tokens() > 0);
            match &error {
                // The pace holds the next attempt back. Waiting is free, unless the attempt was billed or another model
                // could answer in place of one that is in trouble.
                llm::Error::Throttled(throttle) => {
                    first_refusal.get_or_insert_with(Instant::now);
                    if is_billed || (self.has_fallback && throttle.is_overload() && throttle.wait.is_none()) {
                        self.use_a_retry(delays.next(), &failure, is_billed)?;
                    }
                    self.log("waiting for its turn", &failure);
                }
                llm::Error::Transient { retry_after, .. } => {
                    let wait = retry_after.unwrap_or(self.use_a_retry(delays.next(), &failure, is_billed)?);
                    self.log(&format!("trying again in {wait:.1?}"), &failure);
                    tokio::time::sleep(wait).await;
                }
                llm::Error::OnlyReasoned if thinks_less => return Err(self.give_up_on_reasoning(&error)),
                llm::Error::OnlyReasoned => {
                    (thinks_less, record.lowered_effort) = (true, true);
                    self.host.client.think_less();
                    self.log("asking again at a lower effort", &failure);
                }
                llm::Error::Truncated => return Ok(None),
                llm::Error::TooLong => return Err(Failure::TooLong(Bound::Host)),
                llm::Error::AboveAccountLimit(limit) => return Err(Failure::TooLong(Bound::Account(*limit))),
                _ => return Err(failure),
            }
        }
    }

    /// What gives the answer more room within the output limit.
    pub fn remedy_for_cut(&self) -> String {
        match self.host.client.account_limit() {
            Some(limit) => format!(
                "the account's limit of {limit} tokens a minute keeps the output short, so raise it or set a lower `effort`"
            ),
            None => "set a lower `effort`, or choose another model".into(),
        }
    }

    /// Gives the delay before the next try, or the failure if there is to be none.
    fn use_a_retry(&self, delay: Option<Duration>, failure: &Failure, is_billed: bool) -> Result<Duration, Failure> {
        let health = &self.host.health;
        if is_billed {
            health.lost(failure.clone(), delay.is_none());
        }
        delay.filter(|_| !(is_billed && health.is_down())).ok_or_else(|| failure.clone())
    }

    /// If the model has answered no task at all, the others would only pay for the same.
    fn give_up_on_reasoning(&self, error: &llm::Error) -> Failure {
        let failure = Failure::Other(format!("{error}, also when asked to think less; {}", self.remedy_for_cut()));
        if !self.host.health.has_answered() {
            self.host.halted.get_or_init(|| failure.clone());
        }
        failure
    }

    /// A cause that tasks share is given once.
    fn log(&self, action: &str, cause: &Failure) {
        match self.host.health.is_news(cause) {
            true => info!("{}: {action}: {cause}", self.task.id),
            false => info!("{}: {action}", self.task.id),
        }
    }

    /// The output limit that fits the window beside the conversation. Some hosts do not refuse what outgrows the
    /// window. They drop its beginning, which is the change.
    fn output_that_fits(&self, conversation: &Transcript<'_>) -> Result<u64, Failure> {
        let window = self.host.client.model().window;
        let fitting = conversation.room_for_output(window).min(self.max_output());
        if fitting > self.max_output() / 2 { Ok(fitting) } else { Err(Failure::TooLong(Bound::Window(window))) }
    }

    async fn attempt(
        &self,
        conversation: &mut Transcript<'_>,
        gate: Option<&Gate>,
        first_refusal: Option<Instant>,
        record: &mut Record,
    ) -> Result<Attempt, Failure> {
        let max_output = self.output_that_fits(conversation)?;
        let Self { host, budget, .. } = self;
        let pass = match gate {
            Some(gate) => Some(gate.enter().await),
            None => None,
        };
        self.may_go_on()?;
        let reserved = budget.reserve(host.client.model(), conversation.bytes(), max_output).await;
        let mut reservation = reserved.map_err(|limit| budget.shortage(limit))?;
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
        if attempt.usage.cost.is_none() {
            record.unpriced = Some(host.name().into());
        }
        if let Err(error @ (llm::Error::Throttled(_) | llm::Error::Transient { .. })) = &attempt.result
            && attempt.usage.tokens() > 0
        {
            budget.note_loss(attempt.usage, error.to_string());
        }
        let halt = |lasting: Failure| Err(host.halted.get_or_init(|| lasting).clone());
        match (&attempt.result, lowered_by) {
            (Ok(_), _) => {
                turn.answered();
                host.health.answered();
            }
            (Err(llm::Error::Throttled(throttle)), _) => {
                let may_pass = turn.refused(throttle.clone());
                if !may_pass {
                    let said = throttle.message.trim_end_matches('.');
                    let remedy = if throttle.is_overload() {
                        "run again later, or set fallback-model"
                    } else {
                        "check the account's limits"
                    };
                    return Err(Failure::Other(format!("{said}; it took no request for a minute, so {remedy}")));
                }
            }
            (Err(llm::Error::Truncated | llm::Error::OnlyReasoned), Some(limit)) => return Err(budget.shortage(limit)),
            (Err(error @ llm::Error::Quota(_)), _) => return halt(Failure::Other(error.to_string())),
            (Err(error @ llm::Error::Misconfigured(_)), _) => return halt(Failure::Misconfigured(error.to_string())),
            _ => {}
        }
        Ok(attempt)
    }

    /// Requests that fail, or that the deadline ends, hand their room to those that wait, which must not start now.
    fn may_go_on(&self) -> Result<(), Failure> {
        let avoided = self.host.health.reason_to_avoid().filter(|_| self.has_fallback);
        match self.host.halted.get().cloned().or(avoided) {
            Some(failure) => Err(failure),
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
        self.host.pace.enter(give_up_at).await.map_err(held_too_long)
    }
}

/// The host's words may lack the wait, which a header can name.
fn held_too_long(Throttle { wait, message, .. }: Throttle) -> Failure {
    let Some(wait) = wait else { return Failure::HeldTooLong(message) };
    let wait = SignedDuration::from_secs(wait.as_secs_f64().ceil() as i64);
    Failure::HeldTooLong(format!("{}; the wait is {wait:#}", message.trim_end_matches('.')))
}
