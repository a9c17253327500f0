//! `local` and `diff`: reviews that post nothing.

use std::io::{IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::output::{self, Format};
use crate::exit::{Exit, Misuse, misuse};
use crate::git::{self, Checkout};
use crate::launch::{self, Launcher};
use crate::review::Run;
use crate::review::plan::Reach;
use crate::review::target::{self, Target};

#[derive(clap::Args)]
pub struct Local {
    /// The branch to review [default: the one checked out]
    pub branch: Option<String>,
    /// What to compare with [default: the trunk of upstream, else origin, else this repository]
    #[arg(long, value_name = "REF")]
    pub base: Option<String>,
    /// Print the expected tokens and cost per agent, and spend nothing
    #[arg(long)]
    pub estimate: bool,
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
    let checkout = Checkout::discover(Path::new("."))?;
    let target = target::branch(&checkout, local.branch.as_deref(), local.base.as_deref())?;
    if local.estimate {
        return super::estimate::print(launcher, format, target);
    }
    let run = start(launcher, target)?;
    output::conclude(launcher, format, &run, &run.judge(None).await?.review)
}

pub async fn diff(launcher: &Launcher, format: Format, diff: &Diff) -> Result<Exit> {
    let patch = read_patch(diff.file.as_deref().filter(|path| *path != "-"))?;
    let target = target::patch(&patch, Checkout::discover(Path::new(".")).ok().as_ref())?;
    if diff.estimate {
        return super::estimate::print(launcher, format, target);
    }
    let run = start(launcher, target)?;
    output::conclude(launcher, format, &run, &run.judge(None).await?.review)
}

pub fn start(launcher: &Launcher, target: Target) -> Result<Run> {
    let settings = launcher.overrides.settings(&*target.policy)?;
    let models = launcher.models(&settings)?;
    launch::start(target, settings, Reach::Review, models)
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
