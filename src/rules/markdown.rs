//! A repository's own Markdown rules, by default under `.review/rules`.

use std::cmp::Reverse;

use super::agents::{AGENTS, HOUSE_AGENT, STEPS, agent_name};
use super::examples;
use super::files::{self, Files};
use super::frontmatter::Document;
use super::globs::RuleScope;
use super::options::Options;
use super::problem::{Place, Problem};
use super::rule::{Origin, Rule};
use crate::domain::severity::Severity;
use crate::domain::text;

const DEFAULT_FOLDER: &str = ".review/rules";
const KEYS: [&str; 9] = ["id", "title", "agents", "severity", "priority", "enabled", "tags", "files", "min-rust"];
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
    let names: Vec<_> = files
        .paths()
        .filter_map(|path| Some((path, files::strip_ending(path.strip_prefix(folder.as_deref()?)?, ".md")?)))
        .collect();
    if names.is_empty() && options.rules_dir.is_some() {
        let remedy = "correct `rules-dir`, and commit the rules if they are new";
        problems.push(Place::SETTINGS.error(format!("`{named}` holds no Markdown rules"), remedy));
    }

    let mut rules = Vec::new();
    for (path, default_id) in names {
        let label = format!("{shown_under}{path}");
        match files.text(path).and_then(|text| parse(&label, default_id, &text, problems)) {
            Ok(parsed) => rules.extend(parsed),
            Err(problem) => problems.push(Problem { file: label, ..problem }),
        }
    }
    rules.sort_by_key(|rule| Reverse((rule.priority, rule.severity)));
    rules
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
        if files::name_of(default_id).eq_ignore_ascii_case("readme") {
            return Ok(Vec::new());
        }
        let remedy = "start the file with three lines: `---`, `agents: [\"*\"]` and `---`";
        return Err(Place::top(file).error("the rule has no frontmatter", remedy));
    }
    warnings.extend(document.mistyped_keys(&KEYS));
    if !is_enabled(&document)? {
        return Ok(Vec::new());
    }
    let agents = agents(&document, warnings)?;
    let scope = document.globs("files")?.map(RuleScope::of).unwrap_or_default();
    let (guidance, examples) = examples::split(document.body, &scope);
    let title: Option<String> = document.get("title")?;
    if guidance.trim().is_empty() && title.is_none() {
        return Err(Place::top(file).error("the rule has no text", "say what to flag below the frontmatter"));
    }
    let id = document.get::<String>("id")?.filter(|id| id.contains(char::is_alphanumeric));
    let rule = Rule {
        title: text::one_line(title.as_deref().unwrap_or(files::name_of(file))),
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
    for name in document.list("agents")? {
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
