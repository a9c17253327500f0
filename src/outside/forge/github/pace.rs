//! Spaces out the requests that create content, of which GitHub allows 80 a minute.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

/// This many may go at once. With one a second after them, no minute holds more than 80.
const BURST: u32 = 20;
const SPACING: Duration = Duration::from_secs(1);

/// Holds the time at which all requests so far would have gone, had each been spaced.
#[derive(Clone)]
pub struct Pace(Arc<Mutex<Instant>>);

impl Pace {
    pub fn new() -> Self {
        Self(Arc::new(Mutex::new(Instant::now())))
    }

    /// Counts a request that is ready at `now`, and says how long it must wait.
    pub fn take_turn(&self, now: Instant) -> Duration {
        let mut caught_up = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *caught_up = now.max(*caught_up) + SPACING;
        caught_up.duration_since(now).saturating_sub(SPACING * BURST)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_review_never_waits_and_a_large_one_keeps_to_the_limit() {
        let (pace, start) = (Pace::new(), Instant::now());
        let waits: Vec<u64> = (0..100).map(|_| pace.take_turn(start).as_secs()).collect();
        assert_eq!(waits[18..22], [0, 0, 1, 2]);
        assert_eq!(waits.iter().filter(|&&wait| wait <= 60).count(), 80);
        assert_eq!(pace.take_turn(start + Duration::from_secs(100)), Duration::ZERO);
    }
}
