//! Files that teams wrote for other tools and for people: `AGENTS.md`, `CLAUDE.md`, `REVIEW.md` and their kin.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use pulldown_cmark::{Event, Parser, Tag};

use super::files::{self, Files};
use super::frontmatter::Document;
use super::globs::{RuleGlobs, RuleScope};
use super::problem::{Place, Problem};
use super::rule::{Origin, Rule};

/// What is kept of one file.
pub(super) const MAX_FILE_BYTES: usize = 80 * 1024;
/// How many files one instruction file may bring in, itself included.
const MAX_LINKED_FILES: usize = 50;

/// Ordered by how much each has to do with review, since the last are left out of a full prompt.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Review,
    Bugbot,
    Agents,
    Copilot,
    CopilotScoped,
}

/// One rule for each file, and for each file that it brings in.
pub(super) fn load(files: &Files, problems: &mut Vec<Problem>) -> Vec<Rule> {
    let mut found: Vec<_> = files.paths().filter_map(|path| Some((recognise(path)?, path))).collect();
    found.sort_by_key(|&((kind, folder), path)| (kind, folder.len(), path));
    let mut loader = Loader { files, problems, rules: Vec::new(), folders_by_text: BTreeMap::new() };
    for ((kind, folder), path) in found {
        if let Err(problem) = loader.read(kind, folder, path) {
            // These files belong to other tools, so they never fail our lint.
            loader.problems.push(Problem { is_error: false, ..problem });
        }
    }
    loader.rules
}

/// A rule from instructions, cut to size.
pub(super) fn rule(id: &str, text: &str, scope: RuleScope, place: Place, warnings: &mut Vec<Problem>) -> Rule {
    let kept = &text[..text.floor_char_boundary(MAX_FILE_BYTES)];
    if kept.len() < text.len() {
        let message = format!("only the first {} KiB of these instructions are used", MAX_FILE_BYTES >> 10);
        warnings.push(place.warning(message, "shorten them, or split them by folder"));
    }
    let source = Some(place.file.into());
    Rule { title: place.file.into(), source, line: place.line, scope, ..Rule::new(Origin::Instructions, id, kept) }
}

/// The kind of an instruction file, and the folder that it governs.
fn recognise(path: &str) -> Option<(Kind, &str)> {
    let before = |ending| files::strip_ending(path, ending).filter(|folder| *folder == files::folder_of(folder));
    // Below the root, `agents.md` or `review.md` is more often a page about that subject.
    let named = |name| before(name).filter(|folder| folder.is_empty() || path.ends_with(name));
    let scoped = || {
        let (folder, _) = files::strip_ending(path, ".instructions.md")?.split_once(".github/instructions/")?;
        (folder == files::folder_of(folder)).then_some(folder)
    };
    let kinds = [
        (Kind::Review, named("REVIEW.md").filter(|folder| !folder.contains(".agents/reviews/"))),
        (Kind::Bugbot, before(".cursor/BUGBOT.md")),
        (Kind::Agents, named("AGENTS.md").or(before(".claude/CLAUDE.md")).or(named("CLAUDE.md"))),
        (Kind::Copilot, before(".github/copilot-instructions.md")),
        (Kind::CopilotScoped, scoped()),
    ];
    kinds.into_iter().find_map(|(kind, folder)| Some((kind, folder?)))
}

struct Loader<'a> {
    files: &'a Files<'a>,
    problems: &'a mut Vec<Problem>,
    rules: Vec<Rule>,
    /// The folders that each text already governs, so that links and copies are read once.
    folders_by_text: BTreeMap<String, Vec<String>>,
}

