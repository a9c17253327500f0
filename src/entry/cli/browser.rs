//! `--web`: serves the page, opens it, and keeps it up for as long as it is needed.

use std::io::Write;
use std::process::Stdio;

use anyhow::Result;
use tokio::process::Command;
use tracing::warn;

use super::{credentials, interrupt};
use crate::config::Environment;
use crate::entry::exit::Exit;
use crate::jobs::interruption::Reprieve;
use crate::outside::ui::{self, Page};

pub async fn start(environment: &Environment) -> Result<()> {
    let (page, address) = ui::serve().await?;
    if let Some(opener) = opener(environment).map(String::from) {
        tokio::spawn(async move {
            // A command that fails at once opens no window.
            page.has_content().await;
            open(&opener, &address).await;
        });
    }
    // A question blocks the pipeline's thread, which would not notice a signal.
    let mut reprieve = Reprieve::take();
    tokio::spawn(async move {
        reprieve.interrupted().await;
        page.cancel_questions();
        drop(reprieve);
    });
    Ok(())
}

/// Tells the page how the command ended. If there was nothing to decide, this first waits for the reader.
pub async fn finish(exit: Exit) {
    let Some(page) = Page::current() else { return };
    if page.is_unread()
        && exit != Exit::Interrupted
        && let Ok(signalled) = interrupt::next_signal()
    {
        // Not through the log, which the page shows too.
        let _ = writeln!(std::io::stderr(), "The page stays up until you close it, or end this command with Ctrl-C.");
        tokio::select! {
            () = page.stay_up(exit as u8) => {}
            () = signalled => {}
        }
    }
    page.end(exit as u8).await;
}

/// A shell command, to which the address is added. With no display, `xdg-open` would start a browser in the terminal.
fn opener(environment: &Environment) -> Option<&str> {
    let has_display = environment.get("DISPLAY").or(environment.get("WAYLAND_DISPLAY")).is_some();
    let usual = if cfg!(target_os = "macos") { Some("open") } else { has_display.then_some("xdg-open") };
    environment.get("BROWSER").or(usual)
}

async fn open(opener: &str, address: &str) {
    let mut shell = Command::new("sh");
    // In a group of its own, a browser that this starts outlives a Ctrl-C.
    shell.args(["-c", &format!("{opener} \"$1\""), "browser", address]).process_group(0);
    for name in credentials::variables() {
        shell.env_remove(name);
    }
    let status = shell.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status().await;
    if !status.is_ok_and(|status| status.success()) {
        warn!("`{opener}` did not open the page; open the address yourself, or set BROWSER");
    }
}
