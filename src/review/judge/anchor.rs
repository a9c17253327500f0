//! Ties each finding to the line that it concerns. A finding is never moved to a line that is merely near.

use std::collections::HashMap;

use super::suggestion;
use crate::code::source::Code;
use crate::domain::candidate::Candidate;
use crate::domain::change::{FileChange, FileStatus};
use crate::domain::diff::Side;
use crate::domain::fate::Why;
use crate::domain::review::Mode;
use crate::domain::text;
use crate::domain::tree::{Tree, Unreadable};
use crate::review::history::{Tracked, around};
use crate::review::plan::{ARCHITECT, Plan};
use crate::review::read::Read;

/// Checking a suggestion takes time in step with its file, so only so many are.
const MAX_SUGGESTIONS_A_FILE: usize = 50;

/// A candidate at its true place, with a fingerprint.
#[derive(Debug, Clone)]
pub struct Anchored {
    pub candidate: Candidate,
    /// Whether a comment can sit where it does.
    pub on_the_change: bool,
    pub has_file: bool,
    /// See [`around`].
    pub around: String,
    /// Why it does not count, whatever a verifier would say.
    pub barred: Option<Why>,
}

/// Anchors one run's findings, which may come in several lots.
pub struct Anchorer<'a> {
    plan: &'a Plan,
    code: &'a Code,
    /// How many findings with no line each fingerprint has had.
    lineless: HashMap<String, usize>,
    /// How many suggestions each file has had.
    suggestions: HashMap<String, usize>,
}

impl<'a> Anchorer<'a> {
    pub fn new(plan: &'a Plan, code: &'a Code) -> Self {
        Self { plan, code, lineless: HashMap::new(), suggestions: HashMap::new() }
    }

    /// What the built-in checks found.
    pub fn checks(&mut self) -> Vec<Anchored> {
        self.plan.checks.iter().map(|check| identify(self.plan, self.code, check.clone(), &mut self.lineless)).collect()
    }

    /// What an agent claims, each with its rule's say applied.
    pub fn claims(&mut self, Read { reading, candidates, .. }: &Read) -> Vec<Anchored> {
        let (plan, code) = (self.plan, self.code);
        let strays = candidates.iter().filter(|finding| !reading.rules_text.contains(&finding.id)).count();
        if strays > 0 {
            tracing::info!("{}: kept {} outside its own rules", reading.agent, text::count(strays, "finding"));
        }
        let anchor = |mut finding: Candidate| {
            finding.file = true_path(code, &finding);
            let suggestions = self.suggestions.entry(finding.file.clone()).or_default();
            *suggestions += usize::from(finding.suggestion.is_some());
            finding.suggestion.take_if(|_| *suggestions > MAX_SUGGESTIONS_A_FILE);
            place(plan, code, &mut finding);
            finding.id = reading.rule.clone().unwrap_or(finding.id);
            if let Some(rule) = plan.rules.get(&finding.id).filter(|rule| rule.fixed_severity) {
                finding.severity = rule.note.severity;
            }
            let is_outside =
                reading.rule.is_some() && plan.assignment.views_in(reading.shard).all(|view| view.path != finding.file);
            let found = identify(plan, code, finding, &mut self.lineless);
            if is_outside { Anchored { barred: Some(Why::OutsideGroup), ..found } } else { found }
        };
        candidates.iter().cloned().map(anchor).collect()
    }
}

fn is_anchored(plan: &Plan, code: &Code, finding: &Candidate) -> bool {
    if plan.subject.mode == Mode::Audit {
        return finding.line.is_none_or(|line| code.lines(&finding.file, Side::Right).len() >= line as usize);
    }
    code.change.file(&finding.file).is_some_and(|file| match finding.line {
        Some(line) => file.changed(finding.side).any(|(number, _)| number == line),
        None => file.status == FileStatus::Deleted || finding.agent == ARCHITECT,
    })
}

/// The line that now bears the fingerprint of an earlier finding, if it is still there.
pub fn locate(code: &Code, finding: &Candidate) -> Option<u32> {
    let mut twins: HashMap<String, usize> = HashMap::new();
    code.lines(&finding.file, finding.side).iter().find_map(|(number, text)| {
        let quote = Tracked::quote_of(text);
        let ordinal = twins.entry(quote.clone()).and_modify(|ordinal| *ordinal += 1).or_default();
        (fingerprint(finding, &quote, *ordinal) == finding.fingerprint).then_some(*number)
    })
}

