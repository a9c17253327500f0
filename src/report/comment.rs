//! One finding as a comment in a review.

use super::layout::Room;
use super::{defuse, layout, wording};
use crate::domain::candidate::Verdict;
use crate::domain::finding::Finding;
use crate::domain::profile::{Profile, Suggestions};
use crate::domain::text::shorten;

/// What the caller may add to a comment, such as a marker.
const RESERVED_CHARS: usize = 5_000;
/// Defusing makes a text at most five times as long.
const TEXT_CHARS: usize = 10_000;
const MAX_LABELS: usize = 10;
const RULE_CHARS: usize = 120;
const LABEL_CHARS: usize = 50;

pub fn render(finding: &Finding, profile: &Profile) -> String {
    let text = Room::UNLIMITED.said_by(finding, &shorten(wording::explanation(finding).trim(), TEXT_CHARS));
    let with = |suggestion| layout::blocks([text.clone(), suggestion, footnote(finding)]);
    // A suggestion that was cut would break the code, so it is there whole or not at all.
    let whole = with(suggestion(finding, profile));
    if whole.chars().count() + RESERVED_CHARS < profile.max_body_chars { whole } else { with(String::new()) }
}

/// A suggestion applies only to lines of the head.
fn suggestion(finding: &Finding, profile: &Profile) -> String {
    let (Some(suggestion), Some(first)) = (&finding.suggestion, wording::head_line(finding)) else {
        return String::new();
    };
    let (last, text) = (suggestion.end_line, &suggestion.text);
    match (profile.suggestions, last.saturating_sub(first)) {
        (Suggestions::OverRange, _) => defuse::fenced("suggestion", text),
        (Suggestions::Counted { most }, below) if below <= most => {
            defuse::fenced(&format!("suggestion:-0+{below}"), text)
        }
        (_, 0) => format!("In place of this line:\n\n{}", defuse::fenced("", text)),
        _ => format!("In place of lines {first} to {last}:\n\n{}", defuse::fenced("", text)),
    }
}

fn footnote(finding: &Finding) -> String {
    let labels = finding.labels.iter().take(MAX_LABELS).map(|label| defuse::code(&shorten(label, LABEL_CHARS)));
    let doubt = (finding.verdict == Verdict::Unverified).then(|| "Not verified".to_owned());
    let rule = (!finding.id.trim().is_empty()).then(|| defuse::code(&shorten(&finding.id, RULE_CHARS)));
    let source = finding.candidate().is_from_linter().then(|| "From a linter".to_owned());
    let precedent = finding.precedent.as_deref().map(|url| layout::link("Like one that was dismissed", Some(url)));
    let parts = [finding.severity.to_string()]
        .into_iter()
        .chain(rule)
        .chain(labels)
        .chain(source)
        .chain(doubt)
        .chain(precedent);
    format!("<sub>{}</sub>", Vec::from_iter(parts).join(" · "))
}
