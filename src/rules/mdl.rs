//! `rule` blocks in `.mdl` documents.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::examples::Example;
use super::files::{self, Files};
use super::globs::{RuleGlobs, RuleScope};
use super::grep::{Grep, Unusable};
use super::mdl_syntax::{self, Block, Body};
use super::problem::{Place, Problem};
use super::rule::{Origin, Rule};

use crate::domain::text::split_commas;

const CONTEXTS_OF_A_FILE: [&str; 5] = ["imports", "importers", "siblings", "test", "similar"];
const CONTEXTS_OF_A_CHANGE: [&str; 4] = ["diff", "package", "public-api", "pr"];

/// A pattern of a few bytes can take long to compile, so all of them share this much time.
const TIME_TO_COMPILE: Duration = Duration::from_secs(5);

/// The rules of every `.mdl` document, in the order of their paths.
pub(super) fn load(files: &Files, problems: &mut Vec<Problem>) -> Vec<Rule> {
    let (mut rules, mut time_left) = (Vec::new(), TIME_TO_COMPILE);
    // Modelling tools use this ending too, so a file may never have held a rule.
    let holds_rules = |path| files.text(path).is_ok_and(|text| mdl_syntax::blocks(&text).iter().any(Block::is_mdl));
    for path in files.paths().filter(|path| files::strip_ending(path, ".mdl").is_some()) {
        match files.text_for_model(path) {
            Ok(text) => rules.extend(parse(path, &text, &mut time_left, problems)),
            Err(_) if files.is_excluded(path) && !holds_rules(path) => {}
            Err(problem) => problems.push(Problem { is_error: false, ..problem }),
        }
    }
    rules
}

fn parse(file: &str, text: &str, time_left: &mut Duration, problems: &mut Vec<Problem>) -> Vec<Rule> {
    let mut rules: Vec<Rule> = Vec::new();
    let mut follows_rule = false;
    let blocks = mdl_syntax::blocks(text);
    for block in &blocks {
        if block.is_mdl() {
            let rule = rule(file, block, time_left, problems).map_err(|problem| problems.push(problem)).ok().flatten();
            follows_rule = rule.is_some();
            rules.extend(rule);
        } else if let (true, Some(should_flag), Some(rule)) = (follows_rule, block.example_kind(), rules.last_mut()) {
            let code = block.lines.iter().flat_map(|(_, line)| [line, "\n"]).collect();
            rule.examples.push(Example::new(should_flag, block.info, code, &rule.scope));
        }
    }
    for line in mdl_syntax::stray_headers(text, &blocks) {
        let remedy = "make `rule some-id: A title` the first line of an `mdl` fence of its own";
        problems.push(Place { file, line }.warning("this is not read as the start of a rule", remedy));
    }
    rules
}