/// Models write `./src/a.rs`, `b/src/a.rs`, `src/a.rs:7`, a renamed file's old name, a typo, part of the path, or none of it.
fn true_path(code: &Code, finding: &Candidate) -> String {
    let (claimed, files) = (finding.file.as_str(), &code.change.files);
    let tidied = claimed.trim().trim_matches('`').replace('\\', "/");
    let tidied = tidied.split(':').next().unwrap_or_default();
    let spellings = [Some(claimed), Some(tidied)]
        .into_iter()
        .chain(["./", "b/", "a/", "/"].map(|start| tidied.strip_prefix(start)));
    let known = spellings.flatten().find_map(|path| {
        let renamed = || files.iter().find(|file| file.old_path.as_deref() == Some(path));
        code.change
            .file(path)
            .or_else(renamed)
            .map(|file| file.path.clone())
            .or_else(|| code.text(path).map(|_| path.into()))
    });
    known.unwrap_or_else(|| {
        let ends = |whole: &str, end: &str| whole.strip_suffix(end).is_some_and(|start| start.ends_with('/'));
        let quote = finding.quote.trim();
        let holds_quote = |file: &FileChange| !quote.is_empty() && file.lines().any(|line| line.text.contains(quote));
        let fits = |file: &&FileChange| match tidied {
            "" => files.len() == 1 || holds_quote(file),
            part if ends(&file.path, part) || ends(part, &file.path) => true,
            typed => text::mistyped(typed, [file.path.as_str()]).is_some() && holds_quote(file),
        };
        match files.iter().filter(fits).take(2).collect::<Vec<_>>()[..] {
            [only] => only.path.clone(),
            // A remark on the whole change has to stand somewhere.
            _ if tidied.is_empty() && finding.line.is_none() => {
                files.first().map(|file| file.path.clone()).unwrap_or_default()
            }
            _ => claimed.into(),
        }
    })
}

fn place(plan: &Plan, code: &Code, finding: &mut Candidate) {
    let claimed = (finding.side, finding.line);
    let quoted: Vec<String> = finding.quote.lines().map(text::one_line).filter(|line| !line.is_empty()).collect();
    let lines = code.lines(&finding.file, finding.side);
    let claimed_text =
        lines.iter().find(|(number, _)| Some(*number) == finding.line).map(|(_, text)| text::one_line(text));
    let holds_quote = claimed_text.is_some_and(|text| quoted.iter().any(|quote| text.contains(quote)));
    let whole_file = finding.line.is_none() && is_anchored(plan, code, finding) && finding.agent == ARCHITECT;
    if !holds_quote
        && !whole_file
        && let Some(quote) = quoted.first()
    {
        let holds = |text: &str| text::one_line(text).contains(quote);
        let holders: Vec<(Side, u32)> = match (plan.subject.mode, code.change.file(&finding.file)) {
            (Mode::Audit, _) => {
                lines.iter().filter(|(_, text)| holds(text)).map(|(number, _)| (Side::Right, *number)).collect()
            }
            (_, file) => file
                .iter()
                .flat_map(|file| file.lines())
                .filter(|line| holds(&line.text))
                .filter_map(|line| line.anchor())
                .collect(),
        };
        if let [(side, line)] = holders[..] {
            (finding.side, finding.line) = (side, Some(line));
        }
    }
    let deleted = code.change.file(&finding.file).is_some_and(|file| file.status == FileStatus::Deleted);
    if deleted && (claimed.1.is_none() || !is_anchored(plan, code, finding)) {
        finding.line = None;
    }
    if finding.line.is_none() {
        finding.side = Side::Right;
    }
    let may_suggest = plan.settings.suggestions && claimed == (finding.side, finding.line);
    finding.suggestion = match finding.suggestion.take() {
        Some(suggested) if may_suggest => suggestion::checked(code, finding, suggested),
        _ => None,
    };
}

/// The fingerprint rests on the rule and the line's text, so it outlives new wording and new line numbers.
fn identify(plan: &Plan, code: &Code, mut finding: Candidate, lineless: &mut HashMap<String, usize>) -> Anchored {
    let lines = code.lines(&finding.file, finding.side);
    let index = lines.binary_search_by_key(&finding.line, |(number, _)| Some(*number)).ok();
    finding.quote = index.map(|index| Tracked::quote_of(&lines[index].1)).unwrap_or_default();
    let twins_above =
        lines[..index.unwrap_or(0)].iter().filter(|(_, text)| Tracked::is_quoted(text, &finding.quote)).count();
    let print = |ordinal| fingerprint(&finding, &finding.quote, ordinal);
    finding.fingerprint = match index {
        Some(_) => print(twins_above),
        // With no line to tell them apart, findings of one rule and file are counted.
        None => print(*lineless.entry(print(0)).and_modify(|count| *count += 1).or_default()),
    };
    Anchored {
        on_the_change: is_anchored(plan, code, &finding),
        around: index.map(|index| around(&lines, index)).unwrap_or_default(),
        barred: plan.silencers(code).of(&finding),
        has_file: code.change.file(&finding.file).is_some()
            || code.head.read(&finding.file) != Err(Unreadable::Missing),
        candidate: finding,
    }
}

/// `ordinal` tells apart the lines of one file that read the same.
fn fingerprint(finding: &Candidate, quote: &str, ordinal: usize) -> String {
    text::digest([finding.id.as_str(), &finding.file, finding.side.word(), quote, &ordinal.to_string()])
}
