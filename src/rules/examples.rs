//! The code samples with which a rule is tested.

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Parser, Tag};
use serde::Serialize;

use super::globs::RuleScope;
use crate::code::language::paths_for_fence;
use crate::domain::tree::file_name;

/// Bounds the expansion of a glob's braces.
const MAX_SAMPLE_STEPS: usize = 256;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Example {
    pub should_flag: bool,
    /// A path that the rule reaches.
    pub path: String,
    pub code: String,
}

impl Example {
    /// `info` is what follows the opening fence: a language, and perhaps `path=src/lib.rs`.
    pub(super) fn new(should_flag: bool, info: &str, code: String, scope: &RuleScope) -> Self {
        let path = match info.split_whitespace().find_map(|word| word.strip_prefix("path=")) {
            Some(path) => path.into(),
            None => path_for(info.split([' ', ',']).next().unwrap_or_default(), scope),
        };
        Self { should_flag, path, code }
    }
}

/// Separates a rule's guidance from its `## Flag` and `## Leave alone` sections.
/// Such a section that holds no fenced code is prose, and stays in the guidance.
pub(super) fn split(body: &str, scope: &RuleScope) -> (String, Vec<Example>) {
    let (mut guidance, mut examples) = (String::new(), Vec::new());
    for section in sections(body) {
        let heading = section.lines().next().unwrap_or_default().trim_end().to_lowercase();
        let found = match heading.as_str() {
            "## flag" => fenced(section, true, scope),
            "## leave alone" => fenced(section, false, scope),
            _ => Vec::new(),
        };
        if found.is_empty() {
            guidance.push_str(section);
        } else {
            guidance.push_str(&prose_of(section));
        }
        examples.extend(found);
    }
    (guidance, examples)
}

/// What a section of examples says beside them, under its heading. Empty if it says nothing.
fn prose_of(section: &str) -> String {
    let (mut prose, mut done) = (String::new(), 0);
    for (event, range) in Parser::new(section).into_offset_iter() {
        if matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_)))) {
            prose += &section[done..range.start];
            done = range.end;
        }
    }
    prose += &section[done..];
    if prose.trim().lines().count() > 1 { prose } else { String::new() }
}

/// The text, cut before each heading of the first two levels.
fn sections(body: &str) -> Vec<&str> {
    let headings = Parser::new(body).into_offset_iter().filter_map(|(event, range)| match event {
        Event::Start(Tag::Heading { level: HeadingLevel::H1 | HeadingLevel::H2, .. }) => Some(range.start),
        _ => None,
    });
    let cuts: Vec<_> = [0].into_iter().chain(headings).chain([body.len()]).collect();
    cuts.windows(2).filter_map(|pair| body.get(pair[0]..pair[1])).collect()
}

fn fenced(section: &str, should_flag: bool, scope: &RuleScope) -> Vec<Example> {
    let (mut events, mut examples) = (Parser::new(section), Vec::new());
    while let Some(event) = events.next() {
        if let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) = event {
            let code = events.by_ref().map_while(|event| match event {
                Event::Text(text) => Some(text.into_string()),
                _ => None,
            });
            examples.push(Example::new(should_flag, &info, code.collect(), scope));
        }
    }
    examples
}

/// A path in the scope, with the language's ending if the scope allows it.
fn path_for(language: &str, scope: &RuleScope) -> String {
    let likely = paths_for_fence(language);
    let endings: Vec<_> = likely.iter().map(|path| path.rfind('.').map_or(path.as_str(), |dot| &path[dot..])).collect();
    let usual = likely[0].clone();
    if scope.admits(&usual) {
        return usual;
    }
    let samples = scope.files.iter().flat_map(|files| files.samples.get_or_init(|| samples(files.included())));
    let name = file_name(&usual);
    let named = |sample: &String| {
        if sample.is_empty() || sample.ends_with('/') { format!("{sample}{name}") } else { sample.clone() }
    };
    let mut paths = samples.map(named).filter(|path| scope.admits(path)).peekable();
    let first = paths.peek().cloned();
    paths.find(|path| endings.iter().any(|ending| path.ends_with(ending))).or(first).unwrap_or(usual.clone())
}

/// Paths that the globs are likely to match, one for each choice in their braces. Where any name will do, the folder.
fn samples(patterns: &[String]) -> Vec<String> {
    let (mut pending, mut paths) = (Vec::from_iter(patterns.iter().rev().cloned()), Vec::new());
    for _ in 0..MAX_SAMPLE_STEPS {
        let Some(glob) = pending.pop() else { break };
        let innermost = |open, close| {
            let (before, after) = glob.split_once(close)?;
            before.rsplit_once(open).map(|(before, inside)| (before, inside, after))
        };
        if let Some((before, choices, after)) = innermost('{', '}') {
            pending.extend(choices.rsplit(',').map(|choice| format!("{before}{choice}{after}")));
        } else if let Some((before, class, after)) = innermost('[', ']') {
            pending.push(format!("{before}{}{after}", class.chars().next().unwrap_or('x')));
        } else {
            let glob = glob.replace("**/", "").replace("**", "*").replace('?', "x");
            let open_ended = glob.strip_suffix('*').filter(|start| start.is_empty() || start.ends_with('/'));
            paths.push(open_ended.unwrap_or(&glob).replace('*', "example"));
        }
    }
    paths
}
