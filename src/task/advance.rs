//! Lets a run put on record what it may spend before it spends it, so that a killed run still counts.

use tokio::sync::watch;

/// Until someone undertakes to record, requests wait for nothing.
#[derive(Default)]
pub struct Advance(watch::Sender<State>);

/// In US dollars, over the whole run.
#[derive(Default)]
struct State {
    is_required: bool,
    needed: f64,
    recorded: f64,
    /// Why nothing more can be recorded.
    failure: Option<String>,
}

impl Advance {
    /// While this is on, a request waits until its worst case is recorded.
    pub fn require(&self, is_required: bool) {
        self.0.send_modify(|state| state.is_required = is_required);
    }

    /// Waits until requests need more than is recorded, and gives the whole amount.
    pub async fn wanted(&self) -> f64 {
        let is_short = |state: &State| state.is_required && state.needed > state.recorded && state.failure.is_none();
        self.once(is_short, |state| state.needed).await
    }

    pub fn record(&self, dollars: f64) {
        self.0.send_modify(|state| state.recorded = dollars);
    }

    /// Requests that need more than is recorded fail with this message.
    pub fn fail(&self, message: String) {
        self.0.send_modify(|state| state.failure = Some(message));
    }

    pub fn recorded(&self) -> f64 {
        self.0.borrow().recorded
    }

    pub(super) async fn cover(&self, dollars: f64) -> Result<(), String> {
        self.0.send_modify(|state| state.needed = state.needed.max(dollars));
        let is_covered = |state: &State| !state.is_required || state.recorded >= dollars;
        let outcome = |state: &State| state.failure.clone().filter(|_| !is_covered(state)).map_or(Ok(()), Err);
        self.once(|state| is_covered(state) || state.failure.is_some(), outcome).await
    }

    async fn once<T>(&self, holds: impl FnMut(&State) -> bool, read: impl FnOnce(&State) -> T) -> T {
        read(&self.0.subscribe().wait_for(holds).await.expect("the sender is borrowed"))
    }
}
