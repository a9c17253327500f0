//! `rule` blocks in `.mdl` documents.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::examples::Example;
use super::files::{self, Files};
use super::globs::{RuleGlobs, RuleScope};
use super::grep::Grep;
use super::problem::{Place, Problem};
use super::rule::{Origin, Rule};
use crate::domain::severity::Severity;
use crate::domain::text::split_commas;

const KEYS: [&str; 8] = ["files", "grep", "severity", "scope", "unit", "context", "question", "system-one"];
const CONTEXTS_OF_A_FILE: [&str; 5] = ["imports", "importers", "siblings", "test", "similar"];
const CONTEXTS_OF_A_CHANGE: [&str; 4] = ["diff", "package", "public-api", "pr"];

/// The rules of every `.mdl` document, in the order of their paths.
pub(super) fn load(files: &Files, problems: &mut Vec<Problem>) -> Vec<Rule> {
    let mut rules = Vec::new();
    for path in files.paths().filter(|path| files::strip_ending(path, ".mdl").is_some()) {
        match files.text(path) {
            Ok(text) => rules.extend(parse(path, &text, problems)),
            // Modelling tools use this ending too, so it may never have held a rule.
            Err(problem) => problems.push(Problem { is_error: false, ..problem }),
        }
    }
    rules
}

type Line<'a> = (u32, &'a str);

/// A fenced block.
struct Block<'a> {
    info: &'a str,
    lines: Vec<Line<'a>>,
    is_closed: bool,
}

/// A rule's prose, and its fields by key.
#[derive(Default)]
struct Body<'a> {
    prose: Vec<&'a str>,
    fields: BTreeMap<&'static str, Field>,
}

struct Field {
    line: u32,
    values: Vec<String>,
}

fn parse(file: &str, text: &str, problems: &mut Vec<Problem>) -> Vec<Rule> {
    let mut rules: Vec<Rule> = Vec::new();
    let mut follows_rule = false;
    for block in blocks(text) {
        if block.info == "mdl" {
            let rule = rule(file, &block, problems).map_err(|problem| problems.push(problem)).ok().flatten();
            follows_rule = rule.is_some();
            rules.extend(rule);
        } else if let (true, Some(should_flag), Some(rule)) = (follows_rule, example_kind(block.info), rules.last_mut())
        {
            let code = block.lines.iter().flat_map(|(_, line)| [line, "\n"]).collect();
            rule.examples.push(Example::new(should_flag, block.info, code, &rule.scope));
        }
    }
    rules
}

/// Examples stand outside the `mdl` fence, where other readers of the format pass over them.
fn example_kind(info: &str) -> Option<bool> {
    info.split_whitespace().find_map(|word| match word {
        "flag" => Some(true),
        "leave-alone" => Some(false),
        _ => None,
    })
}

fn blocks(text: &str) -> Vec<Block<'_>> {
    let mut blocks: Vec<Block> = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let info = line.trim().strip_prefix("```").map(str::trim);
        match (info, blocks.last_mut().filter(|block| !block.is_closed)) {
            (Some(""), Some(open)) => open.is_closed = true,
            (Some(info), open) if info == "mdl" || (open.is_none() && example_kind(info).is_some()) => {
                blocks.push(Block { info, lines: Vec::new(), is_closed: false });
            }
            (_, Some(open)) => open.lines.push((number, line)),
            (_, None) => {}
        }
    }
    blocks
}

/// The block's rule, if it is of that type.
fn rule(file: &str, block: &Block, warnings: &mut Vec<Problem>) -> Result<Option<Rule>, Problem> {
    let mut lines = block.lines.iter().copied().skip_while(|(_, line)| line.trim().is_empty());
    let Some((line, header)) = lines.next() else { return Ok(None) };
    let (head, title) = header.split_once(':').unwrap_or((header, ""));
    let mut words = head.split_whitespace();
    if words.next() != Some("rule") {
        return Ok(None);
    }
    let top = Place { file, line };
    let id = words.next().ok_or_else(|| top.error("the rule has no id", "start it with `rule some-id: A title`"))?;
    if !block.is_closed {
        return Err(top.error(format!("the block of `{id}` never ends"), "close it with three backticks"));
    }

    let body = Body::parse(&lines.collect::<Vec<_>>());
    let place = |key| Place { file, line: body.fields.get(key).map_or(line, |field| field.line) };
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
        grep: body.scalar("grep").map(|pattern| Arc::new(grep(pattern, place("grep"), warnings))),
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

fn grep(pattern: &str, place: Place, warnings: &mut Vec<Problem>) -> Grep {
    Grep::regex(pattern).unwrap_or_else(|| {
        let message = "`grep` is not a regular expression, so it is matched as plain text";
        warnings.push(place.warning(message, "put a backslash before each bracket that stands for itself"));
        Grep::Literal(pattern.into())
    })
}

impl<'a> Body<'a> {
    fn parse(lines: &[Line<'a>]) -> Self {
        let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
        let margin = lines.iter().filter(|(_, line)| !line.trim().is_empty()).map(|(_, line)| indent(line)).min();
        let mut body = Self::default();
        let mut open_list = None;
        for &(number, line) in lines {
            let line = line.get(margin.unwrap_or(0)..).unwrap_or_default().trim_end();
            let item = line.trim_start().strip_prefix("- ");
            if let Some((item, field)) = item.zip(open_list.and_then(|key| body.fields.get_mut(key))) {
                field.values.push(item.trim().into());
            } else if let Some((key, value)) = field(line) {
                let field = body.fields.entry(key).or_insert(Field { line: number, values: Vec::new() });
                field.line = number;
                field.values.extend((!value.is_empty()).then(|| value.into()));
                open_list = matches!(key, "files" | "context").then_some(key);
            } else {
                body.prose.push(line);
                open_list = None;
            }
        }
        body
    }

    fn list(&self, key: &str) -> &[String] {
        self.fields.get(key).map_or(&[], |field| &field.values)
    }

    /// Of a repeated field, the last.
    fn scalar(&self, key: &str) -> Option<&str> {
        self.list(key).last().map(String::as_str)
    }
}

/// A line's key and value. With a capital it is a field only if it cannot be a sentence, like `Scope: tests only`.
fn field(line: &str) -> Option<(&'static str, &str)> {
    let (written, value) = line.split_once(':').map(|(key, value)| (key.trim_end(), value.trim()))?;
    let key = KEYS.into_iter().find(|key| key.eq_ignore_ascii_case(written))?;
    let is_plainly_a_field = || match key {
        "severity" => value.parse::<Severity>().is_ok(),
        "scope" => value.eq_ignore_ascii_case("dir") || value.eq_ignore_ascii_case("repo"),
        "files" | "grep" => !value.contains(' '),
        _ => false,
    };
    (written == key || is_plainly_a_field()).then_some((key, value))
}
