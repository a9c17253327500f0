//! `rules learn`: prints the rules that past reviews suggest, or writes them.

use anyhow::Result;

use super::output::{self, Format};
use super::pull::Place;
use crate::domain::misuse::misuse;
use crate::domain::text;
use crate::entry::exit::Exit;
use crate::jobs::launch::Launcher;
use crate::jobs::rules::learn::{self, Learnt};
use crate::jobs::rules::proposal::Proposal;
use crate::outside::git::Checkout;
use crate::outside::ui::log;
use crate::report::defuse;

#[derive(clap::Args)]
pub struct Learn {
    #[command(flatten)]
    place: Place,
    /// Put the rules in .review/rules, or in rules-dir, for you to read and commit
    #[arg(long)]
    write: bool,
}

pub async fn run(launcher: &Launcher, format: Format, checkout: Option<&Checkout>, flags: &Learn) -> Result<Exit> {
    let forge = flags.place.forge(launcher, None, checkout).await?;
    let Some(repo) = flags.place.repo(&*forge, checkout) else {
        misuse!("no remote here names a repository; give --repo OWNER/NAME");
    };
    if flags.write && checkout.is_none_or(Checkout::is_bare) {
        misuse!("--write needs a checkout to write to; run this in one, or leave the flag out");
    }
    let proposals = match learn::run(launcher, &*forge, &repo, checkout).await? {
        Learnt::Rules(proposals) => proposals,
        Learnt::OverBudget(reason) => {
            log::say(&format!("error: no rules were learnt: {reason}"));
            return Ok(Exit::OverBudget);
        }
        Learnt::Waiting(waiting, folder) => {
            log::say(&format!(
                "There is no model, so answer this task as it says, and run this again with `--work-dir {folder}`."
            ));
            match format {
                Format::Json => output::print_json(&serde_json::json!({ "status": "waiting", "tasks": waiting.0 }))?,
                _ => waiting.0.iter().try_for_each(|path| output::print(&defuse::terminal(&path.to_string_lossy())))?,
            }
            return Ok(Exit::Waiting);
        }
    };
    if let Some(checkout) = checkout.filter(|_| flags.write) {
        learn::write(checkout.root(), &proposals)?;
    }
    print(format, &proposals)?;
    let rules = text::count(proposals.len(), "rule");
    let them = if proposals.len() == 1 { "it" } else { "them" };
    log::say(&match (proposals.is_empty(), flags.write) {
        (true, _) => "There is no rule to propose.".into(),
        (false, true) => {
            format!("Wrote {rules}. Pull requests are held to {them} once you commit {them} to the base branch.")
        }
        (false, false) => format!("Proposed {rules}, and wrote nothing. --write puts {them} in place."),
    });
    Ok(Exit::Success)
}

fn print(format: Format, proposals: &[Proposal]) -> Result<()> {
    if format == Format::Json {
        return output::print_json(&proposals);
    }
    proposals.iter().try_for_each(|it| output::print(&defuse::terminal(&format!("==> {} <==\n{}", it.path, it.text))))
}
