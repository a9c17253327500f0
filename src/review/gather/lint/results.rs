//! Turns linters' results into findings on the lines that the change adds.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::diagnostic::{Diagnostic, Report};
use super::paths::{self, Locator};
use super::{lines, reports};
use crate::domain::candidate::{Candidate, LINT_AGENT, Verdict};
use crate::domain::change::FileChange;
use crate::domain::diff::Side;
use crate::domain::text;
use crate::domain::tree::MAX_FILE_BYTES;
use crate::door::secrets;
use crate::outside::file;
use crate::review::gather::target::{Linted, Target};

const MAX_RULE_CHARS: usize = 120;
const MAX_MESSAGE_CHARS: usize = 1_000;

/// What the files of results hold.
#[derive(Default)]
struct Collected {
    /// By the repository's path, each with its linter.
    by_file: BTreeMap<String, Vec<(String, Diagnostic)>>,
    linters: BTreeSet<String>,
    /// Whether every pattern gave results, so that the absence of one means something.
    is_whole: bool,
}

/// Reads the results that the patterns name into the target. A file that cannot be read is the user's to correct.
pub fn add_lint_results(target: &mut Target, patterns: &[String]) -> Result<()> {
    if patterns.is_empty() {
        return Ok(());
    }
    let here = std::path::absolute(".")?;
    let checkout = target.root.as_deref().or(here.ancestors().find(|folder| folder.join(".git").exists()));
    let root = checkout.unwrap_or(&here).to_owned();
    let Collected { mut by_file, linters, is_whole } = collect(target, patterns, &root)?;
    let mut linted = Linted { linters, ..Linted::default() };
    for file in &target.change.files {
        let added: BTreeSet<u32> = file.changed(Side::Right).map(|(line, _)| line).collect();
        let to_head = line_numbers(target, file, &root, &added);
        if is_whole && added.is_subset(&to_head.values().copied().collect()) {
            linted.files.insert(file.path.clone());
        }
        let placed = by_file.remove(&file.path).into_iter().flatten().filter_map(|(linter, diagnostic)| {
            let line = *to_head.get(&diagnostic.line).filter(|line| added.contains(line))?;
            Some(Candidate { linters: [linter].into(), ..finding(&file.path, line, &diagnostic) })
        });
        linted.findings.extend(said_once(placed));
    }
    target.linted = linted;
    Ok(())
}

fn collect(target: &mut Target, patterns: &[String], root: &Path) -> Result<Collected> {
    let (mut files, mut gaps) = (BTreeSet::<PathBuf>::new(), Vec::new());
    for pattern in patterns {
        let matching = reports::matching(pattern)?;
        gaps.extend(matching.is_empty().then(|| format!("No file matches `{pattern}` in `lint-results`.")));
        files.extend(matching);
    }
    let changed = target.change.files.iter().map(|file| file.path.clone());
    let known: BTreeSet<String> = target.head.tree.paths().into_iter().chain(changed).collect();
    let (locator, mut collected) = (Locator::new(&root.to_string_lossy(), Vec::from_iter(known)), Collected::default());
    for path in files {
        let (name, whole) = (path.display(), std::path::absolute(&path)?);
        let inside = paths::normal(&whole.strip_prefix(root).unwrap_or(&whole).to_string_lossy());
        // Results that a pull request brings along would speak in our name, and tell the agents what to pass over.
        if target.conversation.is_some() && target.change.file(&inside).is_some() {
            gaps.push(format!("`{name}` is part of the change, so it was not read as a linter's results."));
            continue;
        }
        if target.conversation.is_some() && file::link_in(root, Path::new(&inside)).is_some() {
            gaps.push(format!("`{name}` lies behind a symbolic link, so it was not read as a linter's results."));
            continue;
        }
        let Some(reports) = reports::read(&path)? else {
            gaps.push(format!("`{name}` of `lint-results` is empty."));
            continue;
        };
        let diagnostics = reports.iter().flat_map(|report| &report.diagnostics);
        let written: BTreeSet<&str> = diagnostics.map(|diagnostic| diagnostic.path.as_str()).collect();
        let located = locator.locate(written.clone(), &inside);
        if located.is_empty() && !written.is_empty() {
            gaps.push(format!("No result in `{name}` names a file of this repository. Run the linter at its root."));
        }
        for Report { linter, diagnostics } in &reports {
            // A linter that gives no name is known by the file that it writes. The digest keeps our marker small.
            let linter = text::digest([if linter.is_empty() { &inside } else { linter }]);
            for diagnostic in diagnostics {
                if let Some(file) = located.get(diagnostic.path.as_str()) {
                    collected.by_file.entry(file.clone()).or_default().push((linter.clone(), diagnostic.clone()));
                }
            }
            collected.linters.insert(linter);
        }
    }
    collected.is_whole = gaps.is_empty();
    target.notes.extend(gaps);
    Ok(collected)
}

