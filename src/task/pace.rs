//! One pace for all requests to a model: a wait that its host asks for holds them all, and fewer then run at once.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::{Instant, timeout_at};

use crate::outside::llm::Throttle;

/// Where the host names no wait, pauses double from the first to the longest. Together they outlast a minute's limit.
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(32);
const PAUSES: u32 = 6;
/// A host that keeps naming no time at all to wait gets this part of our own pause.
const LEAST_SHARE: u32 = 16;
/// Without a refusal, one more request may run after each such time, so that a slow answer never holds up the rest.
const RECOVERY: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Pace {
    state: Mutex<State>,
    changed: Notify,
}

#[derive(Default)]
struct State {
    under_way: usize,
    /// None until the host first refuses.
    slowed: Option<Slowed>,
    /// How often the pace was slowed. Requests that left together are refused together, which counts once.
    round: u64,
    /// The rounds since the host last took a request on.
    strikes: u32,
}

struct Slowed {
    until: Instant,
    /// How many requests may run at once after that.
    limit: usize,
    throttle: Throttle,
}

/// Leave to have one request under way.
pub struct Turn<'a> {
    pace: &'a Pace,
    round: u64,
}

impl Pace {
    /// Fails at once, with the host's refusal, if the wait would end after `give_up_at`.
    pub async fn enter(&self, give_up_at: Instant) -> Result<Turn<'_>, Throttle> {
        loop {
            let changed = self.changed.notified();
            let look_again_at = {
                let (mut state, now) = (self.state(), Instant::now());
                if let Some(slowed) = state.slowed.as_ref().filter(|slowed| slowed.until > give_up_at.max(now)) {
                    return Err(slowed.throttle.clone());
                }
                match state.next_chance(now) {
                    Some(later) => later,
                    None => {
                        state.under_way += 1;
                        return Ok(Turn { pace: self, round: state.round });
                    }
                }
            };
            let _ = timeout_at(look_again_at, changed).await;
        }
    }

    /// Why requests are held, and for how much longer.
    pub fn pause(&self) -> Option<(&'static str, Duration)> {
        let state = self.state();
        let slowed = state.slowed.as_ref()?;
        Some((slowed.throttle.cause, slowed.until.checked_duration_since(Instant::now())?))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    /// None if a request may go now.
    fn next_chance(&self, now: Instant) -> Option<Instant> {
        let slowed = self.slowed.as_ref()?;
        if now < slowed.until {
            return Some(slowed.until);
        }
        let recovered = (now - slowed.until).div_duration_f64(RECOVERY) as u32;
        (self.under_way >= slowed.limit + recovered as usize).then(|| slowed.until + RECOVERY * (recovered + 1))
    }

    /// False if trying again is hopeless.
    fn slow_down(&mut self, round: u64, throttle: Throttle, now: Instant) -> bool {
        let is_news = round == self.round;
        if is_news {
            (self.round, self.strikes) = (self.round + 1, self.strikes.saturating_add(1));
        }
        // While other requests are under way, they may be what the host is waiting for.
        if throttle.wait.is_none() && self.strikes > PAUSES && self.under_way == 1 {
            return false;
        }
        let pause = FIRST_PAUSE.saturating_mul(2u32.saturating_pow(self.strikes.saturating_sub(1))).min(LONGEST_PAUSE);
        let until = now + throttle.wait.map_or(pause, |wait| wait.max(pause / LEAST_SHARE));
        let halved = (self.under_way / 2).max(1);
        self.slowed = Some(match self.slowed.take() {
            None => Slowed { until, limit: halved, throttle },
            Some(earlier) => {
                let limit = if is_news { halved } else { earlier.limit };
                if earlier.until > until { Slowed { limit, ..earlier } } else { Slowed { until, limit, throttle } }
            }
        });
        true
    }

    fn speed_up(&mut self) {
        if let Some(slowed) = &mut self.slowed {
            slowed.limit += 1;
        }
    }
}

impl Turn<'_> {
    /// The host has begun to answer.
    pub fn accepted(&self) {
        self.pace.state().strikes = 0;
    }

    /// The host has answered in full, so one more request may run at once.
    pub fn answered(self) {
        self.pace.state().speed_up();
    }

    /// False if the host has refused everything for so long, without saying until when, that the task should fail.
    pub fn refused(self, throttle: Throttle) -> bool {
        self.pace.state().slow_down(self.round, throttle, Instant::now())
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.pace.state().under_way -= 1;
        self.pace.changed.notify_waiters();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn throttle(seconds: Option<u64>) -> Throttle {
        Throttle { cause: "is busy", wait: seconds.map(Duration::from_secs), message: String::new() }
    }

    /// How many requests could be under way at that time.
    fn room(state: &mut State, at: Instant) -> usize {
        (0..100)
            .find(|&count| {
                state.under_way = count;
                state.next_chance(at).is_some()
            })
            .unwrap()
    }

    #[test]
    fn a_refusal_holds_all_and_halves_them_once_and_then_they_recover() {
        let (mut state, now) = (State { under_way: 8, ..State::default() }, Instant::now());
        let after = |seconds| now + Duration::from_secs(seconds);
        for wait in [5, 20, 3] {
            assert!(state.slow_down(0, throttle(Some(wait)), now));
            state.under_way -= 1;
        }
        assert_eq!([19, 20, 30].map(|seconds| room(&mut state, after(seconds))), [0, 4, 5]);
        state.speed_up();
        assert_eq!(room(&mut state, after(20)), 5);
    }

    #[test]
    fn only_a_host_that_names_no_wait_is_given_up_and_not_within_a_minute() {
        let (mut state, began) = (State { under_way: 1, ..State::default() }, Instant::now());
        let mut now = began;
        while state.slow_down(state.round, throttle(None), now) {
            now = state.next_chance(now).unwrap();
        }
        assert_eq!((now - began).as_secs(), 63);
        assert!((0..100).all(|_| state.slow_down(state.round, throttle(Some(0)), now)));
        assert_eq!(state.next_chance(now), Some(now + Duration::from_secs(2)));
        state.under_way = 2;
        assert!(state.slow_down(state.round, throttle(None), now));
    }
}
