//! `rules`: what is in force here, and whether it is well formed.

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::output::{self, Format};
use crate::checks;
use crate::domain::text;
use crate::exit::{Exit, misuse};
use crate::git::Checkout;
use crate::launch::Launcher;
use crate::report::defuse;
use crate::review::plan::load_rules;
use crate::review::target::{self, Revision};
use crate::rules::{self, Rule, RuleSet};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the rules in force
    List,
    /// Print one rule, with its examples
    Show { id: String },
    /// Check the repository's rule files
    Lint,
}

pub async fn run(launcher: &Launcher, format: Format, command: &Command) -> Result<Exit> {
    let checkout = Checkout::discover(Path::new(".")).ok();
    let tree = checkout.as_ref().map_or_else(|| Revision::empty().tree, Checkout::working_tree);
    let settings = launcher.overrides.settings(&*tree)?;
    let rules = load_rules(&*tree, &settings, checkout.as_ref().map(target::repos_of).unwrap_or_default())?;
    match command {
        Command::List => list(&rules, format),
        Command::Show { id } => show(&rules, id),
        Command::Lint => return lint(&rules),
    }
    .map(|()| Exit::Success)
}

fn list(rules: &RuleSet, format: Format) -> Result<()> {
    let of_checks = checks::list().into_iter().map(|check| (check.id, check.agent, check.severity, check.title));
    let rows = rules
        .rules()
        .iter()
        .map(|rule| (rule.id.clone(), rule.agent.clone(), rule.severity, rule.title.clone()))
        .chain(of_checks);
    if format == Format::Json {
        let rows = rows.map(
            |(id, agent, severity, title)| json!({ "id": id, "agent": agent, "severity": severity, "title": title }),
        );
        return output::print(&serde_json::to_string_pretty(&rows.collect::<Vec<_>>())?);
    }
    let lines: String =
        rows.map(|(id, agent, severity, title)| format!("{id:24} {agent:12} {severity:8} {title}\n")).collect();
    output::print(&defuse::terminal(&lines))
}

fn show(rules: &RuleSet, id: &str) -> Result<()> {
    let built_in = rules::built_in();
    let Some(Rule { id, title, guidance, .. }) =
        rules.rules().iter().chain(&built_in).find(|rule| rule.id.eq_ignore_ascii_case(id))
    else {
        misuse!("there is no rule `{id}`; `reviewer rules list` names them");
    };
    output::print(&defuse::terminal(&format!("{id}: {title}\n\n{guidance}")))
}

fn lint(rules: &RuleSet) -> Result<Exit> {
    let built_in = rules::built_in_problems();
    let problems = || rules.problems().iter().chain(&built_in);
    let lines: String = problems().map(|problem| format!("{problem}\n")).collect();
    output::print(&defuse::terminal(&format!("{lines}{}", text::count(problems().count(), "problem"))))?;
    Ok(if problems().any(|problem| problem.is_error) { Exit::Incomplete } else { Exit::Success })
}
