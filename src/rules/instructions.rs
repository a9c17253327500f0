//! Files that teams wrote for other tools and for people: `AGENTS.md`, `CLAUDE.md`, `REVIEW.md` and their kin.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use super::files::{self, Files};
use super::frontmatter::Document;
use super::globs::{RuleGlobs, RuleScope};
use super::imports;
use super::problem::{Place, Problem};
use super::rule::{Origin, Rule};

/// What is kept of one file.
pub(super) const MAX_FILE_BYTES: usize = 80 * 1024;
/// How many files one instruction file may bring in, itself included.
const MAX_LINKED_FILES: usize = 50;

/// Below these, `agents.md` or `review.md` in small letters is a page about that subject.
const FOLDERS_OF_PAGES: [&str; 7] = ["docs", "doc", "documentation", "content", "pages", "wiki", "blog"];

/// Ordered by how much each has to do with review, since the last are left out of a full prompt.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Review,
    Bugbot,
    Agents,
    ClaudeRule,
    Copilot,
    CopilotScoped,
}

/// One rule for each file, and for each file that it brings in.
pub(super) fn load(files: &Files, problems: &mut Vec<Problem>) -> Vec<Rule> {
    let mut found: Vec<_> = files.paths().filter_map(|path| Some((recognise(path)?, path))).collect();
    found.sort_by_key(|&((kind, folder), path)| (kind, folder.len(), path));
    let mut loader = Loader { files, problems, rules: Vec::new(), folders_by_text: BTreeMap::new() };
    // What governs only excluded files is not missed.
    found.retain(|((_, folder), _)| folder.is_empty() || !files.is_excluded(folder.trim_end_matches('/')));
    loader.problems.extend(files.paths().filter_map(misnamed));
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
    files::strip_ending(path, ".md")?;
    let before = |ending| files::strip_ending(path, ending).filter(|folder| *folder == files::folder_of(folder));
    let holds_pages =
        |folder: &str| folder.split('/').any(|name| name.starts_with('.') || FOLDERS_OF_PAGES.contains(&name));
    let named = |name| before(name).filter(|folder| path.ends_with(name) || !holds_pages(folder));
    let kinds = [
        (Kind::ClaudeRule, above(path, ".claude/rules/")),
        (Kind::Review, named("REVIEW.md").filter(|folder| !folder.contains(".agents/reviews/"))),
        (Kind::Bugbot, before(".cursor/BUGBOT.md")),
        (Kind::Agents, named("AGENTS.md").or(before(".claude/CLAUDE.md")).or(named("CLAUDE.md"))),
        (Kind::Copilot, before(".github/copilot-instructions.md")),
        (Kind::CopilotScoped, files::strip_ending(path, ".instructions.md").and(above(path, ".github/instructions/"))),
    ];
    kinds.into_iter().find_map(|(kind, folder)| Some((kind, folder?)))
}

/// The folder that holds `inner`, in any case, if the path leads through that.
fn above<'p>(path: &'p str, inner: &str) -> Option<&'p str> {
    let mut starts = [0].into_iter().chain(path.match_indices('/').map(|(slash, _)| slash + 1));
    starts.find(|&start| files::strip_start(&path[start..], inner).is_some()).map(|start| &path[..start])
}

