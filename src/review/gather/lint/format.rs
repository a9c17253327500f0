//! Tells a file's format from its content.

use serde_json::{Deserializer, Value};

use super::diagnostic::Report;
use super::{cargo, checkstyle, rdjson, sarif};

/// The error says what is wrong with the file. It quotes nothing, since a wrong path could name a file of secrets.
pub fn read(content: &str) -> Result<Vec<Report>, String> {
    let content = content.trim_start();
    if content.starts_with('<') {
        return Ok(vec![Report { linter: String::new(), diagnostics: checkstyle::read(content)? }]);
    }
    let (mut reports, mut line_by_line) = (Vec::new(), None::<Report>);
    for value in Deserializer::from_str(content).into_iter::<Value>() {
        let value = value.map_err(|error| match error.is_eof() {
            true => "its JSON is cut short".into(),
            false => format!("it is not JSON at line {}", error.line()),
        })?;
        if value["runs"].is_array() {
            reports.extend(sarif::read(&value));
        } else if cargo::is_event(&value) {
            line_by_line.get_or_insert_default().diagnostics.extend(cargo::diagnostic(&value));
        } else if rdjson::is_diagnostic(&value) {
            line_by_line.get_or_insert_default().diagnostics.extend(rdjson::diagnostic(&value, &Value::Null));
        } else if rdjson::is_report(&value) {
            reports.push(rdjson::read(&value));
        } else {
            return Err("its JSON is in another format".into());
        }
    }
    reports.extend(line_by_line);
    Ok(reports)
}
