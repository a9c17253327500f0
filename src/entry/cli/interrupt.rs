//! Ends a run promptly on a signal. As a container's first process, we would otherwise ignore it.

use std::time::Duration;

use anyhow::Result;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::oneshot;

use crate::entry::exit::Exit;
use crate::jobs::interruption;
use crate::outside::ui::log;

/// The runner allows 7.5 s between its signals, which must cover both of these.
const GRACE: Duration = Duration::from_secs(2);
const REPRIEVE: Duration = Duration::from_secs(5);

/// Dropping `work` removes its temporary files. Nothing more is needed, since a re-run is safe after any stop.
pub async fn or_else_finish(work: impl Future<Output = Result<Exit>>) -> Result<Exit> {
    let signalled = next_signal()?;
    let (tell, told) = oneshot::channel();
    let watcher = tokio::spawn(async move {
        signalled.await;
        log::say("error: interrupted; run again to finish");
        let _ = tokio::time::timeout(REPRIEVE, interruption::announce()).await;
        let _ = tell.send(());
        // The work may be computing, or waiting for input, and never notice.
        tokio::time::sleep(GRACE).await;
        std::process::exit(Exit::Interrupted as i32);
    });
    tokio::select! {
        biased;
        _ = told => Ok(Exit::Interrupted),
        exit = work => {
            watcher.abort();
            exit
        }
    }
}

/// Listens from now on, and not only once it is awaited.
pub fn next_signal() -> Result<impl Future<Output = ()>> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}
