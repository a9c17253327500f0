//! Runs a test command under a deadline, and leaves none of its processes behind.

use std::ffi::OsString;
use std::fmt;
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use futures::future::join;
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader};

use super::suites::Invocation;
use crate::domain::text;
use crate::outside::ui::{Page, log};

/// How long to read on after the end. A process that has left the group could hold the pipes open for ever.
const LAST_OUTPUT: Duration = Duration::from_secs(2);

pub enum Ending {
    Passed,
    Failed(ExitStatus),
    TimedOut,
    NotStarted(std::io::Error),
}

/// Ends every process of a group when dropped, which an interrupt does too.
struct Group(Pid);

/// The output goes to standard error as it comes, and to the page if there is one.
///
/// The command does not inherit the `withheld` variables.
pub async fn execute(root: &Path, invocation: &Invocation, withheld: &[OsString], deadline: Duration) -> Ending {
    let mut command = tokio::process::Command::new(&invocation.program);
    command.args(&invocation.arguments).current_dir(root.join(&invocation.folder)).process_group(0);
    for name in withheld {
        command.env_remove(name);
    }
    command.stdin(Stdio::null()).stdout(std::io::stderr());
    if Page::current().is_some() {
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
    }
    let mut child = match command.spawn() {
        Ok(child) => child,
        Err(error) => return Ending::NotStarted(error),
    };
    let group = child.id().and_then(|id| Pid::from_raw(id.cast_signed())).map(Group);
    let relays = tokio::spawn(join(relay(child.stdout.take()), relay(child.stderr.take())));
    let waited = tokio::time::timeout(deadline, child.wait()).await;
    drop(group);
    let _ = tokio::time::timeout(LAST_OUTPUT, relays).await;
    match waited {
        Ok(Ok(status)) if status.success() => Ending::Passed,
        Ok(Ok(status)) => Ending::Failed(status),
        Ok(Err(error)) => Ending::NotStarted(error),
        Err(_) => Ending::TimedOut,
    }
}

/// Says each line of a stream, if it was piped.
async fn relay(stream: Option<impl AsyncRead + Unpin>) {
    let Some(stream) = stream else { return };
    let mut lines = BufReader::new(stream).split(b'\n');
    while let Ok(Some(line)) = lines.next_segment().await {
        log::say(&text::decode_line(&line));
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // An error means that no process is left.
        let _ = kill_process_group(self.0, Signal::KILL);
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Passed => write!(out, "passed"),
            Self::Failed(status) => write!(out, "failed ({status})"),
            Self::TimedOut => write!(out, "stopped at the deadline; raise --deadline"),
            Self::NotStarted(error) if error.kind() == std::io::ErrorKind::NotFound => {
                write!(out, "could not run; install the program, or add it to PATH")
            }
            Self::NotStarted(error) => write!(out, "could not run: {error}"),
        }
    }
}
