//! The command line: arguments in, an exit code out.

mod args;
mod audit;
mod browser;
mod check;
mod credentials;
mod estimate;
mod eval;
mod hand_off;
mod help;
#[cfg(test)]
mod help_tests;
mod interrupt;
mod learn;
mod menu;
mod output;
mod pull;
mod report_file;
mod review;
mod rules;
mod setup;
mod waiting;

use std::process::ExitCode;

use anyhow::Result;

use self::args::{Arguments, Command};
use super::exit::Exit;
use super::{actions, gitlab};
use crate::config::{Environment, Overrides};
use crate::domain::misuse::misuse;
use crate::jobs::launch::Launcher;
use crate::outside::ui::{Cancelled, log};

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let exit = match args::parse() {
        Ok((arguments, flags)) => start(arguments, &flags).unwrap_or_else(explain),
        Err(usage) => {
            let _ = usage.print();
            if usage.use_stderr() { Exit::Misuse } else { Exit::Success }
        }
    };
    ExitCode::from(exit as u8)
}

fn explain(error: anyhow::Error) -> Exit {
    if error.is::<Cancelled>() {
        log::say(&error.to_string());
        return Exit::Interrupted;
    }
    log::say(&format!("error: {error:#}"));
    Exit::of_error(&error)
}

fn start(arguments: Arguments, flags: &[(&str, String)]) -> Result<Exit> {
    if let Some(folder) = &arguments.directory
        && let Err(error) = std::env::set_current_dir(folder)
    {
        misuse!("cannot enter {}: {error}; give -C an existing folder", folder.display());
    }
    // The pipeline runs on this thread. The one worker serves connections and signals while it computes.
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    let exit = runtime.block_on(interrupt::or_else_finish(run(arguments, flags))).unwrap_or_else(explain);
    runtime.block_on(browser::finish(exit));
    // A fetch that was interrupted must not hold up the exit.
    runtime.shutdown_background();
    Ok(exit)
}

async fn run(arguments: Arguments, flags: &[(&str, String)]) -> Result<Exit> {
    let environment = Environment::capture();
    let verbosity = arguments.verbose.max(2 * u8::from(arguments.debug));
    // The image is started with no arguments.
    let in_workflow = environment.get("GITHUB_ACTIONS").is_some() || environment.get("GITHUB_EVENT_NAME").is_some();
    let command = arguments.command.or(in_workflow.then_some(Command::Action));
    if arguments.web && !matches!(command, None | Some(Command::Local(_) | Command::Pr(_) | Command::Check(_))) {
        misuse!("--web goes with `local`, `pr`, `check` or no command; leave it out here");
    }
    if let Some(Command::Action) = command {
        log::start(verbosity.max(if environment.get("RUNNER_DEBUG") == Some("1") { 2 } else { 1 }));
        return Ok(actions::run(environment, flags).await);
    }
    // Nobody watches a job's progress, so its log says more.
    log::start(verbosity.max(u8::from(matches!(command, Some(Command::Ci)))));
    let overrides = Overrides::from_environment(&environment)?.with_flags(flags)?;
    let launcher = Launcher::new(environment, overrides)?;
    if let Some(Command::Ci) = command {
        return gitlab::run(launcher).await;
    }
    let (launcher, format) = (&launcher, arguments.format);
    if arguments.web {
        browser::start(&launcher.environment).await?;
    }
    let Some(command) = command else { return menu::open(launcher, format).await };
    match command {
        Command::Action | Command::Ci => unreachable!("a runner's command has returned"),
        Command::Local(local) => review::local(launcher, format, &local).await,
        Command::Diff(diff) => review::diff(launcher, format, &diff).await,
        Command::Pr(pr) => pull::review(launcher, format, &pr).await,
        Command::Prepare(prepare) => hand_off::prepare(launcher, &prepare).await,
        Command::Work(work) => hand_off::work(launcher, &work).await,
        Command::Finalize(finalize) => hand_off::finalize(launcher, format, &finalize).await,
        Command::Rules(command) => rules::run(launcher, format, &command).await,
        Command::Check(command) => check::check(launcher, format, &command).await,
        Command::Audit(command) => audit::run(launcher, format, &command).await,
        Command::Setup(command) => setup::run(launcher, format, &command, args::interface).await,
        Command::Eval(command) => eval::run(launcher, format, &command).await,
    }
}
