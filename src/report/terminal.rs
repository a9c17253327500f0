//! The review in a terminal: findings as compiler diagnostics, then a table and the verdict.

use annotate_snippets::renderer::{AnsiColor, Style};
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use textwrap::WordSplitter;

use super::{defuse, wording};
use crate::domain::candidate::Verdict;
use crate::domain::finding::Finding;
use crate::domain::review::{Review, Status};
use crate::domain::severity::Severity;
use crate::domain::text::{count, one_line, shorten};

const WIDTH: usize = 80;
/// What the gutter and a note's label leave of a line.
const TEXT_WIDTH: usize = WIDTH - 14;
const CONTEXT_LINES: usize = 2;
const SOURCE_LINE_CHARS: usize = 400;
const ID_CHARS: usize = 32;
const MAX_FILES: usize = 10;

/// `source` gives the whole file on the finding's side.
pub fn render(review: &Review, source: &dyn Fn(&Finding) -> Option<String>, color: bool) -> String {
    let defects = wording::defects(review);
    let mut parts: Vec<_> = defects.iter().map(|each| finding(each, source(each).as_deref(), color)).collect();
    let advice = wording::advice(review).into_iter().map(|each| format!("{}: {}", place(each), each.issue));
    parts.extend([
        review.summary.as_deref().map(|summary| wrap(summary, "", WIDTH)).unwrap_or_default(),
        list("Walkthrough", review.walkthrough.iter().cloned(), color),
        list("Advice", advice, color),
        list("Not reviewed", not_reviewed(review).into_iter(), color),
        list("Notes", notes(review), color),
        table(&defects, color),
        closing(review, color),
    ]);
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n") + "\n"
}

/// One diagnostic, without a final newline.
pub fn finding(finding: &Finding, source: Option<&str>, color: bool) -> String {
    let level = match finding.severity {
        Severity::Critical | Severity::High => Level::ERROR,
        Severity::Medium => Level::WARNING,
        Severity::Low | Severity::Nit => Level::NOTE,
    };
    let (severity, id) = (finding.severity.to_string().to_lowercase(), rule_id(finding));
    let issue = wrap(&one_line(&finding.issue), "", WIDTH - format!("{severity}[{id}]: ").chars().count());
    // Only a secondary title may have several lines.
    let title = Group::with_title(level.with_name(severity).secondary_title(issue).id(id));
    let label = wording::side_note(finding).trim_matches([' ', '(', ')']);
    let located = match Excerpt::around(finding, source) {
        Some(excerpt) => {
            let mark = AnnotationKind::Primary.span(excerpt.span).label((!label.is_empty()).then_some(label));
            let snippet = Snippet::source(excerpt.text).line_start(excerpt.first_line).fold(false);
            title.element(snippet.path(inline(&finding.file)).annotation(mark))
        }
        None => title.element(Origin::path(inline(&place(finding)))),
    };
    let doubt = if finding.verdict == Verdict::Unverified { "Not verified." } else { "" };
    let notes = [("why", finding.further_comment()), ("fix", &finding.fix), ("note", doubt)];
    let notes = notes.into_iter().filter(|(_, text)| !text.trim().is_empty());
    let notes = notes.map(|(name, text)| Level::NOTE.with_name(name).message(wrap(text, "", TEXT_WIDTH)));
    let renderer = if color { Renderer::styled() } else { Renderer::plain() };
    renderer.term_width(WIDTH).render(&[located.elements(notes)])
}

/// Someone's text below a title, behind a bar that tells it from ours.
pub fn quote(title: &str, text: &str) -> String {
    let lines = wrap_lines(&defuse::terminal(text.trim_end()), "", WIDTH - 4);
    let quoted: String = lines.lines().map(|line| format!("\n  | {line}")).collect();
    defuse::terminal(&(one_line(title) + &quoted))
}

/// A finding's line with its neighbours.
struct Excerpt {
    text: String,
    first_line: usize,
    /// The finding's line in `text`, without its indentation.
    span: std::ops::Range<usize>,
}

impl Excerpt {
    /// Falls back on the quoted line if the file is not at hand.
    fn around(finding: &Finding, source: Option<&str>) -> Option<Self> {
        let line = finding.line.filter(|&line| line > 0)? as usize;
        let first_line = line.saturating_sub(CONTEXT_LINES).max(1);
        let lines = source.unwrap_or_default().lines().skip(first_line - 1).take(line - first_line + 1 + CONTEXT_LINES);
        Self::new(lines, first_line, line).or_else(|| Self::new(finding.quote.lines().take(1), line, line))
    }

    fn new<'a>(lines: impl Iterator<Item = &'a str>, first_line: usize, line: usize) -> Option<Self> {
        let lines: Vec<_> = lines.map(|text| plain(&shorten(text, SOURCE_LINE_CHARS)).replace('\n', " ")).collect();
        let marked = lines.get(line - first_line)?;
        let start: usize = lines[..line - first_line].iter().map(|text| text.len() + 1).sum();
        let end = start + marked.trim_end().len();
        Some(Self { span: end - marked.trim().len()..end, text: lines.join("\n") + "\n", first_line })
    }
}

