//! Lets one request write a shared prefix to the host's cache before the others read it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

#[derive(Default)]
pub struct Gate {
    warm: AtomicBool,
    lead: tokio::sync::Mutex<()>,
}

/// Held while a request is under way. If the leader's is dropped unopened, the next request leads.
pub struct Pass<'a> {
    gate: &'a Gate,
    lead: Mutex<Option<tokio::sync::MutexGuard<'a, ()>>>,
}

impl Gate {
    pub async fn enter(&self) -> Pass<'_> {
        let lead = Some(self.lead.lock().await).filter(|_| !self.warm.load(Ordering::Acquire));
        Pass { gate: self, lead: Mutex::new(lead) }
    }
}

impl Pass<'_> {
    /// The response has begun, so the prefix is cached.
    pub fn open(&self) {
        self.gate.warm.store(true, Ordering::Release);
        self.lead.lock().unwrap_or_else(PoisonError::into_inner).take();
    }
}
