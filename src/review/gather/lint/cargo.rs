//! What Cargo prints with `--message-format json`: one object a line, some of which are the compiler's messages.

use std::path::Path;

use serde_json::Value;

use super::diagnostic::{Diagnostic, line, list, severity, text};

pub fn is_event(value: &Value) -> bool {
    value["reason"].is_string()
}

pub fn diagnostic(event: &Value) -> Option<Diagnostic> {
    let message = &event["message"];
    let primary = list(&message["spans"]).iter().find(|span| span["is_primary"] == true)?;
    let span = call_site(primary);
    let label = primary["label"].as_str().filter(|label| !label.is_empty()).map(|label| format!(": {label}"));
    Some(Diagnostic {
        path: whole_path(span["file_name"].as_str()?, text(&event["manifest_path"])),
        line: line(&span["line_start"])?,
        rule: message["code"]["code"].as_str().unwrap_or("rustc").into(),
        severity: severity(text(&message["level"])),
        message: format!("{}{}", text(&message["message"]), label.unwrap_or_default()),
        help: list(&message["children"]).iter().find_map(help).unwrap_or_default(),
    })
}

/// Code that a macro wrote is reported where the macro was called.
fn call_site(mut span: &Value) -> &Value {
    while span["expansion"]["span"].is_object() {
        span = &span["expansion"]["span"];
    }
    span
}

/// Advice on the code, and not on where the lint is described or how to silence it.
fn help(child: &Value) -> Option<String> {
    let words = text(&child["message"]);
    if child["level"] != "help" || words.starts_with("for further information") || words.starts_with("to override") {
        return None;
    }
    Some(match list(&child["spans"]) {
        [only] if !text(&only["suggested_replacement"]).trim().is_empty() => {
            format!("{words}: `{}`", text(&only["suggested_replacement"]))
        }
        // A replacement in several parts cannot be shown in a sentence, and "try" says nothing without it.
        _ if !words.contains(' ') => return None,
        _ => words.into(),
    })
}

/// A file is named from the workspace's root, which Cargo does not print. It is the highest folder from which that
/// name leads into the package.
fn whole_path(file: &str, manifest: &str) -> String {
    let package = Path::new(manifest).parent().unwrap_or(Path::new(""));
    let paths = package.ancestors().map(|root| root.join(file));
    let inside = paths.filter(|path| path.starts_with(package)).last();
    inside.map_or(file.into(), |path| path.to_string_lossy().into())
}
