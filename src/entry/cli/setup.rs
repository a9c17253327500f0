//! `init`, `doctor`, `completions` and `schema`.

use anyhow::Result;
use clap_complete::Shell;
use schemars::generate::SchemaSettings;

use super::estimate;
use super::output::{self, Format};
use super::pull::Place;
use crate::config::Settings;
use crate::domain::review::Review;
use crate::domain::text;
use crate::domain::tree::{MemoryTree, Tree};
use crate::entry::exit::Exit;
use crate::jobs::launch::Launcher;
use crate::jobs::setup::doctor::{self, Diagnosis, Health};
use crate::jobs::setup::plan;
use crate::jobs::setup::scaffold::{self, Draft};
use crate::outside::forge::Site;
use crate::outside::git::Checkout;
use crate::outside::ui::log;
use crate::report::defuse;
use crate::review::gather::{self, Selection};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write a workflow and a configuration file for this repository
    Init(Init),
    /// Check the configuration, rules, workflow, token and model, and name the remedy for each failure
    Doctor(Doctor),
    /// Print a shell's completion script
    Completions {
        #[arg(ignore_case = true)]
        shell: Shell,
    },
    /// Print a JSON Schema
    Schema {
        #[arg(ignore_case = true)]
        of: Document,
    },
}

#[derive(clap::Args)]
pub struct Init {
    /// Write only a SKILL.md, with which a coding agent answers the review's tasks itself
    #[arg(long)]
    skill: bool,
    /// Replace files that exist
    #[arg(long)]
    force: bool,
}

#[derive(clap::Args)]
pub struct Doctor {
    /// Only print the expected tokens and cost per agent for this branch, and spend nothing
    #[arg(long)]
    estimate: bool,
    #[command(flatten)]
    place: Place,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Document {
    /// .github/reviewer.toml
    Config,
    /// findings.json, and what `--format json` prints
    Findings,
}

/// `interface` gives the whole command line, for completions.
pub async fn run(
    launcher: &Launcher,
    format: Format,
    command: &Command,
    interface: fn() -> clap::Command,
) -> Result<Exit> {
    let text = match command {
        Command::Doctor(options) => return examine(launcher, format, options).await,
        Command::Init(options) => init(launcher, options)?,
        Command::Completions { shell } => completions(*shell, interface()),
        Command::Schema { of } => schema(*of)?,
    };
    output::print(&text).map(|()| Exit::Success)
}

/// Gives what to tell the user.
fn init(launcher: &Launcher, init: &Init) -> Result<String> {
    let checkout = Checkout::here(&launcher.environment)?;
    let (root, tree) = (checkout.root(), Checkout::policy(Some(&checkout))?);
    let Site { forge, unknown_host, .. } = launcher.site(None, Some(&checkout))?;
    let mut lines = Vec::from_iter(unknown_host.filter(|_| !init.skill).map(|host| {
        format!("Taking {host} for GitHub. If it is not, delete the workflow, and run this again with --forge gitea or --forge gitlab")
    }));
    let (drafts, advice) = if init.skill {
        (vec![Draft::skill(root)], "Ask your coding agent for a review. It needs `reviewer` on its PATH.".into())
    } else if let Some(path) = plan::other_workflow(&*tree, forge) {
        lines.push(format!("Kept {path}, which posts reviews already; delete it to get a new workflow"));
        (vec![Draft::settings(&*tree)], "`reviewer doctor` checks the setup.".into())
    } else {
        // Settings that are about to be replaced have no say, and may be broken.
        let policy: &dyn Tree = if init.force { &MemoryTree::default() } else { &*tree };
        plan::new_workflow(&*tree, forge, launcher.overrides.settings(policy)?.provider)
    };
    let (new, kept): (Vec<_>, Vec<_>) = drafts.into_iter().partition(|draft| init.force || !draft.exists(root));
    scaffold::write(root, &new)?;
    lines.extend(kept.iter().map(|draft| format!("Kept {}, which exists; --force replaces it", draft.path)));
    lines.extend(new.iter().map(|draft| format!("Wrote {}", draft.path)));
    let is_kept = |path: &String| !init.skill && new.iter().all(|draft| draft.path != *path);
    lines.extend(plan::workflow_without_commands(&*tree, forge).filter(is_kept).map(|path| {
        format!("{path} does not run on comments, so `/review` does nothing; delete it, and run this again")
    }));
    lines.extend((!new.is_empty()).then(|| format!("\n{advice}")));
    Ok(defuse::terminal(&lines.join("\n")))
}

async fn examine(launcher: &Launcher, format: Format, options: &Doctor) -> Result<Exit> {
    if options.estimate {
        return estimate::print(
            launcher,
            format,
            gather::local(&Checkout::here(&launcher.environment)?, Selection::default())?,
        );
    }
    let checkout = Checkout::here_if_any(&launcher.environment)?;
    let checks = doctor::examine(launcher, checkout.as_ref(), options.place.repo.as_ref()).await?;
    let failures = checks.iter().filter(|check| check.state == Health::Failed).count();
    let report = match format {
        Format::Json => defuse::json(&serde_json::to_string_pretty(&checks)?),
        _ => checks.iter().map(row).chain([format!("\n{}", text::count(failures, "failure"))]).collect(),
    };
    output::print(&log::redact(&report))?;
    Ok(if failures == 0 { Exit::Success } else { Exit::Incomplete })
}

fn row(Diagnosis { name, state, detail }: &Diagnosis) -> String {
    let state = match state {
        Health::Ok => "ok",
        Health::Warning => "warning",
        Health::Failed => "FAILED",
    };
    format!("{state:9}{name:15}{}\n", defuse::terminal(&text::one_line(detail)))
}

fn completions(shell: Shell, mut interface: clap::Command) -> String {
    // clap_complete panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut interface, "reviewer", &mut script);
    text::decode(&script)
}

fn schema(of: Document) -> Result<String> {
    // Editors of TOML know no later draft.
    let draft = SchemaSettings::draft07();
    Ok(serde_json::to_string_pretty(&match of {
        Document::Config => draft.into_generator().into_root_schema_for::<Settings>(),
        Document::Findings => draft.for_serialize().into_generator().into_root_schema_for::<Review>(),
    })?)
}
