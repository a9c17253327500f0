//! Findings as workflow commands, for runs that may not post.

use super::{defuse, wording};
use crate::domain::finding::Finding;
use crate::domain::review::{Review, Status};
use crate::domain::severity::Severity;
use crate::domain::text::{one_line, shorten};

/// The runner cuts a message at 4,096.
const MESSAGE_CHARS: usize = 4000;
const TITLE_CHARS: usize = 200;

/// Most severe first, because GitHub shows only the first ten of each level.
pub fn render(review: &Review, min: Severity) -> Vec<String> {
    let scope = if review.status == Status::Limited { " (built-in checks only)" } else { "" };
    let findings = wording::defects(review).into_iter().filter(|finding| finding.severity >= min);
    findings.map(|finding| command(finding, scope)).collect()
}

/// An error of the run itself.
pub fn error(message: &str) -> String {
    format!("::error::{}", data(&shorten(message, MESSAGE_CHARS)))
}

/// Something that went wrong without failing the run.
pub fn warning(message: &str) -> String {
    format!("::warning::{}", data(&shorten(message, MESSAGE_CHARS)))
}

fn command(finding: &Finding, scope: &str) -> String {
    let level = match finding.severity {
        Severity::Critical | Severity::High => "error",
        Severity::Medium => "warning",
        Severity::Low | Severity::Nit => "notice",
    };
    let line = wording::head_line(finding).map(|line| format!(",line={line}")).unwrap_or_default();
    let title = format!("{}: {}{scope}", finding.severity, shorten(&one_line(&finding.issue), TITLE_CHARS));
    let message = data(&shorten(&wording::explanation_at_head(finding), MESSAGE_CHARS));
    format!("::{level} file={}{line},title={}::{message}", property(&finding.file), property(&title))
}

fn data(text: &str) -> String {
    defuse::terminal(&defuse::disclaimed(text)).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
