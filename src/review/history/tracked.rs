//! A finding that is followed from push to push.

use crate::code::source::Code;
use crate::domain::candidate::{Candidate, Verdict};
use crate::domain::finding::{Finding, Outcome};
use crate::domain::text;

const MAX_QUOTE_CHARS: usize = 200;
const MAX_ISSUE_CHARS: usize = 300;

#[derive(Debug, Clone, PartialEq)]
pub struct Tracked {
    /// Its outcome is the one that it had when it was found.
    pub finding: Finding,
    /// See [`around`].
    pub around: String,
    /// The head at which it was found, or last checked for a fix.
    pub judged: String,
    pub dismissed: bool,
    /// Whether its id named a rule, and was not made up by a model.
    pub had_rule: bool,
    /// The number of the review that says what is said of it only once.
    pub shown_in: Option<u32>,
    /// Whether this run found its line beyond doubt.
    pub pinned: bool,
}

impl Tracked {
    pub fn new(finding: &Finding, code: &Code, head: &str, had_rule: bool) -> Self {
        let lines = code.lines(&finding.file, finding.side);
        let index = lines.iter().position(|(number, _)| Some(*number) == finding.line);
        let finding = Finding {
            issue: text::shorten(&finding.issue, MAX_ISSUE_CHARS).into(),
            comment: text::shorten(&finding.comment, 700).into(),
            fix: text::shorten(&finding.fix, 200).into(),
            evidence: String::new(),
            suggestion: None,
            reason: None,
            ..finding.clone()
        };
        let around = index.map(|index| around(&lines, index)).unwrap_or_default();
        Self { around, judged: head.into(), had_rule, dismissed: false, shown_in: None, pinned: false, finding }
    }

    /// The text by which a line is recognised.
    pub fn quote_of(line: &str) -> String {
        text::shorten(line.trim(), MAX_QUOTE_CHARS).into()
    }

    pub fn is_quoted(line: &str, quote: &str) -> bool {
        line.trim() == quote || (line.len() > MAX_QUOTE_CHARS && Self::quote_of(line) == quote)
    }

    /// Whether the author has been told of it as a defect.
    pub fn was_said(&self) -> bool {
        let is_folded_away = self.finding.verdict == Verdict::Advice || self.finding.is_minor();
        self.dismissed
            || (!is_folded_away && self.finding.outcome != Outcome::Reported)
            || self.finding.outcome == Outcome::Posted
    }

    /// Finds its line at the new head, in another file if its own is gone. If the line is gone too, it has none.
    pub fn follow(&mut self, code: &Code) {
        let Finding { file, side, line, quote, .. } = &self.finding;
        let renamed = code.change.files.iter().find(|each| each.old_path.as_ref() == Some(file));
        let file = renamed.map_or(file, |renamed| &renamed.path).clone();
        let holders = |path: &str| {
            let lines = code.lines(path, *side);
            let same = (0..lines.len()).filter(|&index| !quote.is_empty() && Self::is_quoted(&lines[index].1, quote));
            same.map(|index| (lines[index].0, around(&lines, index) == self.around)).collect::<Vec<_>>()
        };
        let here = holders(&file);
        let nearest = here.iter().min_by_key(|(number, alike)| (!alike, number.abs_diff(line.unwrap_or_default())));
        let mut place =
            nearest.filter(|(_, alike)| *alike || here.len() == 1).map(|(number, _)| (file.clone(), *number));
        if place.is_none() && !quote.is_empty() {
            let adding = code
                .change
                .files
                .iter()
                .filter(|each| each.changed(*side).any(|(_, text)| Self::is_quoted(text, quote)));
            let mut moved = adding.flat_map(|each| holders(&each.path).into_iter().map(|holder| (&each.path, holder)));
            place = moved.find(|(_, (_, alike))| *alike).map(|(path, (number, _))| (path.clone(), number));
        }
        let place = place.or(nearest.map(|(number, _)| (file.clone(), *number)));
        self.pinned = here.iter().filter(|(_, alike)| *alike).count() == 1;
        (self.finding.file, self.finding.line) = place.map_or((file, None), |(file, line)| (file, Some(line)));
    }

    /// Keeps of a record that may be forged only what the claim needs, so that it is checked afresh.
    pub(super) fn into_hearsay(self) -> Self {
        let Finding { id, agent, file, line, side, severity, issue, quote, verdict, fingerprint, .. } = self.finding;
        let [id, agent, file, issue, quote, fingerprint] =
            [id, agent, file, issue, quote, fingerprint].map(|text| text::shorten(&text, MAX_ISSUE_CHARS).into_owned());
        let claim = Candidate {
            line,
            side,
            issue,
            quote,
            verdict,
            fingerprint,
            ..Candidate::new(&id, &agent, &file, severity)
        };
        let finding = Finding { open: true, outcome: Outcome::Listed, ..claim.into() };
        Self { finding, judged: String::new(), dismissed: false, shown_in: None, ..self }
    }

    pub(super) fn abridge(&mut self) {
        self.finding.issue = text::shorten(&self.finding.issue, 160).into();
        self.finding.comment = self.finding.issue.clone();
        self.finding.fix.clear();
    }
}

/// A digest of a line and its neighbours, to tell it from a twin.
pub fn around(lines: &[(u32, String)], index: usize) -> String {
    text::digest(lines.iter().take(index + 2).skip(index.max(1) - 1).map(|(_, text)| text.trim()))
}
