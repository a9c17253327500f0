//! What the manifests nearest to the changed files promise about language versions, features and lints.

use std::collections::BTreeSet;

use toml::{Table, Value};

use super::lexical::{Language, folders};
use crate::domain::text;
use crate::domain::tree::Tree;

const MAX_MANIFESTS: usize = 12;
const MAX_LIST_CHARS: usize = 400;

type Describe = fn(&dyn Tree, &str, &str) -> Vec<String>;

const MANIFESTS: [(Language, &str, Describe); 6] = [
    (Language::Rust, "Cargo.toml", cargo),
    (Language::Rust, "rust-toolchain.toml", rust_toolchain),
    (Language::Rust, "rust-toolchain", rust_toolchain),
    (Language::Go, "go.mod", go_module),
    (Language::Python, "pyproject.toml", python_project),
    (Language::Python, ".python-version", |_, _, text| text.lines().take(1).map(str::to_owned).collect()),
];

/// One line for each manifest that governs any of the paths.
pub fn toolchain(head: &dyn Tree, paths: &[&str]) -> String {
    let mut lines = Vec::new();
    for (language, name, describe) in MANIFESTS {
        let governed = paths.iter().filter(|path| Language::of(path) == Some(language) || path.ends_with(name));
        let mut visited = BTreeSet::new();
        for path in governed {
            let mut unvisited = folders(path).take_while(|folder| visited.insert(*folder));
            let nearest = unvisited.find_map(|folder| {
                let manifest = format!("{folder}{name}");
                head.text(&manifest).ok().map(|text| (manifest, text))
            });
            let Some((manifest, text)) = nearest else { continue };
            let facts = describe(head, &manifest, &text);
            let facts: Vec<_> = facts.iter().map(|fact| text::shorten(fact, MAX_LIST_CHARS)).collect();
            if !facts.is_empty() {
                lines.push(text::one_line(&format!("{manifest}: {}", facts.join("; "))) + "\n");
            }
        }
    }
    if lines.len() > MAX_MANIFESTS {
        let more = lines.split_off(MAX_MANIFESTS).len();
        lines.push(format!("… and {more} more\n"));
    }
    lines.concat()
}

fn cargo(head: &dyn Tree, path: &str, text: &str) -> Vec<String> {
    let Some(manifest) = parse(text) else { return Vec::new() };
    let workspace = folders(path)
        .find_map(|folder| parse(&head.text(&format!("{folder}Cargo.toml")).ok()?)?.get("workspace").cloned());
    let inherited = |keys: &[&str]| {
        let own = at(&manifest, keys)?;
        if own.get("workspace").is_some() { at(workspace.as_ref()?, keys) } else { Some(own) }
    };

    let mut facts = Vec::new();
    for (key, label) in [("edition", "edition"), ("rust-version", "minimum Rust version")] {
        facts.extend(inherited(&["package", key]).and_then(Value::as_str).map(|value| format!("{label} {value}")));
    }
    let features = entries(manifest.get("features")).map(|(name, _)| name.clone());
    let denied = entries(inherited(&["lints"])).flat_map(|(tool, lints)| {
        let is_denied = |lint: &Value| matches!(lint.get("level").unwrap_or(lint).as_str(), Some("deny" | "forbid"));
        let prefix = if tool == "rust" { String::new() } else { format!("{tool}::") };
        entries(Some(lints)).filter(move |(_, lint)| is_denied(lint)).map(move |(name, _)| format!("{prefix}{name}"))
    });
    let root = head.text(&format!("{}src/lib.rs", path.trim_end_matches("Cargo.toml"))).unwrap_or_default();
    facts.extend(list("features", features));
    facts.extend(list("denied lints", denied.chain(denied_in_source(&root))));
    facts
}

fn denied_in_source(root: &str) -> impl Iterator<Item = String> {
    let attributes = root.split("#![").skip(1);
    let lists = attributes.filter_map(|rest| rest.strip_prefix("deny(").or_else(|| rest.strip_prefix("forbid(")));
    lists.filter_map(|rest| Some(text::one_line(rest.split_once(')')?.0).trim_end_matches(',').to_owned()))
}

fn rust_toolchain(_: &dyn Tree, _: &str, text: &str) -> Vec<String> {
    let file = parse(text);
    let channel = match &file {
        Some(file) => at(file, &["toolchain", "channel"]).and_then(Value::as_str),
        None => text.lines().next(),
    };
    channel.map(|channel| format!("built with Rust {channel}")).into_iter().collect()
}

fn go_module(_: &dyn Tree, _: &str, text: &str) -> Vec<String> {
    text.lines()
        .filter(|line| line.starts_with("go ") || line.starts_with("toolchain "))
        .take(2)
        .map(str::to_owned)
        .collect()
}

fn python_project(_: &dyn Tree, _: &str, text: &str) -> Vec<String> {
    let Some(file) = parse(text) else { return Vec::new() };
    let version =
        at(&file, &["project", "requires-python"]).or_else(|| at(&file, &["tool", "poetry", "dependencies", "python"]));
    version.and_then(Value::as_str).map(|version| format!("Python {version}")).into_iter().collect()
}

fn parse(text: &str) -> Option<Value> {
    text.parse::<Table>().ok().map(Value::Table)
}

fn at<'a>(value: &'a Value, keys: &[&str]) -> Option<&'a Value> {
    keys.iter().try_fold(value, |value, key| value.get(key))
}

fn entries(table: Option<&Value>) -> impl Iterator<Item = (&String, &Value)> {
    table.and_then(Value::as_table).into_iter().flatten()
}

fn list(label: &str, names: impl Iterator<Item = String>) -> Option<String> {
    let names: Vec<String> = names.collect();
    (!names.is_empty()).then(|| format!("{label}: {}", names.join(", ")))
}
