//! `local` and `diff`: reviews that post nothing.

use std::collections::BTreeSet;
use std::io::{IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tracing::warn;

use super::output::{self, Format};
use super::{credentials, report_file};
use crate::domain::misuse::{Misuse, misuse};
use crate::entry::exit::Exit;
use crate::jobs::fix::{self, Workspace};
use crate::jobs::launch::{self, Launcher};
use crate::outside::git::{self, Checkout};
use crate::outside::ui::log;
use crate::review::gather::{self, Selection, Target};
use crate::review::plan::Reach;
use crate::review::{Round, Run};
use crate::task::Answerer;

#[derive(Default, clap::Args)]
pub struct Local {
    /// The branch to review [default: the one checked out]
    pub branch: Option<String>,
    /// What to compare with [default: the trunk whose merge base is nearest]
    #[arg(long, value_name = "REF")]
    pub base: Option<String>,
    #[command(flatten)]
    pub span: Span,
    /// Offer a patch for each finding, to accept, iterate on or skip
    #[arg(long, conflicts_with = "commit")]
    pub fix: bool,
    /// Run the tests that the changed files call for, after asking
    #[arg(long, conflicts_with = "commit")]
    pub run_tests: bool,
    /// Print the expected tokens and cost per agent, and spend nothing
    #[arg(long)]
    pub estimate: bool,
}

// The flags that `local` and `prepare --local` share.
#[derive(Default, clap::Args)]
pub struct Span {
    /// Review unstaged and untracked work too
    #[arg(long)]
    worktree: bool,
    /// Review this commit alone, against its first parent
    #[arg(long, value_name = "REV", conflicts_with_all = ["branch", "base", "worktree"])]
    commit: Option<String>,
}

impl Span {
    pub const FLAGS: [&str; 2] = ["worktree", "commit"];

    pub fn of<'a>(&'a self, branch: Option<&'a str>, base: Option<&'a str>) -> Selection<'a> {
        Selection { branch, base, worktree: self.worktree, commit: self.commit.as_deref() }
    }
}

#[derive(clap::Args)]
pub struct Diff {
    /// The patch [default: standard input]
    file: Option<PathBuf>,
    /// Print the expected tokens and cost per agent, and spend nothing
    #[arg(long)]
    pub estimate: bool,
}

pub async fn local(launcher: &Launcher, format: Format, local: &Local) -> Result<Exit> {
    let checkout = Checkout::here(&launcher.environment)?;
    let selection = local.span.of(local.branch.as_deref(), local.base.as_deref());
    if (local.fix || local.run_tests) && !selection.is_checked_out(&checkout) {
        let branch = selection.branch.unwrap_or("HEAD");
        misuse!("--fix and --run-tests work on the files on disk; check `{branch}` out first");
    }
    let target = gather::local(&checkout, selection)?;
    if local.estimate {
        return super::estimate::print(launcher, format, target);
    }
    let run = start(launcher, target)?;
    if local.fix {
        launcher.required_models(&run.plan.settings).context("cannot fix findings")?;
    }
    let dialog = output::dialog(launcher);
    let unattended = (local.fix || local.run_tests) && dialog.is_none();
    if unattended {
        warn!("nothing will be fixed or run, as there is no terminal to ask on; --web asks in a browser");
    }
    let review = run.judge(Round::default()).await??.review();
    let exit = output::conclude(launcher, format, &run, &review)?;
    report_file::leave(&checkout, &review)?;
    if exit == Exit::OverBudget {
        return Ok(exit);
    }
    let workspace = Workspace { checkout: &checkout, door: run.code.door() };
    let fixed = match &dialog {
        Some(dialog) if local.fix => fix::fix(&**dialog, &run, &workspace, &review).await?,
        _ => BTreeSet::new(),
    };
    let passed = !local.run_tests
        || fix::run_tests(dialog.as_deref(), &run.plan, &checkout, &fixed, &credentials::variables()).await?;
    Ok(if unattended || !passed { Exit::Incomplete } else { exit })
}

pub async fn diff(launcher: &Launcher, format: Format, diff: &Diff) -> Result<Exit> {
    let patch = read_patch(diff.file.as_deref().filter(|path| *path != "-"))?;
    let target =
        gather::patch(&patch, Checkout::here_if_any(&launcher.environment)?.as_ref(), &std::env::current_dir()?)?;
    if diff.estimate {
        return super::estimate::print(launcher, format, target);
    }
    let run = start(launcher, target)?;
    output::conclude(launcher, format, &run, &run.judge(Round::default()).await??.review())
}

fn start(launcher: &Launcher, target: Target) -> Result<Run> {
    let settings = launcher.overrides.settings(&*target.policy)?;
    let answerer = launcher.answerer(&settings)?;
    if matches!(answerer, Answerer::Nobody) && settings.provider.is_none() {
        log::say("For a full review, set ANTHROPIC_API_KEY or OPENAI_API_KEY, or run `reviewer init --skill`.");
    }
    launch::review(target, settings, Reach::Review, answerer)
}

fn read_patch(path: Option<&Path>) -> Result<Vec<u8>> {
    let name = path.map_or("standard input".into(), Path::to_string_lossy);
    let unreadable = |error| Misuse(format!("cannot read {name}: {error}; give a patch file, or pipe `git diff` in"));
    let source: Box<dyn Read> = match path {
        Some(path) => Box::new(std::fs::File::open(path).map_err(unreadable)?),
        None if std::io::stdin().is_terminal() => {
            misuse!("there is no patch to read; give a file, or pipe `git diff` in")
        }
        None => Box::new(std::io::stdin()),
    };
    let mut patch = Vec::new();
    // One byte past the limit is enough for the parser to refuse it.
    source.take(git::MAX_PATCH_BYTES as u64 + 1).read_to_end(&mut patch).map_err(unreadable)?;
    Ok(patch)
}
