//! `rules`: what is in force here, whether it is well formed, and whether it works.

use std::path::{Component, Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::learn;
use super::output::{self, Format};
use crate::config::Settings;
use crate::domain::misuse::misuse;
use crate::domain::text;
use crate::domain::tree::Tree;
use crate::entry::exit::Exit;
use crate::jobs::launch::Launcher;
use crate::jobs::rules::entry::{self, Entry};
use crate::jobs::rules::trials;
use crate::outside::git::Checkout;
use crate::outside::ui::log;
use crate::report::defuse;
use crate::review::gather::{self, load_rules};
use crate::review::plan::SetAside;
use crate::rules::{self, Origin, Problem, RuleSet};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the rules and built-in checks in force
    List {
        /// Only the rules and instruction files that reach this file, and why
        #[arg(long = "for", value_name = "PATH")]
        path: Option<PathBuf>,
    },
    /// Print one rule or built-in check, with its examples
    Show { id: String },
    /// Check the repository's rule files
    Lint,
    /// Propose rules from what reviewers keep asking for, and keep declining
    Learn(learn::Learn),
    /// Run rules on their own examples (unstable)
    Test {
        /// Rule ids, pack names, or `checks` for the built-in checks [default: the repository's own rules]
        #[arg(value_name = "ID")]
        ids: Vec<String>,
    },
}

/// Reads the files as they are on disk, so that a rule can be tried before it is committed.
pub async fn run(launcher: &Launcher, format: Format, command: &Command) -> Result<Exit> {
    if format == Format::Sarif {
        misuse!("`rules` has no SARIF; use --format text or json");
    }
    let checkout = Checkout::here_if_any(&launcher.environment)?;
    let tree = Checkout::policy(checkout.as_ref())?;
    let settings = launcher.overrides.settings(&*tree)?;
    let rules = load_rules(&*tree, &settings, checkout.as_ref().map(gather::repos_of).unwrap_or_default())?;
    if !matches!(command, Command::Lint) {
        rules.problems().iter().filter(|problem| problem.is_error).for_each(|problem| log::say(&describe(problem)));
    }
    match command {
        Command::List { path: None } => list(format, &Entry::in_force(&rules)),
        Command::List { path: Some(path) } => {
            list(format, &reaching(&rules, &settings, &*tree, &from_root(checkout.as_ref(), path)?))
        }
        Command::Show { id } => show(format, &rules, id),
        Command::Lint => lint(format, &rules),
        Command::Learn(flags) => learn::run(launcher, format, checkout.as_ref(), flags).await,
        Command::Test { ids } => {
            let entries = trials::chosen(&rules, ids)?;
            let Some(tried) = trials::run(launcher, settings, &entries, !ids.is_empty()).await? else {
                return Ok(Exit::OverBudget);
            };
            print(format, &tried, &trials::report(&tried))?;
            if tried.is_empty() {
                log::say("Nothing was tested. Add an example to a rule of yours, or name a pack or `checks`.");
            }
            Ok(if trials::all_passed(&tried) { Exit::Success } else { Exit::Incomplete })
        }
    }
}

fn list(format: Format, entries: &[Entry]) -> Result<Exit> {
    let width = |column: fn(&Entry) -> &str| entries.iter().map(|entry| column(entry).len()).max().unwrap_or(0).min(40);
    let (id_width, agent_width) = (width(|entry| &entry.id), width(|entry| &entry.agent));
    let row = |Entry { id, agent, severity, title, why, .. }: &Entry| {
        let why = why.as_ref().map(|why| format!("    {why}\n")).unwrap_or_default();
        format!("{id:id_width$}  {agent:agent_width$}  {:8}  {}\n{why}", severity.to_string(), text::one_line(title))
    };
    print(format, &entries, &(entries.iter().map(row).collect::<String>() + &text::count(entries.len(), "rule")))?;
    Ok(Exit::Success)
}

