//! SARIF 2.1.0.

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::diagnostic::{Diagnostic, Report, line, list, severity, text};

/// One base may rest on another, and a broken log could make a loop of them.
const MAX_BASES: usize = 8;

pub fn read(log: &Value) -> Vec<Report> {
    // A glob such as `*.sarif` also matches what our last run wrote.
    let runs = list(&log["runs"]).iter().filter(|run| run["tool"]["driver"]["name"] != "reviewer");
    let report = |run: &Value| Report {
        linter: text(&run["tool"]["driver"]["name"]).into(),
        diagnostics: list(&run["results"]).iter().filter_map(|result| diagnostic(run, result)).collect(),
    };
    runs.map(report).collect()
}

fn diagnostic(run: &Value, result: &Value) -> Option<Diagnostic> {
    let (place, rule) = (&result["locations"][0]["physicalLocation"], rule_of(run, result));
    let first = |values: &[&Value]| values.iter().find_map(|value| value.as_str()).unwrap_or_default().to_owned();
    stands(result).then_some(Diagnostic {
        path: path(run, &place["artifactLocation"])?,
        line: line(&place["region"]["startLine"])?,
        rule: first(&[&result["ruleId"], &result["rule"]["id"], &rule["id"]]),
        severity: severity(&first(&[&result["level"], &rule["defaultConfiguration"]["level"]])),
        message: message(&result["message"], rule),
        help: text(&result["fixes"][0]["description"]["text"]).into(),
    })
}

/// Whether it is a failure that is new, and that nobody has suppressed.
fn stands(result: &Value) -> bool {
    let is_in_force = |suppression: &Value| matches!(text(&suppression["status"]), "" | "accepted");
    matches!(text(&result["kind"]), "" | "fail")
        && !matches!(text(&result["baselineState"]), "absent" | "unchanged")
        && !list(&result["suppressions"]).iter().any(is_in_force)
}

/// Null if the log does not describe the rule.
fn rule_of<'a>(run: &'a Value, result: &Value) -> &'a Value {
    let tool = &run["tool"];
    let component = at(&tool["extensions"], &result["rule"]["toolComponent"]["index"]).unwrap_or(&tool["driver"]);
    let rules = &component["rules"];
    let by_index = at(rules, &result["ruleIndex"]).or(at(rules, &result["rule"]["index"]));
    by_index.or_else(|| list(rules).iter().find(|rule| rule["id"] == result["ruleId"])).unwrap_or(&Value::Null)
}

fn message(message: &Value, rule: &Value) -> String {
    let stored = &rule["messageStrings"][text(&message["id"])]["text"];
    let template = message["text"].as_str().or(stored.as_str()).unwrap_or(text(&rule["shortDescription"]["text"]));
    let arguments = list(&message["arguments"]).iter().map(text).enumerate();
    // One pass over the template, so that an argument which looks like a placeholder stays as it is.
    let fill = |piece: &str| {
        let filled = piece.split_once('}').and_then(|(number, rest)| {
            let (_, argument) = arguments.clone().find(|(index, _)| number.parse() == Ok(*index))?;
            Some(format!("{argument}{rest}"))
        });
        filled.unwrap_or_else(|| format!("{{{piece}"))
    };
    let mut pieces = template.split('{');
    pieces.next().map(String::from).into_iter().chain(pieces.map(fill)).collect()
}

fn path(run: &Value, location: &Value) -> Option<String> {
    let listed = at(&run["artifacts"], &location["index"]).map(|artifact| &artifact["location"]);
    let mut location = if location["uri"].is_string() { location } else { listed? };
    let mut uri = location["uri"].as_str()?.to_owned();
    for _ in 0..MAX_BASES {
        location = &run["originalUriBaseIds"][text(&location["uriBaseId"])];
        match location["uri"].as_str() {
            Some(base) if !uri.starts_with('/') && !uri.starts_with("file:") => {
                uri = format!("{}/{uri}", base.strip_suffix('/').unwrap_or(base));
            }
            _ => break,
        }
    }
    let path = uri.strip_prefix("file:").unwrap_or(&uri);
    Some(percent_decode_str(path).decode_utf8_lossy().into())
}

fn at<'a>(list: &'a Value, index: &Value) -> Option<&'a Value> {
    list.get(usize::try_from(index.as_u64()?).ok()?)
}
