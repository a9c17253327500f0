//! Lets a job put its records in order when a signal ends the run.

use std::sync::LazyLock;

use tokio::sync::watch;

/// A signal is the whole process's.
static INTERRUPTED: LazyLock<watch::Sender<bool>> = LazyLock::new(watch::Sender::default);

/// While this is held, an interrupted run waits a few seconds for it to be dropped.
pub struct Reprieve(watch::Receiver<bool>);

impl Reprieve {
    pub fn take() -> Self {
        Self(INTERRUPTED.subscribe())
    }

    pub async fn interrupted(&mut self) {
        let _ = self.0.wait_for(|interrupted| *interrupted).await;
    }
}

/// Tells those who hold a reprieve that the run is ending, and waits for them.
pub async fn announce() {
    INTERRUPTED.send_replace(true);
    INTERRUPTED.closed().await;
}
