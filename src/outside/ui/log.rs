//! Logs on standard error, without credentials and with others' text defused.

use std::io::Write;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError, RwLock};

use secrecy::{ExposeSecret, SecretString};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::domain::text;
use crate::outside::redact;
use crate::report::defuse;

/// Shorter values, such as a placeholder key for a local model, would blank out ordinary words.
const MIN_SECRET_BYTES: usize = 8;

static SECRETS: RwLock<Vec<SecretString>> = RwLock::new(Vec::new());
static LISTENER: OnceLock<fn(&str)> = OnceLock::new();
/// Lines that wait while a question has the terminal.
static HELD: Mutex<Option<String>> = Mutex::new(None);

/// 0 shows warnings, 1 the steps, and 2 every answer and tool call.
pub fn start(verbosity: u8) {
    let level = match verbosity {
        0 => Level::WARN,
        1 => Level::INFO,
        _ => Level::DEBUG,
    };
    let lines = tracing_subscriber::fmt::layer().without_time().with_target(false).with_writer(|| Line);
    // Libraries are left out, because they log requests with their headers.
    tracing_subscriber::registry().with(lines).with(Targets::new().with_target("reviewer", level)).init();
}

pub fn hide(secrets: impl IntoIterator<Item = SecretString>) {
    let long = secrets.into_iter().filter(|secret| secret.expose_secret().len() >= MIN_SECRET_BYTES);
    SECRETS.write().unwrap_or_else(PoisonError::into_inner).extend(long);
}

pub fn redact(text: &str) -> String {
    redact::redact(text, &SECRETS.read().unwrap_or_else(PoisonError::into_inner))
}

/// A line for the user that is no part of the report. A closed stream is not worth failing for.
pub fn say(text: &str) {
    let text = safe(text.trim_end());
    match held().as_mut() {
        Some(lines) => *lines += &format!("{text}\n"),
        None => drop(writeln!(std::io::stderr(), "{text}")),
    }
    if let Some(listener) = LISTENER.get() {
        listener(&text);
    }
}

/// Keeps lines back until `release`, for a prompt that they would garble.
pub(super) fn hold() {
    *held() = Some(String::new());
}

pub(super) fn take_held() -> String {
    held().as_mut().map(std::mem::take).unwrap_or_default()
}

pub(super) fn release() {
    let _ = write!(std::io::stderr(), "{}", held().take().unwrap_or_default());
}

fn held() -> MutexGuard<'static, Option<String>> {
    HELD.lock().unwrap_or_else(PoisonError::into_inner)
}

/// From now on, all that is said goes to `listener` too.
pub(super) fn copy_to(listener: fn(&str)) {
    LISTENER.get_or_init(|| listener);
}

/// Without credentials, and without anything that a terminal would obey.
pub(super) fn safe(text: &str) -> String {
    defuse::terminal(&redact(text))
}

/// Receives each event in one write.
struct Line;

impl Write for Line {
    fn write(&mut self, event: &[u8]) -> std::io::Result<usize> {
        say(&text::decode_line(event));
        Ok(event.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}
