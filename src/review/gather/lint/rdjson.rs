//! Reviewdog's diagnostic format: one object that lists them all, or one diagnostic a line.

use serde_json::Value;

use super::diagnostic::{Diagnostic, Report, line, list, severity, text};

/// Writers leave an empty list out, so a report may hold nothing but its source.
pub fn is_report(value: &Value) -> bool {
    value.as_object().is_some_and(|fields| {
        fields.keys().all(|key| key == "source" || key == "severity") || fields.contains_key("diagnostics")
    })
}

pub fn is_diagnostic(value: &Value) -> bool {
    value["location"]["path"].is_string() && value["message"].is_string()
}

pub fn read(report: &Value) -> Report {
    let diagnostics = list(&report["diagnostics"]).iter().filter_map(|entry| diagnostic(entry, report));
    Report { linter: text(&report["source"]["name"]).into(), diagnostics: diagnostics.collect() }
}

/// `report` gives the level and the name of an entry that has none.
pub fn diagnostic(entry: &Value, report: &Value) -> Option<Diagnostic> {
    // The format is defined in Protocol Buffers, whose JSON may give a level as its number.
    let level = |value: &Value| match value.as_u64() {
        Some(number) => {
            ["error", "warning", "info"].get(usize::try_from(number).ok()?.checked_sub(1)?).map(|word| severity(word))
        }
        None => value.as_str().filter(|word| *word != "UNKNOWN_SEVERITY").map(severity),
    };
    let names = [&entry["code"]["value"], &entry["source"]["name"], &report["source"]["name"]];
    Some(Diagnostic {
        path: entry["location"]["path"].as_str()?.into(),
        line: line(&entry["location"]["range"]["start"]["line"])?,
        rule: names.into_iter().find_map(Value::as_str).unwrap_or_default().into(),
        severity: level(&entry["severity"]).or(level(&report["severity"])).unwrap_or(severity("")),
        message: text(&entry["message"]).into(),
        help: String::new(),
    })
}
