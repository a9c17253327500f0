//! The commands and their flags. Every setting is a flag too, made from its key.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};

use super::output::Format;
use super::{audit, check, eval, hand_off, help, pull, review, rules, setup};
use crate::config::{self, Key, Kind};

/// Reviews a pull request, a branch or a patch.
#[derive(Parser)]
#[command(name = "reviewer", version, max_term_width = 100, args_override_self = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Run as if started in this folder
    #[arg(short = 'C', global = true, value_name = "DIR")]
    pub directory: Option<PathBuf>,
    /// The form of the report on standard output
    #[arg(long, global = true, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
    /// Show the review in a browser, and ask the questions there too
    #[arg(long, global = true)]
    pub web: bool,
    /// Log the model, rules, tasks and retries; twice, also each answer and tool call
    #[arg(short, long, global = true, action = ArgAction::Count)]
    pub verbose: u8,
    /// The same as -vv
    #[arg(long, global = true)]
    pub debug: bool,
    /// The same as --verify=false
    #[arg(long, global = true)]
    no_verify: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Review a branch, with its staged changes if it is checked out
    Local(review::Local),
    /// Review a pull request
    Pr(pull::Pr),
    /// Review a patch from a file or standard input
    Diff(review::Diff),
    /// Judge whether a pull request's comments were addressed, and answer them
    Check(check::CheckArgs),
    #[command(flatten)]
    Audit(audit::Command),
    /// Write a review's tasks to a work directory, for another agent or machine to answer
    Prepare(hand_off::Prepare),
    /// Answer a work directory's pending tasks with the configured model
    Work(hand_off::Work),
    /// Take a work directory's answers in, then print the next tasks or the review
    Finalize(hand_off::Finalize),
    /// List, show, lint, test and learn rules
    #[command(subcommand)]
    Rules(rules::Command),
    #[command(flatten)]
    Setup(setup::Command),
    /// Measure review quality on labelled cases (unstable)
    #[command(subcommand)]
    Eval(eval::Command),
    /// Run as an action on GitHub, Gitea or Forgejo, from INPUT_* and GITHUB_*
    Action,
    /// Run as a job of GitLab CI, from CI_* and REVIEWER_*
    Ci,
}

/// The settings that were given as flags, by key.
type Flags = Vec<(&'static str, String)>;

pub fn parse() -> Result<(Arguments, Flags), clap::Error> {
    let matches = interface().try_get_matches()?;
    let arguments = Arguments::from_arg_matches(&matches)?;
    let mut flags: Vec<_> =
        config::keys().iter().filter_map(|key| Some((key.name.as_str(), typed(&matches, key)?))).collect();
    flags.extend(arguments.no_verify.then(|| ("verify", "false".into())));
    Ok((arguments, flags))
}

pub fn interface() -> clap::Command {
    help::fit(Arguments::command().args(config::keys().iter().map(flag)))
}

fn flag(key: &'static Key) -> Arg {
    let name = key.name.as_str();
    let default = key.default.as_ref().filter(|default| *default != "false");
    let help = key.help.trim_end_matches('.').to_owned()
        + &default.map(|default| format!(" [default: {default}]")).unwrap_or_default();
    let flag = Arg::new(name).long(name).global(true).help(help);
    match key.kind {
        _ if name == "model" => flag.short('m').value_name("MODEL"),
        Kind::Switch => flag.num_args(0..=1).require_equals(true).default_missing_value("true").value_name("BOOL"),
        Kind::List | Kind::Table => flag.action(ArgAction::Append).value_name("LIST"),
        Kind::Count => flag.value_name("N").allow_negative_numbers(true),
        Kind::Amount | Kind::Cap => flag.value_name("USD").allow_negative_numbers(true),
        Kind::Word | Kind::Text => flag.value_name("VALUE"),
    }
}

fn typed(matches: &ArgMatches, key: &Key) -> Option<String> {
    Some(matches.get_many::<String>(&key.name)?.map(String::as_str).collect::<Vec<_>>().join("\n"))
}
