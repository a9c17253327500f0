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
        parts.push(format!("### {id}: {title} ({severity})\n{}{guidance}", files(rule)));
    }
    if !instructions.is_empty() {
        parts.push(INSTRUCTIONS_FRAME.trim().into());
    }
    for rule in instructions {
        let text = rule.guidance.replace("</team-instructions", "<\\/team-instructions");
        parts.push(format!("<team-instructions id={:?}>\n{}{text}\n</team-instructions>", rule.id, files(rule)));
    }
    parts.join("\n\n")
}