impl Loader<'_> {
    fn read(&mut self, kind: Kind, folder: &str, path: &str) -> Result<(), Problem> {
        let text = self.files.text(path)?;
        if kind == Kind::CopilotScoped {
            let document = Document::parse(path, &text)?;
            if !document.list("excludeAgent")?.iter().any(|agent| agent.eq_ignore_ascii_case("code-review")) {
                self.add(path, document.body, apply_to(&document, folder)?);
            }
        } else if !(kind == Kind::Review && is_report(path, &text)) {
            self.read_with_links(kind, folder, path, text);
        }
        Ok(())
    }

    fn read_with_links(&mut self, kind: Kind, folder: &str, path: &str, text: String) {
        let mut seen = BTreeSet::from([path.to_owned()]);
        let mut pending = VecDeque::from([(path.to_owned(), text)]);
        while let Some((path, text)) = pending.pop_front() {
            let real_path = self.files.resolve(&path).unwrap_or_else(|_| path.clone());
            for (line, target) in links(kind, &text) {
                let place = Place { file: &path, line };
                if seen.len() >= MAX_LINKED_FILES {
                    let message = format!("only {MAX_LINKED_FILES} linked files are read");
                    self.problems.push(place.warning(message, "link to fewer"));
                    break;
                }
                let from = if target.starts_with('/') { "" } else { files::folder_of(&real_path) };
                let linked = files::join(from, &target).unwrap_or_else(|| target.clone());
                if !seen.insert(linked.clone()) {
                    continue;
                }
                match self.files.text(&linked) {
                    Ok(text) => pending.push_back((linked, text)),
                    Err(Problem { message, .. }) => {
                        self.problems.push(place.warning(format!("{target} {message}"), "correct or remove the link"));
                    }
                }
            }
            self.add(&path, &text, RuleScope { folder: folder.into(), ..RuleScope::default() });
        }
    }

    fn add(&mut self, path: &str, text: &str, scope: RuleScope) {
        if text.lines().all(|line| line.trim().is_empty() || import(line).is_some()) {
            return;
        }
        let folders = self.folders_by_text.entry(crate::domain::text::digest([text.trim()])).or_default();
        if scope.files.is_none() && scope.skip.is_none() {
            if folders.iter().any(|folder| scope.folder.starts_with(folder)) {
                return;
            }
            folders.push(scope.folder.clone());
        }
        // A file that several folders bring in is a rule for each of them.
        let id = if path.starts_with(&scope.folder) { path.into() } else { format!("{}{path}", scope.folder) };
        self.rules.push(rule(&id, text, scope, Place::top(path), self.problems));
    }
}

fn apply_to(document: &Document, folder: &str) -> Result<RuleScope, Problem> {
    let compile = |key, patterns: Vec<String>| {
        // People write `*.py` for Python files anywhere.
        let anywhere = |glob: String| if glob.contains(['/', '!']) { glob } else { format!("**/{glob}") };
        let patterns: Vec<_> = patterns.into_iter().map(anywhere).collect();
        (!patterns.is_empty()).then(|| RuleGlobs::new(folder, &patterns, document.place(key)).map(Arc::new)).transpose()
    };
    let mut patterns = document.list("applyTo")?;
    // "Everything" is no reason to review images and prose.
    if patterns.iter().all(|pattern| matches!(pattern.as_str(), "*" | "**" | "**/*" | "**/*.*")) {
        patterns.clear();
    }
    let (files, skip) = (compile("applyTo", patterns)?, compile("exclude", document.list("exclude")?)?);
    Ok(RuleScope { folder: folder.into(), files, skip })
}

/// Whether a `REVIEW.md` is the result of a review rather than a guide to one.
fn is_report(path: &str, text: &str) -> bool {
    text.starts_with("# Branch Review:")
        || Document::parse(path, text).is_ok_and(|document| document.list("isFinalized").is_ok_and(|it| !it.is_empty()))
}

/// The Markdown files that the file's own tool would read with it, each with the line that names it.
fn links(kind: Kind, text: &str) -> Vec<(u32, String)> {
    let lines = (1..).zip(text.lines());
    match kind {
        Kind::Agents => lines.filter_map(|(number, line)| Some((number, import(line)?.into()))).collect(),
        Kind::Bugbot => {
            lines.flat_map(|(number, line)| relative_links(line).map(move |target| (number, target))).collect()
        }
        Kind::Review | Kind::Copilot | Kind::CopilotScoped => Vec::new(),
    }
}

/// The target of a line such as `@AGENTS.md`.
fn import(line: &str) -> Option<&str> {
    line.trim().strip_prefix('@').filter(|target| is_local_markdown(target) && !target.contains([' ', '~']))
}

fn relative_links(line: &str) -> impl Iterator<Item = String> {
    Parser::new(line).filter_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. }) => {
            let target = percent_encoding::percent_decode_str(dest_url.split('#').next()?).decode_utf8().ok()?;
            is_local_markdown(&target).then(|| target.into())
        }
        _ => None,
    })
}

fn is_local_markdown(target: &str) -> bool {
    !target.contains(':') && [".md", ".mdc"].iter().any(|ending| files::strip_ending(target, ending).is_some())
}