fn table(defects: &[&Finding], color: bool) -> String {
    // One finding needs no overview.
    if defects.len() < 2 {
        return String::new();
    }
    let ids: Vec<_> = defects.iter().map(|finding| rule_id(finding)).collect();
    let id_width = ids.iter().map(|id| id.chars().count()).max().unwrap_or_default().max("Rule".len());
    let digits = defects.len().to_string().len();
    let header = format!("{:>digits$}  Severity  {:id_width$}  Location", "#", "Rule");
    let mut rows = vec![paint(&header, Style::new().bold(), color)];
    for (number, (finding, id)) in (1..).zip(defects.iter().zip(ids)) {
        let severity = paint(&format!("{:8}", finding.severity.to_string()), severity_style(finding.severity), color);
        rows.push(format!("{number:>digits$}  {severity}  {id:id_width$}  {}", inline(&place(finding))));
        rows.push(wrap(&one_line(&finding.issue), &" ".repeat(digits + 2), WIDTH));
    }
    rows.join("\n")
}

fn closing(review: &Review, color: bool) -> String {
    let tone = match review.status {
        Status::Complete if review.is_clean() => AnsiColor::Green.on_default(),
        Status::Partial | Status::Failed | Status::OverBudget => AnsiColor::Red.on_default(),
        _ => Style::new(),
    };
    let verdict = wrap_lines(&format!("{}.", wording::verdict(review)), "", WIDTH);
    let removed = Some(wording::removed(review).len()).filter(|&number| number > 0);
    let lines = [
        review.reason.clone(),
        wording::coverage(review),
        removed.map(|number| format!("Set aside {} as repeated, rejected or closed.", count(number, "finding"))),
        review.model.as_ref().map(|model| format!("{model}: {}.", wording::spending(review))),
        review.url.clone(),
    ];
    let lines = lines.into_iter().flatten().map(|line| wrap(&line, "", WIDTH));
    std::iter::once(paint(&verdict, tone.bold(), color)).chain(lines).collect::<Vec<_>>().join("\n")
}

fn not_reviewed(review: &Review) -> Vec<String> {
    let files = wording::not_reviewed(review);
    let shown = files.iter().take(MAX_FILES);
    let shown = shown.map(|file| with_reason(format!("{} ({})", file.path, file.state.label()), &file.reason));
    shown.chain((files.len() > MAX_FILES).then(|| format!("and {} more", files.len() - MAX_FILES))).collect()
}

fn notes(review: &Review) -> impl Iterator<Item = String> {
    let failures = wording::failed_agents(review).into_iter();
    let failures = failures.map(|agent| with_reason(format!("{} did not finish", agent.name), &agent.reason));
    failures.chain(review.notes.iter().cloned())
}

fn with_reason(fact: String, reason: &Option<String>) -> String {
    match reason {
        Some(reason) => format!("{fact}: {reason}"),
        None => fact,
    }
}

/// Nothing, if there are no entries.
fn list(heading: &str, entries: impl Iterator<Item = String>, color: bool) -> String {
    let bullet = |entry: String| format!("\n  - {}", wrap(&one_line(&entry), "    ", WIDTH).trim_start());
    let entries: String = entries.map(bullet).collect();
    if entries.is_empty() { entries } else { paint(heading, Style::new().bold(), color) + &entries }
}

fn rule_id(finding: &Finding) -> String {
    shorten(&inline(&finding.id), ID_CHARS).into_owned()
}

fn place(finding: &Finding) -> String {
    finding.place() + wording::side_note(finding)
}

/// Defused after wrapping too, since any word may come to begin a line.
fn wrap(text: &str, indent: &str, width: usize) -> String {
    defuse::terminal(&wrap_lines(&plain(text.trim()), indent, width))
}

/// Breaks lines between words only, so that a path or an address stays whole.
fn wrap_lines(text: &str, indent: &str, width: usize) -> String {
    let options = textwrap::Options::new(width).break_words(false).word_splitter(WordSplitter::NoHyphenation);
    textwrap::fill(text, options.initial_indent(indent).subsequent_indent(indent))
}

fn inline(text: &str) -> String {
    plain(&one_line(text))
}

fn plain(text: &str) -> String {
    defuse::terminal(&defuse::disclaimed(text))
}

fn severity_style(severity: Severity) -> Style {
    match severity {
        Severity::Critical | Severity::High => AnsiColor::BrightRed.on_default(),
        Severity::Medium => AnsiColor::Yellow.on_default(),
        Severity::Low | Severity::Nit => Style::new(),
    }
}

fn paint(text: &str, style: Style, color: bool) -> String {
    if color { format!("{style}{text}{style:#}") } else { text.into() }
}
