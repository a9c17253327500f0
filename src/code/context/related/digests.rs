//! Files that relate to a change as a whole, each cut down to its telling lines.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;

use super::corpus::Corpus;
use super::imports::Age;
use super::need::{NEEDS, Relation};
use super::snippet::{Reason, Snippet, unmasked};
use super::symbols::Symbols;
use crate::code::context::lexical;
use crate::code::language::{CheckFile, Language, Pattern};
use crate::code::syntax::indentation::indent;
use crate::domain::tree::Tree;

const MAX_DIGEST_BYTES: usize = 1100;
const MAX_LINE_BYTES: usize = 200;
const MAX_FILES: usize = 8;
const MAX_IMPORTS: usize = 24;
/// An import that names more files is a package.
const MAX_MODULE_FILES: usize = 2;
const MAX_CI_FILES: usize = 3;
/// The names of the workflows that are likeliest to check a change, best first.
const CI_NAMES: [&str; 7] = ["lint", "ci", "check", "test", "build", "pr", "commit"];

/// What some imported modules declare: those that lack a name which the change imports from them, and those that it
/// starts to import, unless they are in `found` and so have snippets already.
pub(super) fn imported<'a>(
    batch: &[Symbols],
    corpus: &Corpus<'a>,
    found: &HashSet<&str>,
    head: &dyn Tree,
) -> Vec<Snippet<'a>> {
    let origins = batch.iter().filter(|file| !file.language.test_paths.is_match(&file.path));
    let imports = origins.flat_map(|origin| origin.imports.iter().zip(&corpus.targets[origin.path.as_str()]));
    let changed =
        imports.filter(|(import, files)| import.age != Age::Unchanged && (1..=MAX_MODULE_FILES).contains(&files.len()));
    let mut scores: BTreeMap<&str, f32> = BTreeMap::new();
    for (import, files) in changed.take(MAX_IMPORTS) {
        let paths = || files.iter().map(|&file| corpus.paths[file].as_str()).filter(|path| !is_in(batch, path));
        let texts: Vec<String> = paths().filter_map(|path| unmasked(head, path)).collect();
        let mut names = import.names.iter().filter(|name| lexical::is_compound(name) && !import.module.contains(*name));
        if names.any(|name| texts.iter().all(|text| !text.contains(name))) {
            scores.extend(paths().map(|path| (path, 1.2)));
        } else if import.age == Age::New {
            paths().filter(|path| !found.contains(path)).for_each(|path| _ = scores.entry(path).or_insert(0.5));
        }
    }
    let declarations = |(path, score): (&'a str, f32)| {
        let language = Language::of(path)?;
        let reason = Reason {
            relation: Relation::Reference,
            subject: path,
            wording: "is named by the change, and declares".into(),
            score,
        };
        let declares =
            |line: &str| indent(line) <= 4 && language.declared(line).is_some() || line.starts_with("export ");
        digest(path, head, reason, |_, lines| {
            (0..lines.len()).filter(|&at| lexical::is_searchable(language, lines[at]) && declares(lines[at])).collect()
        })
    };
    scores.into_iter().filter_map(declarations).collect()
}

