//! An agent's rules as prompt text.

use super::rule::{Origin, Rule};

const INSTRUCTIONS_FRAME: &str = include_str!("../../rules/prompts/team-instructions.md");

/// `only` gives the files that a rule is limited to, where those are not all the files under review.
pub(super) fn render(rules: &[&Rule], only: impl Fn(&Rule) -> Option<String>) -> String {
    let (instructions, rules): (Vec<&Rule>, _) = rules.iter().partition(|rule| rule.origin == Origin::Instructions);
    let files = |rule| only(rule).map(|files| format!("Files: {files}\n")).unwrap_or_default();
    let mut parts = Vec::new();
    for rule in rules {
        let Rule { id, title, severity, guidance, .. } = rule;
        parts.push(without_tags(&format!("### {id}: {title} ({severity})\n{}{guidance}", files(rule))));
    }
    if !instructions.is_empty() {
        parts.push(INSTRUCTIONS_FRAME.trim().into());
    }
    for rule in instructions {
        let (id, text) = (without_tags(&rule.id), without_tags(&(files(rule) + &rule.guidance)));
        parts.push(format!("<team-instructions id={id:?}>\n{text}\n</team-instructions>"));
    }
    parts.join("\n\n")
}

/// Disarms whatever a model could take for the tag around instructions, in any case, spacing or punctuation.
fn without_tags(text: &str) -> String {
    const NAME: &str = "teaminstructions";
    let mut pieces = text.split_inclusive(['<', '＜']).peekable();
    let mut safe = String::with_capacity(text.len());
    while let Some(piece) = pieces.next() {
        let letters = pieces.peek().into_iter().flat_map(|next| next.chars()).filter(|c| c.is_alphanumeric());
        if letters.flat_map(char::to_lowercase).take(NAME.len()).eq(NAME.chars()) {
            safe += piece.trim_end_matches(['<', '＜']);
            safe += "&lt;";
        } else {
            safe += piece;
        }
    }
    safe
}
