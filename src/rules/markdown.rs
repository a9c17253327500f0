//! A repository's own Markdown rules, by default under `.review/rules`.

use std::cmp::Reverse;

use super::agents::{AGENTS, HOUSE_AGENT, STEPS, agent_name};
use super::examples;
use super::files::{self, Files};
use super::frontmatter::{Document, FILE_KEYS};
use super::globs::{RuleGlobs, RuleScope};
use super::options::Options;
use super::problem::{Place, Problem};
use super::rule::{Origin, Rule};
use crate::domain::severity::Severity;
use crate::domain::text;
use crate::domain::tree::file_name;

pub const DEFAULT_FOLDER: &str = ".review/rules";
const KEYS: [&str; 8] = ["id", "title", "agents", "severity", "priority", "enabled", "tags", "min-rust"];
/// Files with these endings were probably meant as rules, if they lie among them.
const NEAR_ENDINGS: [&str; 6] = [".markdown", ".mdx", ".mdc", ".txt", ".yml", ".yaml"];
const NEAR_FOLDERS: [&str; 4] = [".review", ".reviews", ".reviewer", "review"];
const MAX_AGENTS: usize = 32;
/// Another tool's name for the agent that we call `design`.
const STATIC_ANALYSIS: &str = "static_analysis";

/// The enabled rules, by priority and then by severity.
pub(super) fn load(repository: &Files, options: &Options, problems: &mut Vec<Problem>) -> Vec<Rule> {
    let named = options.rules_dir.as_deref().unwrap_or(DEFAULT_FOLDER);
    let outside = options.outside_rules.as_deref().map(Files::new);
    let (files, folder, shown_under) = match &outside {
        Some(outside) => (outside, Some(String::new()), format!("{}/", named.trim_end_matches('/'))),
        None => (repository, folder_inside(repository, named, problems), String::new()),
    };
    let mut names = Vec::new();
    for path in files.paths() {
        match folder.as_deref().and_then(|folder| files::strip_start(path, folder)) {
            Some(name) if NEAR_ENDINGS.iter().any(|ending| files::strip_ending(name, ending).is_some()) => {
                problems
                    .push(Place::top(path).warning("is not read as a rule", "end its name with `.md` if it is one"));
            }
            Some(name) => names.extend(files::strip_ending(name, ".md").map(|id| (path, id))),
            None if options.rules_dir.is_none() && is_misplaced(files, path) => {
                let remedy = format!("move it to `{DEFAULT_FOLDER}` at the root, or set `rules-dir`");
                problems.push(Place::top(path).warning("is not read as a rule", remedy));
            }
            None => {}
        }
    }
    if names.is_empty() && options.rules_dir.is_some() {
        let remedy = "correct `rules-dir`, and commit the rules if they are new";
        problems.push(Place::SETTINGS.error(format!("`{named}` holds no Markdown rules"), remedy));
    }

    let mut rules = Vec::new();
    for (path, default_id) in names {
        let label = format!("{shown_under}{path}");
        match files.text_for_model(path).and_then(|text| parse(&label, default_id, &text, problems)) {
            Ok(parsed) => rules.extend(parsed),
            Err(problem) => problems.push(Problem { file: label, ..problem }),
        }
    }
    rules.sort_by_key(|rule| Reverse((rule.priority, rule.severity)));
    rules
}

/// Whether a file is written as a rule, in a folder that is nearly the right one.
fn is_misplaced(files: &Files, path: &str) -> bool {
    let is_near = |folder: &str| NEAR_FOLDERS.iter().any(|near| near.eq_ignore_ascii_case(folder));
    let names_agents = |text: String| Document::parse(path, &text).is_ok_and(|document| document.has("agents"));
    files::strip_ending(path, ".md").is_some()
        && path.split('/').take(2).any(is_near)
        && files.text_for_model(path).is_ok_and(names_agents)
}

/// The folder as a prefix of the paths in it.
fn folder_inside(repository: &Files, named: &str, problems: &mut Vec<Problem>) -> Option<String> {
    match repository.resolve(&files::join("", named)?) {
        Ok(folder) if folder.is_empty() => Some(folder),
        Ok(folder) => Some(format!("{folder}/")),
        Err(cause) => {
            problems.push(Place::top(named).error(format!("cannot be read: {cause}"), "make it a plain folder"));
            None
        }
    }
}

