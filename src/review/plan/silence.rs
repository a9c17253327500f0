//! What keeps a finding from counting, whatever its merits: the settings, and `reviewer:ignore`.

use std::collections::BTreeSet;

use crate::code::source::Code;
use crate::code::suppression::{MARKER, Suppression};
use crate::domain::candidate::Candidate;
use crate::domain::diff::Side;
use crate::domain::fate::Why;
use crate::domain::thread::Conversation;

pub struct Silencers<'a> {
    pub code: &'a Code,
    /// The ids of the rules that are switched off, in lower case.
    pub switched_off: &'a BTreeSet<String>,
    /// None outside a pull request, where the change is the caller's own.
    pub conversation: Option<&'a Conversation>,
}

impl Silencers<'_> {
    pub fn of(&self, finding: &Candidate) -> Option<Why> {
        if self.switched_off.contains(&finding.id.to_lowercase()) {
            return Some(Why::RuleOff);
        }
        if !self.code.door().admits(&finding.file) {
            return Some(Why::FileOff);
        }
        let (Side::Right, Some(line)) = (finding.side, finding.line) else { return None };
        let suppressions = self.code.suppressions(&finding.file);
        let covering =
            suppressions.iter().filter(|each| each.covers == line && each.rule.eq_ignore_ascii_case(&finding.id));
        let mut counting = covering.filter(|each| {
            self.author_may_write() || !self.is_added(&finding.file, each) && !self.is_borrowed(&finding.file, each)
        });
        counting.next().map(|found| Why::Suppressed { line: found.line, reason: found.reason.clone() })
    }

    /// Names each suppression that the change adds, so that it cannot silence a rule unseen.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        for file in self
            .code
            .change
            .files
            .iter()
            .filter(|file| file.changed(Side::Right).any(|(_, line)| line.contains(MARKER)))
        {
            for added in self.code.suppressions(&file.path).iter().filter(|each| self.is_added(&file.path, each)) {
                let what = format!("`{}` at `{}:{}`", added.rule, file.path, added.line);
                notes.push(match added.reason.as_str() {
                    _ if !self.author_may_write() => format!(
                        "This change asks to suppress {what}. That does not count, as its author has no write access."
                    ),
                    "" => format!("This change suppresses {what}: no reason given"),
                    reason => format!("This change suppresses {what}: {reason}"),
                });
            }
        }
        notes
    }

    fn author_may_write(&self) -> bool {
        self.conversation.is_none_or(|conversation| conversation.writers.contains(&conversation.pull.author))
    }

    /// Whether the change slips a new line in between a suppression and the line that it was written for.
    fn is_borrowed(&self, path: &str, suppression: &Suppression) -> bool {
        let lines = self.code.change.file(path).into_iter().flat_map(|file| file.lines());
        let mut below = lines.skip_while(|line| line.new != Some(suppression.line)).skip(1);
        below.next().is_some_and(|line| line.old.is_none() && line.new == Some(suppression.covers))
    }

    fn is_added(&self, path: &str, suppression: &Suppression) -> bool {
        self.code
            .change
            .file(path)
            .is_some_and(|file| file.changed(Side::Right).any(|(line, _)| line == suppression.line))
    }
}
