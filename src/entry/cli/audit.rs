//! `audit` and `unresolved`.

use std::num::NonZeroUsize;

use anyhow::Result;
use serde::Serialize;

use super::output::{self, Format};
use crate::domain::misuse::misuse;
use crate::domain::severity::Severity;
use crate::domain::text;
use crate::entry::exit::Exit;
use crate::jobs::audit::ledger::{self, Issue};
use crate::jobs::audit::{self, Answers, Audit, Request, pending};
use crate::jobs::launch::Launcher;
use crate::outside::git::Checkout;
use crate::report::defuse;
use crate::review::Judged;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Hold the .mdl rules against the whole tree, and from then on against what changed
    Audit {
        /// What to compare with [default: the last audited commit]
        #[arg(long, value_name = "REF")]
        base: Option<String>,
        #[command(flatten)]
        extent: Extent,
        /// Print the expected tokens and cost per rule, and spend nothing
        #[arg(long)]
        estimate: bool,
    },
    /// List the open issues of all audits
    Unresolved {
        /// Only in files whose path holds this text, or matches this glob
        #[arg(long)]
        path: Option<String>,
        /// Only of the rule with this id
        #[arg(long, value_name = "ID")]
        rule: Option<String>,
    },
}

/// The flags that `audit` and `prepare --audit` share.
#[derive(clap::Args)]
pub struct Extent {
    /// Audit only what changed since the last audit, or else since the trunk, even under a new rule
    #[arg(long)]
    pr_only: bool,
    /// The most files in a group, if --max-groups is 0
    #[arg(long, value_name = "N", default_value_t = audit::DEFAULT_CHUNK)]
    chunk: NonZeroUsize,
    /// How many groups the files are spread over; 0 for no limit
    #[arg(long, value_name = "N", default_value_t = audit::DEFAULT_MAX_GROUPS)]
    max_groups: usize,
    /// The trunk, for --pr-only [default: the one whose merge base is nearest]
    #[arg(long, value_name = "REF")]
    main: Option<String>,
    /// The audit's folder under .agents/reviews [default: the commit's short id]
    #[arg(long)]
    slug: Option<String>,
}

/// An issue as `unresolved --format json` prints it.
#[derive(Serialize)]
struct Listed<'a> {
    #[serde(flatten)]
    issue: &'a Issue,
    severity: Severity,
}

impl<'a> Listed<'a> {
    fn of(issue: &'a Issue) -> Self {
        Self { issue, severity: issue.severity() }
    }
}

impl Extent {
    pub const FLAGS: [&str; 5] = ["pr_only", "chunk", "max_groups", "main", "slug"];
}

pub async fn run(launcher: &Launcher, format: Format, command: &Command) -> Result<Exit> {
    match command {
        Command::Audit { base, extent, estimate: true } => {
            let checkout = Checkout::here(&launcher.environment)?;
            let (plan, model) =
                audit::plan_alone(launcher, &checkout, &request(launcher, &checkout, extent, base.as_deref()))?;
            super::estimate::print_plan(format, &plan, &model)
        }
        Command::Audit { base, extent, .. } => {
            let audit = start(launcher, extent, base.as_deref(), Answers::Model)?;
            conclude(launcher, format, &audit, &audit.judge().await??)
        }
        Command::Unresolved { path, rule } => {
            let issues =
                ledger::unresolved(Checkout::here(&launcher.environment)?.root(), path.as_deref(), rule.as_deref())?;
            match format {
                Format::Json => output::print_json(&Vec::from_iter(issues.iter().map(Listed::of)))?,
                Format::Text | Format::Markdown => output::print(&defuse::terminal(&listing(&issues)))?,
                Format::Sarif => misuse!("`unresolved` prints text or json; for SARIF, run `reviewer audit`"),
            }
            Ok(Exit::Success)
        }
    }
}

pub fn start(launcher: &Launcher, extent: &Extent, base: Option<&str>, answers: Answers) -> Result<Audit> {
    let checkout = Checkout::here(&launcher.environment)?;
    Audit::start(launcher, &checkout, &request(launcher, &checkout, extent, base), answers)
}

fn request(launcher: &Launcher, checkout: &Checkout, extent: &Extent, base: Option<&str>) -> Request {
    Request {
        pr_only: extent.pr_only,
        chunk: extent.chunk.get(),
        max_groups: extent.max_groups,
        base: base.map(Into::into),
        main: extent.main.clone(),
        slug: extent.slug.clone(),
        folder: pending::default_folder(&launcher.environment, checkout.root(), extent.slug.as_deref()),
    }
}

/// Writes the ledger, then the reports.
pub fn conclude(launcher: &Launcher, format: Format, audit: &Audit, judged: &Judged) -> Result<Exit> {
    output::conclude(launcher, format, &audit.run, &audit.conclude(judged)?)
}

fn listing(issues: &[Issue]) -> String {
    let entry = |issue: &Issue| {
        let text: String = issue.text.lines().map(|line| format!("  {line}").trim_end().to_owned() + "\n").collect();
        let severity = issue.severity().to_string().to_lowercase();
        format!("{severity} {} {} {}\n{text}\n", issue.id, issue.rule, text::one_line(&issue.place()))
    };
    issues.iter().map(entry).collect::<String>() + &text::count(issues.len(), "unresolved issue")
}