/// The block's rule, if it is of that type.
fn rule(
    file: &str,
    block: &Block,
    time_left: &mut Duration,
    warnings: &mut Vec<Problem>,
) -> Result<Option<Rule>, Problem> {
    let mut lines = block.lines.iter().copied().skip_while(|(_, line)| line.trim().is_empty());
    let Some((line, header)) = lines.next() else { return Ok(None) };
    let (head, title) = header.split_once(':').unwrap_or((header, ""));
    let mut words = head.split_whitespace();
    if !words.next().is_some_and(|word| word.eq_ignore_ascii_case("rule")) {
        return Ok(None);
    }
    let top = Place { file, line };
    let id = words.next().ok_or_else(|| top.error("the rule has no id", "start it with `rule some-id: A title`"))?;
    if !block.is_closed {
        return Err(top.error(format!("the block of `{id}` never ends"), "close it with three backticks"));
    }

    let body = Body::parse(&lines.collect::<Vec<_>>());
    for &(line, key) in &body.near_fields {
        let remedy = format!("start the line with one of {}, indented like the others", mdl_syntax::KEYS.join(", "));
        warnings.push(Place { file, line }.warning(format!("`{key}` is read as prose, not as a field"), remedy));
    }
    if let Some(line) = block.inner_fence {
        let remedy = "open and close the rule with four backticks";
        warnings.push(Place { file, line }.warning(format!("`{id}` ends where this code does"), remedy));
    }
    let place = |key| Place { file, line: body.line_of(key).unwrap_or(line) };
    let choice = |key, choices: [&'static str; 2]| match body.scalar(key) {
        None => Ok(choices[0]),
        Some(word) => choices.into_iter().find(|choice| choice.eq_ignore_ascii_case(word)).ok_or_else(|| {
            place(key).error(format!("`{key}` of `{id}` is `{word}`"), format!("write {}", choices.join(" or ")))
        }),
    };
    let prose = body.prose.join("\n");
    if prose.trim().is_empty() {
        return Err(top.error(format!("`{id}` has no prose"), "say what to flag, and what to leave alone"));
    }
    if body.list("files").is_empty() {
        return Err(place("files").error(format!("`{id}` names no files"), "add a line such as `files: src/**/*.ts`"));
    }
    let folder = if choice("scope", ["dir", "repo"])? == "dir" { files::folder_of(file) } else { "" };
    let globs = RuleGlobs::new(folder, body.list("files"), place("files"))?.hiding_dot_files();
    let severity = body.scalar("severity").unwrap_or("warn");
    let severity = severity
        .parse()
        .map_err(|_| place("severity").error(format!("`severity` of `{id}` is `{severity}`"), "write warn or error"))?;
    choice("system-one", ["on", "off"])?;
    let spans_change = choice("unit", ["file", "pr"])? == "pr";
    let context: Vec<_> = body.list("context").iter().flat_map(|line| split_commas(line)).map(String::from).collect();
    check_context(&context, spans_change, place("context"))?;

    let guidance = format!("{}\n\n{}", prose.trim(), body.scalar("question").unwrap_or_default());
    Ok(Some(Rule {
        title: if title.trim().is_empty() { id } else { title.trim() }.into(),
        severity,
        source: Some(file.into()),
        line,
        spans_change,
        context,
        scope: RuleScope::of(globs),
        grep: body.scalar("grep").and_then(|pattern| grep(pattern, place("grep"), time_left, warnings)).map(Arc::new),
        ..Rule::new(Origin::Mdl, id, &guidance)
    }))
}

fn check_context(context: &[String], spans_change: bool, place: Place) -> Result<(), Problem> {
    let of_a_file = if spans_change { &[][..] } else { &CONTEXTS_OF_A_FILE };
    let allowed = [&CONTEXTS_OF_A_CHANGE, of_a_file].concat();
    match context.iter().find(|kind| !allowed.contains(&kind.as_str())) {
        Some(kind) => {
            Err(place.error(format!("`{kind}` is no context for this unit"), format!("use {}", allowed.join(", "))))
        }
        None => Ok(()),
    }
}

/// None if the pattern cannot be run. The rule then reads all its files, so that it misses none.
fn grep(pattern: &str, place: Place, time_left: &mut Duration, warnings: &mut Vec<Problem>) -> Option<Grep> {
    let start = Instant::now();
    let compiled = if time_left.is_zero() { Err(Unusable::TooComplex) } else { Grep::regex(pattern) };
    *time_left = time_left.saturating_sub(start.elapsed());
    let flags = pattern.strip_prefix('/').and_then(|rest| rest.rsplit_once('/')).map_or("", |(_, flags)| flags);
    if !flags.is_empty() && flags.chars().all(|flag| "gimsu".contains(flag)) {
        warnings.push(place.warning("the slashes and flags of `grep` are matched as text", "write the bare pattern"));
    }
    match compiled {
        Ok(grep) => Some(grep),
        Err(Unusable::NoRegex) => {
            let message = "`grep` is not a regular expression, so it is matched as plain text";
            warnings.push(place.warning(message, "put a backslash before each bracket that stands for itself"));
            Some(Grep::Literal(pattern.into()))
        }
        Err(Unusable::TooComplex) => {
            warnings.push(place.warning("`grep` is too complex, so the rule reads all its files", "simplify it"));
            None
        }
    }
}