/// A warning for a file that nearly has the name of an instruction file.
fn misnamed(path: &str) -> Option<Problem> {
    let is = |name: &str| path.eq_ignore_ascii_case(name);
    let is_page = files::strip_ending(path, ".md").is_some() && files::strip_ending(path, "/README.md").is_none();
    let remedy = if is_page && files::strip_start(path, ".github/instructions/").is_some() && recognise(path).is_none()
    {
        "end its name with `.instructions.md`"
    } else if is(".claude/rules") || is(".github/instructions") {
        "make it a folder, and link each file in it instead"
    } else if is("copilot-instructions.md") || is(".github/copilot_instructions.md") {
        "name it `.github/copilot-instructions.md`"
    } else if is("BUGBOT.md") {
        "move it to `.cursor/`"
    } else if is("AGENT.md") || is("AGENTS.txt") || is("AGENTS.markdown") {
        "name it `AGENTS.md`"
    } else {
        return None;
    };
    Some(Place::top(path).warning("is not read as instructions", remedy))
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
        let text = self.files.text_for_model(path)?;
        if matches!(kind, Kind::CopilotScoped | Kind::ClaudeRule) {
            let document = Document::parse(path, &text)?;
            if !document.list("excludeAgent")?.iter().any(|agent| agent.eq_ignore_ascii_case("code-review")) {
                self.problems.extend(document.mistyped_file_keys());
                // Blank lines stand in for the frontmatter, so that an import is reported at its line.
                let skipped = text[..text.len() - document.body.len()].matches('\n').count();
                self.read_with_links(kind, path, "\n".repeat(skipped) + document.body, &apply_to(&document, folder)?);
            }
        } else if !(kind == Kind::Review && is_report(path, &text)) {
            self.read_with_links(kind, path, text, &RuleScope { folder: folder.into(), ..RuleScope::default() });
        }
        Ok(())
    }

    fn read_with_links(&mut self, kind: Kind, first: &str, text: String, scope: &RuleScope) {
        let mut seen = BTreeSet::from([first.to_owned()]);
        let mut pending = VecDeque::from([(first.to_owned(), text)]);
        while let Some((path, text)) = pending.pop_front() {
            let real_path = self.files.resolve(&path).unwrap_or_else(|_| path.clone());
            let mut targets = imports::mentions(&text);
            if kind == Kind::Bugbot {
                targets.extend(imports::links(&text));
            }
            for (line, target) in targets {
                let place = Place { file: &path, line };
                let from = if target.starts_with('/') { "" } else { files::folder_of(&real_path) };
                let linked = files::join(from, &target).unwrap_or_else(|| target.clone());
                // Most words after an `@` are people, packages or decorators.
                if !(imports::is_markdown(&target) || self.files.contains(&linked)) || seen.contains(&linked) {
                    continue;
                }
                if seen.len() >= MAX_LINKED_FILES {
                    let message = format!("only {MAX_LINKED_FILES} linked files are read");
                    self.problems.push(place.warning(message, "link to fewer"));
                    break;
                }
                seen.insert(linked.clone());
                match self.linked_text(&linked) {
                    Ok(text) => pending.push_back((linked, text)),
                    Err(Problem { message, remedy, .. }) => {
                        self.problems.push(place.warning(format!("{target} {message}"), remedy));
                    }
                }
            }
            // A file that several others bring in is a rule for the scope of each.
            let id = match path.starts_with(&scope.folder) {
                _ if path != first && (scope.files.is_some() || scope.skip.is_some()) => format!("{first}+{path}"),
                true => path.clone(),
                false => format!("{}{path}", scope.folder),
            };
            self.add(&id, &path, &text, scope.clone());
        }
    }

    /// Only prose is brought in, since a file such as `.env` would reach the model without the care that its name earns.
    fn linked_text(&self, path: &str) -> Result<String, Problem> {
        if !imports::is_prose(&self.files.resolve(path).unwrap_or_else(|_| path.into())) {
            return Err(Place::top(path).warning("is not brought in, as it is not prose", "put its name in backticks"));
        }
        let relink = |problem: Problem| Problem { remedy: "correct or remove the link".into(), ..problem };
        self.files.text_for_model(path).map_err(|problem| if problem.is_error { relink(problem) } else { problem })
    }

    fn add(&mut self, id: &str, path: &str, text: &str, scope: RuleScope) {
        if text.lines().all(|line| line.trim().is_empty() || imports::is_only_a_mention(line)) {
            return;
        }
        let folders = self.folders_by_text.entry(crate::domain::text::digest([text.trim()])).or_default();
        if scope.files.is_none() && scope.skip.is_none() {
            if folders.iter().any(|folder| scope.folder.starts_with(folder)) {
                return;
            }
            folders.push(scope.folder.clone());
        }
        self.rules.push(rule(id, text.trim_start(), scope, Place::top(path), self.problems));
    }
}

fn apply_to(document: &Document, folder: &str) -> Result<RuleScope, Problem> {
    let compile = |place, patterns: Vec<String>| {
        // People write `*.py` for Python files anywhere.
        let anywhere = |glob: String| if glob.contains(['/', '!']) { glob } else { format!("**/{glob}") };
        let patterns: Vec<_> = patterns.into_iter().map(anywhere).collect();
        (!patterns.is_empty()).then(|| RuleGlobs::new(folder, &patterns, place).map(Arc::new)).transpose()
    };
    let (mut patterns, place) = document.file_patterns()?;
    // "Everything" is no reason to review images and prose.
    if patterns.iter().all(|pattern| matches!(pattern.as_str(), "*" | "**" | "**/*" | "**/*.*")) {
        patterns.clear();
    }
    let (files, skip) = (compile(place, patterns)?, compile(document.place("exclude"), document.list("exclude")?)?);
    Ok(RuleScope { folder: folder.into(), files, skip })
}

/// Whether a `REVIEW.md` is the result of a review rather than a guide to one.
fn is_report(path: &str, text: &str) -> bool {
    text.starts_with("# Branch Review:")
        || Document::parse(path, text).is_ok_and(|document| document.list("isFinalized").is_ok_and(|it| !it.is_empty()))
}