/// How the changed files are built and checked.
pub(super) fn tooling<'a>(batch: &[Symbols], corpus: &Corpus<'a>, head: &dyn Tree) -> Vec<Snippet<'a>> {
    // Each file, with how many of the changed files it governs.
    let mut files: BTreeMap<&str, (Option<&Pattern>, usize)> = BTreeMap::new();
    for origin in batch {
        for check in &origin.language.checks {
            if let Some(path) = nearest(corpus.paths, &origin.path, check) {
                files.entry(path).or_insert((check.part.as_ref(), 0)).1 += 1;
            }
        }
    }
    let mut files: Vec<_> = files.into_iter().collect();
    files.sort_by_key(|(_, (_, governed))| usize::MAX - governed);
    let checks = files.into_iter().take(MAX_FILES).map(|(path, (part, _))| (path, part, "configures checks"));
    let has_code = batch.iter().any(|file| file.language.is_searchable() && !file.language.is_config);
    let workflows = if has_code { workflows(corpus.paths) } else { Vec::new() };
    let workflows = workflows.into_iter().map(|path| (path, Some(&NEEDS.paths.ci_commands), "runs checks"));
    let snippet = |(path, part, wording): (&'a str, Option<&Pattern>, &str)| {
        let reason = Reason { relation: Relation::Tooling, subject: path, wording: wording.into(), score: 0.9 };
        match part {
            // Lines that a pattern has picked are inside no secret of several lines, so the rest need not be masked.
            Some(part) => digest(path, head, reason, |text, _| lines_of(text, part)).map(Snippet::without_the_rest),
            None => digest(path, head, reason, |_, lines| (0..lines.len()).collect()),
        }
    };
    checks.chain(workflows).filter(|(path, ..)| !is_in(batch, path)).filter_map(snippet).collect()
}

fn nearest<'a>(paths: &'a [String], origin: &str, check: &CheckFile) -> Option<&'a str> {
    let starts =
        lexical::folders(origin).flat_map(|folder| check.names.iter().map(move |name| format!("{folder}{name}")));
    starts.into_iter().find_map(|start| {
        let path = paths.get(paths.partition_point(|path| *path < start))?;
        path.strip_prefix(&start).is_some_and(|rest| !rest.contains('/')).then_some(path.as_str())
    })
}

fn workflows(paths: &[String]) -> Vec<&str> {
    let rank = |path: &str| {
        let words = lexical::parts(lexical::stem(path));
        let best = CI_NAMES.iter().position(|name| words.iter().any(|word| word.trim_end_matches('s') == *name));
        best.or((!path.contains("/workflows/")).then_some(0)).map(|best| (words.len(), best))
    };
    let mut found: Vec<_> = paths
        .iter()
        .filter(|path| NEEDS.paths.ci.is_match(path))
        .filter_map(|path| Some((rank(path)?, &**path)))
        .collect();
    found.sort_unstable();
    found.into_iter().take(MAX_CI_FILES).map(|(_, path)| path).collect()
}

/// The lines that `select` picks, without comments, bare brackets and repeats, as far as they fit.
fn digest<'a>(
    path: &'a str,
    head: &dyn Tree,
    reason: Reason<'a>,
    select: impl Fn(&str, &[&str]) -> Vec<usize>,
) -> Option<Snippet<'a>> {
    let text: Rc<str> = unmasked(head, path)?.into();
    let all: Vec<&str> = text.lines().collect();
    let (mut seen, mut room, mut kept) = (HashSet::new(), MAX_DIGEST_BYTES, Vec::new());
    for line in select(&text, &all) {
        let Some(code) = all.get(line).map(|text| text.trim()) else { continue };
        let is_comment = code.starts_with("//") || code.starts_with("# ");
        if !is_comment && code.len() <= MAX_LINE_BYTES && code.contains(char::is_alphanumeric) && seen.insert(code) {
            let Some(left) = room.checked_sub(all[line].len()) else { break };
            room = left;
            kept.push(line);
        }
    }
    (!kept.is_empty()).then(|| Snippet::new(path, &text, &all, kept, reason))
}

/// The lines that a pattern's matches touch.
fn lines_of(text: &str, part: &Pattern) -> Vec<usize> {
    let ends: Vec<usize> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    let line = |offset: usize| ends.partition_point(|&end| end < offset);
    let lines = part.spans(text).into_iter().flat_map(|span| line(span.start)..=line(span.end.saturating_sub(1)));
    Vec::from_iter(lines.collect::<BTreeSet<_>>())
}

fn is_in(batch: &[Symbols], path: &str) -> bool {
    batch.iter().any(|file| file.path == path)
}
