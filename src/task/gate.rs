//! Lets one request write a shared prefix to the host's cache before the others read it.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use tokio::time::Instant;

/// Hosts keep a prefix for five minutes after its last use. The first reader may think for longer than that.
const STAYS_CACHED: Duration = Duration::from_secs(270);

#[derive(Default)]
pub struct Gate {
    last_used: Mutex<Option<Instant>>,
    lead: tokio::sync::Mutex<()>,
}

/// Held while a request is under way. If the leader's is dropped unopened, the next request leads.
pub struct Pass<'a> {
    gate: &'a Gate,
    lead: Mutex<Option<tokio::sync::MutexGuard<'a, ()>>>,
}

impl Gate {
    pub async fn enter(&self) -> Pass<'_> {
        let lead = Some(self.lead.lock().await).filter(|_| !self.is_warm());
        Pass { gate: self, lead: Mutex::new(lead) }
    }

    fn is_warm(&self) -> bool {
        self.last_used.lock().unwrap_or_else(PoisonError::into_inner).is_some_and(|used| used.elapsed() < STAYS_CACHED)
    }
}

impl Pass<'_> {
    /// The response has begun, so the prefix is cached.
    pub fn open(&self) {
        *self.gate.last_used.lock().unwrap_or_else(PoisonError::into_inner) = Some(Instant::now());
        self.lead.lock().unwrap_or_else(PoisonError::into_inner).take();
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[tokio::test]
    async fn one_request_leads_again_once_the_cache_has_expired() {
        let gate = Gate::default();
        gate.enter().await.open();
        let (first, second) = (gate.enter().await, gate.enter().now_or_never());
        assert!(second.is_some());
        drop((first, second));

        *gate.last_used.lock().unwrap() = Instant::now().checked_sub(STAYS_CACHED);
        let _leader = gate.enter().await;
        assert!(gate.enter().now_or_never().is_none());
    }
}