/// From the linter's line numbers to the head's. It saw what is checked out; with no checkout, the head is assumed.
fn line_numbers(target: &Target, file: &FileChange, root: &Path, added: &BTreeSet<u32>) -> HashMap<u32, u32> {
    let path = root.join(&file.path);
    let is_plain = file::link_in(root, Path::new(&file.path)).is_none()
        && path.metadata().is_ok_and(|about| about.is_file() && about.len() <= 2 * MAX_FILE_BYTES as u64);
    let seen = is_plain.then(|| std::fs::read(&path).ok()).flatten();
    match (seen, target.head.tree.text(&file.path)) {
        (Some(seen), Ok(head)) => lines::to_head(&text::decode(&seen), &head),
        // Some other commit is checked out, which lacks the file.
        (None, Ok(_)) if root.join(".git").exists() => HashMap::new(),
        _ => added.iter().map(|&line| (line, line)).collect(),
    }
}

fn finding(path: &str, line: u32, diagnostic: &Diagnostic) -> Candidate {
    let tidy = |words: &str, limit| text::shorten(&text::one_line(&secrets::mask(words)), limit).into_owned();
    let rule =
        Some(tidy(&diagnostic.rule, MAX_RULE_CHARS)).filter(|rule| !rule.is_empty()).unwrap_or(LINT_AGENT.into());
    let issue = Some(tidy(&diagnostic.message, MAX_MESSAGE_CHARS)).filter(|issue| !issue.is_empty());
    let (issue, fix) =
        (issue.unwrap_or_else(|| format!("This breaks `{rule}`.")), tidy(&diagnostic.help, MAX_MESSAGE_CHARS));
    let comment = if fix.is_empty() { issue.clone() } else { format!("{issue}\n\nHelp: {fix}") };
    let finding = Candidate::new(&rule, LINT_AGENT, path, diagnostic.severity);
    Candidate { line: Some(line), issue, comment, fix, verdict: Verdict::BuiltIn, ..finding }
}

/// A later run knows a result by its rule and its line, so one file's results that share both become one finding.
/// So do those that two linters, or two builds of one file, word alike.
fn said_once(findings: impl Iterator<Item = Candidate>) -> Vec<Candidate> {
    let mut by_line: BTreeMap<Option<u32>, Vec<Candidate>> = BTreeMap::new();
    for finding in findings {
        let neighbours = by_line.entry(finding.line).or_default();
        let Some(first) = neighbours.iter_mut().find(|first| first.id == finding.id || first.issue == finding.issue)
        else {
            neighbours.push(finding);
            continue;
        };
        first.linters.extend(finding.linters);
        first.severity = first.severity.max(finding.severity);
        if !first.comment.contains(&finding.issue) && first.comment.len() < MAX_MESSAGE_CHARS {
            first.comment += &format!("\n\n{}", finding.comment);
        }
    }
    by_line.into_values().flatten().collect()
}
