//! One result of a linter, whatever its format.

use serde_json::Value;

use crate::domain::severity::Severity;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Diagnostic {
    /// As the linter wrote it: absolute, or relative to wherever it ran.
    pub path: String,
    /// In the file as the linter saw it.
    pub line: u32,
    /// Empty if the linter names no rule.
    pub rule: String,
    pub severity: Severity,
    pub message: String,
    /// The remedy; may be empty.
    pub help: String,
}

/// All that one linter says in a file of results, which may be nothing.
#[derive(Debug, Default)]
pub struct Report {
    /// Empty if the format does not name it.
    pub linter: String,
    pub diagnostics: Vec<Diagnostic>,
}

/// The formats agree on these words, in one letter case or another. With no level, a result is a warning.
pub fn severity(level: &str) -> Severity {
    match level.to_lowercase().as_str() {
        "error" | "fatal" => Severity::High,
        "info" | "note" | "help" | "none" => Severity::Low,
        _ => Severity::Medium,
    }
}

/// Empty unless the value is a string.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Empty unless the value is a list.
pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn line(value: &Value) -> Option<u32> {
    value.as_u64()?.try_into().ok()
}
