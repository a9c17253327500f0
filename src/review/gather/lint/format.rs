//! Tells a file's format from its content.

use serde_json::{Deserializer, Value};

use super::diagnostic::Diagnostic;
use super::{cargo, checkstyle, rdjson, sarif};

/// The error says what is wrong with the file. It quotes nothing, since a wrong path could name a file of secrets.
pub fn read(content: &str) -> Result<Vec<Diagnostic>, String> {
    let content = content.trim_start();
    if content.starts_with('<') {
        return checkstyle::read(content);
    }
    let mut diagnostics = Vec::new();
    for value in Deserializer::from_str(content).into_iter::<Value>() {
        let value = value.map_err(|error| match error.is_eof() {
            true => "its JSON is cut short".into(),
            false => format!("it is not JSON at line {}", error.line()),
        })?;
        if value["runs"].is_array() {
            diagnostics.extend(sarif::read(&value));
        } else if cargo::is_event(&value) {
            diagnostics.extend(cargo::diagnostic(&value));
        } else if rdjson::is_diagnostic(&value) {
            diagnostics.extend(rdjson::diagnostic(&value, &Value::Null));
        } else if rdjson::is_report(&value) {
            diagnostics.extend(rdjson::read(&value));
        } else {
            return Err("its JSON is in another format".into());
        }
    }
    Ok(diagnostics)
}
