//! The parts from which the Markdown reports are built, and how a report is made to fit its limit.

use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};

use super::{defuse, wording};
use crate::domain::coverage::FileCoverage;
use crate::domain::finding::Finding;
use crate::domain::review::{AgentRun, Review};
use crate::domain::text::shorten;

/// The lengths to which texts are cut, in turn, before any entry is left out.
const TEXT_STEPS: [usize; 5] = [4000, 1500, 600, 250, 120];
const PATH_CHARS: usize = 500;
const IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~').remove(b'/');
const IN_LINK: &AsciiSet = &CONTROLS.add(b' ').add(b'(').add(b')').add(b'<').add(b'>').add(b'\\').add(b'`').add(b'|');

/// How much of others' text a report may show.
#[derive(Debug, Clone, Copy)]
pub struct Room {
    /// Characters of one text.
    text: usize,
    /// Entries of one list.
    entries: usize,
}

/// The fullest rendering that `fits`, if any does.
pub fn fit(review: &Review, render: impl Fn(Room) -> String, fits: impl Fn(&str) -> bool) -> Option<String> {
    let attempt = |text, entries| Some(render(Room { text, entries })).filter(|report| fits(report));
    TEXT_STEPS.into_iter().find_map(|text| attempt(text, usize::MAX)).or_else(|| {
        let [.., shortest] = TEXT_STEPS;
        let longest_list = review.findings.len().max(review.coverage.files.len()).max(review.notes.len());
        let sizes: Vec<usize> = (0..=longest_list).collect();
        let fitting = sizes.partition_point(|&entries| attempt(shortest, entries).is_some());
        attempt(shortest, fitting.checked_sub(1)?)
    })
}

impl Room {
    pub const UNLIMITED: Self = Self { text: usize::MAX, entries: usize::MAX };

    pub fn at_most(self, entries: usize) -> Self {
        Self { entries: self.entries.min(entries), ..self }
    }

    // Texts are cut before they are defused, since a cut could reopen a fence.
    pub fn block(self, text: &str) -> String {
        defuse::markdown(&shorten(text.trim(), self.text))
    }

    /// A text of a finding. A model writes Markdown, and a linter does not.
    pub fn said_by(self, finding: &Finding, text: &str) -> String {
        if finding.candidate().is_from_linter() { defuse::plain(&self.cut(text)) } else { self.block(text) }
    }

    pub fn explanation(self, finding: &Finding) -> String {
        self.said_by(finding, wording::explanation(finding))
    }

    pub fn line(self, text: &str) -> String {
        defuse::line(&shorten(text.trim(), self.text))
    }

    /// For a code block, in which nothing is defused.
    pub fn cut(self, text: &str) -> String {
        shorten(text.trim(), self.text).into()
    }

    /// A bulleted list that says how many entries it leaves out.
    pub fn list<T>(self, entries: &[T], entry: impl Fn(&T) -> String) -> String {
        let mut lines: Vec<_> = entries.iter().take(self.entries).map(|each| bullet(&entry(each))).collect();
        if entries.len() > lines.len() {
            lines.push(format!("- _{} more did not fit._", entries.len() - lines.len()));
        }
        lines.join("\n")
    }

    /// `: reason`, or nothing.
    pub fn reason(self, reason: Option<&str>) -> String {
        reason.map(|reason| format!(": {}", self.line(reason))).unwrap_or_default()
    }

    pub fn files(self, files: &[&FileCoverage]) -> String {
        self.list(files, |file| {
            format!("{} · {}{}", name(&file.path), file.state.label(), self.reason(file.reason.as_deref()))
        })
    }

    /// The notes, after the agents that did not finish.
    pub fn notes(self, review: &Review) -> String {
        blocks([self.failures(review), self.list(&review.notes, |note| self.line(note))]).replace("\n\n", "\n")
    }

    pub fn failures(self, review: &Review) -> String {
        let failure =
            |run: &&AgentRun| format!("{} did not finish{}", name(&run.name), self.reason(run.reason.as_deref()));
        self.list(&wording::failed_agents(review), failure)
    }

    /// What the summary step wrote, if it ran.
    pub fn summary(self, review: &Review) -> String {
        let steps = self.list(&review.walkthrough, |step| self.line(step));
        let summary = review.summary.as_deref().map(|summary| self.block(summary));
        blocks([summary.unwrap_or_default(), folded("Walkthrough", review.walkthrough.len(), steps)])
    }

    /// Why the review is not complete, as a paragraph.
    pub fn status_reason(self, review: &Review) -> String {
        review.reason.as_deref().map(|reason| self.block(reason)).unwrap_or_default()
    }
}

/// Joins those parts that are not empty with blank lines.
pub fn blocks(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

/// Nothing, if there is no content.
pub fn section(heading: &str, content: String) -> String {
    if content.is_empty() { content } else { format!("{heading}\n\n{content}") }
}

/// A list that is hidden until clicked; nothing, if it is empty.
pub fn folded(title: &str, entries: usize, content: String) -> String {
    if entries == 0 {
        return String::new();
    }
    format!("<details>\n<summary>{title} ({entries})</summary>\n\n{content}\n\n</details>")
}

pub fn bullet(content: &str) -> String {
    let indented = |line: &str| if line.is_empty() { String::new() } else { format!("  {line}") };
    let mut lines = content.lines();
    let first = format!("- {}", lines.next().unwrap_or_default());
    std::iter::once(first).chain(lines.map(indented)).collect::<Vec<_>>().join("\n")
}

/// A path or an id, as code.
pub fn name(name: &str) -> String {
    defuse::code(&shorten(name, PATH_CHARS))
}

/// The finding's place as code, linked to `url` if there is one.
pub fn place(finding: &Finding, url: Option<&str>) -> String {
    format!("{}{}", link(&name(&finding.place()), url), wording::side_note(finding))
}

pub fn link(label: &str, url: Option<&str>) -> String {
    match url.filter(|url| url.starts_with("https://") || url.starts_with("http://")) {
        Some(url) => format!("[{label}]({})", utf8_percent_encode(url, IN_LINK)),
        None => label.into(),
    }
}

/// A repository's path as part of an address.
pub fn encode_path(path: &str) -> String {
    utf8_percent_encode(path, IN_PATH).to_string()
}

/// Coverage, model and cost on one line.
pub fn accounts(review: &Review) -> String {
    let spent = review.model.as_deref().map(|model| format!("{}: {}.", name(model), wording::spending(review)));
    wording::coverage(review).into_iter().chain(spent).collect::<Vec<_>>().join(" ")
}
