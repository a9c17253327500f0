//! One finding as a comment in a review.

use super::{defuse, layout, wording};
use crate::domain::finding::{Finding, Verdict};
use crate::domain::severity::Severity;
use crate::domain::text::shorten;

/// Leaves room for the caller's marker below GitHub's 65,536.
const MAX_CHARS: usize = 60_000;
/// Defusing makes a text at most five times as long.
const TEXT_CHARS: usize = 10_000;
const MAX_LABELS: usize = 10;
const LABEL_CHARS: usize = 50;

pub fn render(finding: &Finding) -> String {
    let header = match finding.severity {
        Severity::Critical | Severity::High => format!("**{}**", finding.severity.to_string().to_uppercase()),
        _ => String::new(),
    };
    let text = defuse::markdown(&shorten(wording::explanation(finding).trim(), TEXT_CHARS));
    let with = |suggestion| layout::blocks([header.clone(), text.clone(), suggestion, footnote(finding)]);
    // A suggestion that was cut would break the code, so it is there whole or not at all.
    Some(with(suggestion(finding))).filter(|all| all.chars().count() < MAX_CHARS).unwrap_or_else(|| with(String::new()))
}

/// GitHub applies suggestions only to lines of the head.
fn suggestion(finding: &Finding) -> String {
    let suggestion = finding.suggestion.as_ref().filter(|_| wording::head_line(finding).is_some());
    suggestion.map(|suggestion| defuse::fenced("suggestion", &suggestion.text)).unwrap_or_default()
}

fn footnote(finding: &Finding) -> String {
    let labels = finding.labels.iter().take(MAX_LABELS).map(|label| defuse::code(&shorten(label, LABEL_CHARS)));
    let doubt = (finding.verdict == Verdict::Unverified).then(|| "Not verified".to_owned());
    let parts: Vec<_> = labels.chain(doubt).collect();
    if parts.is_empty() { String::new() } else { format!("<sub>{}</sub>", parts.join(" · ")) }
}
