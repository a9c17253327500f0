//! The agents that rules are addressed to.

use crate::domain::text;

/// The built-in agents, in the order that reports use.
pub const AGENTS: [&str; 7] = ["errors", "security", "async", "design", "tests", "toolkit", "architecture"];

/// Steps that a rule can address, but that look for no findings.
pub(super) const STEPS: [&str; 2] = ["triage", "summary"];

/// Takes the rules that name no subject, so that each breach is reported once.
pub(super) const HOUSE_AGENT: &str = "toolkit";

/// Agent names become parts of file names.
const MAX_AGENT_CHARS: usize = 80;

/// A name that is safe in task ids, HTTP headers and file names.
pub(super) fn agent_name(name: &str) -> String {
    let lower = name.to_ascii_lowercase();
    let words = lower.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    let safe: String = words.collect::<Vec<_>>().join("-").chars().take(MAX_AGENT_CHARS).collect();
    if safe.is_empty() { format!("agent-{}", text::digest([name])) } else { safe }
}
