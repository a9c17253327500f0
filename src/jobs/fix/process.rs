//! Runs a test command under a deadline, and leaves none of its processes behind.

use std::ffi::OsString;
use std::fmt;
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};

use super::suites::Invocation;

pub enum Ending {
    Passed,
    Failed(ExitStatus),
    TimedOut,
    NotStarted(std::io::Error),
}

/// Ends every process of a group when dropped, which an interrupt does too.
struct Group(Pid);

/// The output goes to standard error as it comes. The command does not inherit the `withheld` variables.
pub async fn execute(root: &Path, invocation: &Invocation, withheld: &[OsString], deadline: Duration) -> Ending {
    let mut command = tokio::process::Command::new(&invocation.program);
    command.args(&invocation.arguments).current_dir(root.join(&invocation.folder)).process_group(0);
    for name in withheld {
        command.env_remove(name);
    }
    let mut child = match command.stdin(Stdio::null()).stdout(std::io::stderr()).spawn() {
        Ok(child) => child,
        Err(error) => return Ending::NotStarted(error),
    };
    let _group = child.id().and_then(|id| Pid::from_raw(id.cast_signed())).map(Group);
    match tokio::time::timeout(deadline, child.wait()).await {
        Ok(Ok(status)) if status.success() => Ending::Passed,
        Ok(Ok(status)) => Ending::Failed(status),
        Ok(Err(error)) => Ending::NotStarted(error),
        Err(_) => Ending::TimedOut,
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
