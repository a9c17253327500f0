//! Getting a request through faults and rate limits, whichever forge it goes to.

use std::fmt::Display;
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder, Retryable};
use tokio::time::sleep;

pub const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);
/// For a rate limit that names no time.
pub const UNSTATED_WAIT: Duration = Duration::from_secs(60);
/// How long and how often one request waits for a rate limit to pass.
pub const MAX_THROTTLE_WAIT: Duration = Duration::from_secs(300);
const MAX_THROTTLES: u32 = 5;
/// After a fault: one, two and four seconds.
const BACKOFF: ExponentialBuilder = ExponentialBuilder::new().with_min_delay(Duration::from_secs(1)).with_max_times(3);

/// An error of a forge's client.
pub trait Failure: Display {
    /// A server or network fault. A write may have taken effect all the same.
    fn is_fault(&self) -> bool;
    /// The forge understood the request and declined it.
    fn is_rejection(&self) -> bool;
}

#[derive(Debug)]
pub enum Refusal<E> {
    /// The request had no effect, and may be sent again after the wait.
    Throttled(Duration),
    Failed(E),
}

/// For reads, and for writes whose effect is the same however often they arrive.
pub async fn through_faults<T, E: Failure, Send>(send: impl Fn() -> Send) -> Result<T, E>
where
    Send: Future<Output = Result<T, E>>,
{
    send.retry(BACKOFF).when(E::is_fault).notify(|error: &E, _| tracing::debug!("retrying: {error}")).await
}

/// Sends again only after throttling, which refuses a request before it has any effect. None if the limit outlasts
/// the wait.
pub async fn through_throttling<T, E, Attempt>(forge: &str, attempt: impl Fn() -> Attempt) -> Option<Result<T, E>>
where
    Attempt: Future<Output = Result<T, Refusal<E>>>,
{
    let mut waited = Duration::ZERO;
    for throttles in 0..=MAX_THROTTLES {
        let wait = match attempt().await {
            Ok(answer) => return Some(Ok(answer)),
            Err(Refusal::Failed(error)) => return Some(Err(error)),
            Err(Refusal::Throttled(wait)) => wait.saturating_mul(throttles + 1),
        };
        waited = waited.saturating_add(wait);
        if waited > MAX_THROTTLE_WAIT || throttles == MAX_THROTTLES {
            break;
        }
        wait_out_throttling(forge, wait).await;
    }
    None
}

/// Makes a write that must not happen twice. A fault may come after it took effect, so `look` goes before any resend.
pub async fn write_once<T, E: Failure, Write, Look>(write: impl Fn() -> Write, look: impl Fn() -> Look) -> Result<T, E>
where
    Write: Future<Output = Result<T, E>>,
    Look: Future<Output = Result<Option<T>, E>>,
{
    let mut delays = BACKOFF.build();
    let mut resent = false;
    loop {
        let error = match write().await {
            Ok(written) => return Ok(written),
            Err(error) if error.is_fault() => error,
            // The first attempt may have arrived late and caused this refusal, or a refused one have left a part.
            Err(error) if resent || error.is_rejection() => return look().await?.ok_or(error),
            Err(error) => return Err(error),
        };
        let Some(delay) = delays.next() else { return look().await?.ok_or(error) };
        // The pause comes first, because the forge may still be working on the write.
        sleep(delay).await;
        if let Some(written) = look().await? {
            return Ok(written);
        }
        resent = true;
    }
}

pub async fn wait_out_throttling(forge: &str, wait: Duration) {
    tracing::warn!("{forge} is throttling requests; waiting {} s", wait.as_secs());
    sleep(wait).await;
}