/// One rule for each agent that the file names.
fn parse(file: &str, default_id: &str, text: &str, warnings: &mut Vec<Problem>) -> Result<Vec<Rule>, Problem> {
    let document = Document::parse(file, text)?;
    if !document.has_frontmatter {
        if file_name(default_id).eq_ignore_ascii_case("readme") {
            return Ok(Vec::new());
        }
        let remedy = "start the file with three lines: `---`, `agents: [\"*\"]` and `---`";
        return Err(Place::top(file).error("the rule has no frontmatter", remedy));
    }
    warnings.extend(document.unused(&[&KEYS[..], &FILE_KEYS].concat()));
    if !is_enabled(&document)? {
        return Ok(Vec::new());
    }
    let agents = agents(&document, warnings)?;
    let (patterns, place) = document.file_patterns()?;
    let scope =
        if patterns.is_empty() { RuleScope::default() } else { RuleScope::of(RuleGlobs::new("", &patterns, place)?) };
    let (guidance, examples) = examples::split(document.body, &scope);
    let title: Option<String> = document.get("title")?;
    if guidance.trim().is_empty() && title.is_none() {
        return Err(Place::top(file).error("the rule has no text", "say what to flag below the frontmatter"));
    }
    let id = document.get::<String>("id")?.filter(|id| id.contains(char::is_alphanumeric));
    let rule = Rule {
        title: text::one_line(title.as_deref().unwrap_or(file_name(default_id))),
        severity: or_warn(document.get("severity"), warnings).unwrap_or(Severity::Medium),
        priority: or_warn(document.get("priority"), warnings).unwrap_or_default(),
        tags: or_warn(document.list("tags"), warnings),
        min_rust: document.get("min-rust")?,
        source: Some(file.into()),
        examples,
        scope,
        ..Rule::new(Origin::Markdown, id.as_deref().unwrap_or(default_id), &guidance)
    };
    Ok(agents.into_iter().map(|agent| Rule { agent, ..rule.clone() }).collect())
}

fn is_enabled(document: &Document) -> Result<bool, Problem> {
    match document.get::<String>("enabled")?.map(|word| word.to_lowercase()).as_deref() {
        None | Some("true" | "yes" | "on") => Ok(true),
        Some("false" | "no" | "off") => Ok(false),
        Some(word) => Err(document.place("enabled").error(format!("`enabled` is `{word}`"), "write true or false")),
    }
}

fn agents(document: &Document, warnings: &mut Vec<Problem>) -> Result<Vec<String>, Problem> {
    let place = document.place("agents");
    let known = || AGENTS.into_iter().chain(STEPS);
    let mut agents = Vec::new();
    for name in document.list("agents")?.into_iter().take(MAX_AGENTS + 1) {
        let agent = match agent_name(&name) {
            _ if name == "*" => HOUSE_AGENT.into(),
            safe if safe.replace('-', "_") == STATIC_ANALYSIS => "design".into(),
            safe => safe,
        };
        if let Some(meant) = text::mistyped(&agent, known().chain([STATIC_ANALYSIS])) {
            let message = format!("`{name}` is not a built-in agent, so it runs as an agent of its own");
            warnings.push(place.warning(message, format!("write `{meant}` if that is the one you mean")));
        }
        agents.push(agent);
    }
    if agents.len() > MAX_AGENTS {
        return Err(
            place.error(format!("the rule names more than {MAX_AGENTS} agents"), "name fewer, as each costs a task")
        );
    }
    agents.sort();
    agents.dedup();
    if agents.is_empty() {
        let remedy = format!("add `agents: [\"*\"]`, or name some of {}", known().collect::<Vec<_>>().join(", "));
        return Err(place.error("the rule names no agents", remedy));
    }
    Ok(agents)
}

/// A rule is still worth enforcing when a key that only ranks it is wrong.
fn or_warn<T: Default>(value: Result<T, Problem>, warnings: &mut Vec<Problem>) -> T {
    value.map_err(|problem| warnings.push(Problem { is_error: false, ..problem })).unwrap_or_default()
}