fn reaching(rules: &RuleSet, settings: &Settings, tree: &dyn Tree, path: &str) -> Vec<Entry> {
    let text = tree.text(path);
    if let Some(unread) = SetAside::new(settings, rules, tree, tree).of_file(path, &text) {
        log::say(&format!("{path} is not read ({}), so no rule reaches it.", unread.state.label()));
        return Vec::new();
    }
    let text = text.ok();
    let selecting = rules.mdl_matches(&[path], &mut |_| text.clone());
    let entries = rules.explain(path).into_iter().map(|(rule, mut why)| {
        if rule.origin == Origin::Mdl && text.is_some() && selecting.iter().all(|group| group.rule != rule.id) {
            why += ", which it does not now";
        }
        Entry { why: Some(why), ..Entry::of_rule(rule) }
    });
    entries.collect()
}

/// A path from the current folder as git names it. The file need not exist yet.
fn from_root(checkout: Option<&Checkout>, path: &Path) -> Result<String> {
    let here = Path::new(".").canonicalize()?;
    let mut whole = PathBuf::new();
    for part in here.join(path).components() {
        match part {
            Component::ParentDir => drop(whole.pop()),
            _ => whole.push(part),
        }
    }
    let root = checkout.map_or(Ok(here), |checkout| checkout.root().canonicalize())?;
    match whole.strip_prefix(&root) {
        Ok(_) if whole.is_dir() => misuse!("{} is a folder; give --for a file in it", path.display()),
        Ok(inside) => Ok(inside.to_string_lossy().into()),
        Err(_) => misuse!("{} is outside {}; give --for a file of this repository", path.display(), root.display()),
    }
}

fn show(format: Format, rules: &RuleSet, id: &str) -> Result<Exit> {
    let all = Entry::all(rules);
    let Some(entry) = all.iter().find(|entry| entry.id.eq_ignore_ascii_case(id)) else {
        return Err(entry::unknown(id, &all));
    };
    let Entry { id, title, severity, pack, guidance, examples, .. } = entry;
    let agents: Vec<&str> = all.iter().filter(|other| other.id == *id).map(|other| other.agent.as_str()).collect();
    let facts = [
        ("severity", Some(severity.to_string())),
        ("agent", Some(agents.join(", "))),
        ("pack", Some(pack.clone())),
        ("source", entry.source.as_ref().zip(entry.line).map(|(file, line)| format!("{file}:{line}"))),
        ("files", (!entry.files.is_empty()).then(|| entry.files.join(", "))),
        ("in force", (!entry.in_force).then(|| "no; see the settings `packs` and `disable`".into())),
    ];
    let facts: String = facts.into_iter().filter_map(|(name, fact)| Some(format!("- {name}: {}\n", fact?))).collect();
    let mut page = format!("# {id}: {title}\n\n{facts}\n{}\n", guidance.trim());
    for (heading, should_flag) in [("Flag", true), ("Leave alone", false)] {
        let of_kind = examples.iter().filter(|example| example.should_flag == should_flag);
        let blocks: Vec<_> = of_kind.map(|example| defuse::fenced("", example.code.trim_end())).collect();
        if !blocks.is_empty() {
            page += &format!("\n## {heading}\n\n{}\n", blocks.join("\n\n"));
        }
    }
    let mut whole = serde_json::to_value(entry)?;
    whole["guidance"] = guidance.as_str().into();
    whole["examples"] = serde_json::to_value(examples)?;
    print(format, &whole, &page)?;
    Ok(Exit::Success)
}

fn lint(format: Format, rules: &RuleSet) -> Result<Exit> {
    let built_in = rules::built_in_problems();
    let problems: Vec<_> = rules.problems().iter().chain(&built_in).collect();
    let errors = problems.iter().filter(|problem| problem.is_error).count();
    let lines: String = problems.iter().map(|problem| describe(problem) + "\n").collect();
    let (in_error, warnings) = (text::count(errors, "error"), text::count(problems.len() - errors, "warning"));
    print(format, &problems, &format!("{lines}{in_error}, {warnings}"))?;
    Ok(if errors > 0 { Exit::Incomplete } else { Exit::Success })
}

fn describe(problem: &Problem) -> String {
    format!("{}: {problem}", if problem.is_error { "error" } else { "warning" })
}

fn print(format: Format, json: &impl Serialize, text: &str) -> Result<()> {
    match format {
        Format::Json => output::print_json(json),
        _ => output::print(&defuse::terminal(text)),
    }
}
