//! Holds the direction of imports, and keeps each outside crate in its folder.

use std::fs;
use std::path::Path;

use regex::Regex;

use crate::harness::git::files_below;

/// They face the outside world, and know nothing of each other or of what uses them.
const EDGES: [&str; 4] = ["git", "github", "llm", "ui"];
/// They take in flags, inputs and events.
const ENTRIES: [&str; 2] = ["cli", "action"];

/// A pattern, and the only top-level modules in which it may appear.
const CONFINED: [(&str, &[&str]); 5] = [
    (r"\bgit2::", &["git"]),
    (r"\boctocrab::", &["github"]),
    (r"\breqwest::", &["git", "github", "llm", "net"]),
    (r"\bclap(_complete)?::", &["cli"]),
    (r"\bstd::env\b|\bstd::\{[^;]*\benv\b", &["cli", "action", "config"]),
];

/// A source file without its comments and its tests.
struct Source {
    path: String,
    /// The top-level module that it belongs to.
    module: String,
    code: String,
}

#[test]
fn outside_crates_and_the_environment_stay_in_their_folders() {
    let sources = sources();
    let mut strays = Vec::new();
    for (pattern, homes) in CONFINED {
        let pattern = Regex::new(pattern).unwrap();
        for source in sources.iter().filter(|source| !homes.contains(&source.module.as_str())) {
            strays.extend(pattern.find(&source.code).map(|found| format!("{} uses {}", source.path, found.as_str())));
        }
    }
    assert!(strays.is_empty(), "{strays:#?}");
}

#[test]
fn imports_point_from_the_entries_towards_the_domain() {
    let import = Regex::new(r"\bcrate::(?:(\w+)|\{([^;]*)\})").unwrap();
    let mut strays = Vec::new();
    for source in sources() {
        for captures in import.captures_iter(&source.code) {
            let paths = captures.get(1).or(captures.get(2)).unwrap().as_str().split(',');
            let modules = paths.filter_map(|path| path.trim().split("::").next()).filter(|module| is_module(module));
            let forbidden = modules.filter(|module| !may_import(&source.module, module));
            strays.extend(forbidden.map(|module| format!("{} imports {module}", source.path)));
        }
    }
    assert!(strays.is_empty(), "{strays:#?}");
}

fn may_import(from: &str, to: &str) -> bool {
    match from {
        _ if from == to => true,
        "domain" => false,
        "net" => to == "domain",
        // Log lines are defused like any other output, by pure functions.
        "ui" => ["domain", "report"].contains(&to),
        _ if EDGES.contains(&from) => ["domain", "net"].contains(&to),
        _ => ENTRIES.contains(&from) || ["lib", "main"].contains(&from) || !ENTRIES.contains(&to),
    }
}

fn is_module(name: &str) -> bool {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(name);
    !name.is_empty() && (path.is_dir() || path.with_extension("rs").is_file())
}

fn sources() -> Vec<Source> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let inline_tests = Regex::new(r"(?ms)^#\[cfg\(test\)\]\n(pub\S* )?mod \w+ \{$.*?^\}$").unwrap();
    let comment = Regex::new(r"(?m)^\s*//.*$").unwrap();
    let read = |file: &Path| {
        let path = file.strip_prefix(&root).ok()?.to_str()?.to_string();
        let names: Vec<&str> = path.strip_suffix(".rs")?.split('/').collect();
        if names.iter().any(|name| name.ends_with("tests")) {
            return None;
        }
        let code = comment.replace_all(&inline_tests.replace_all(&fs::read_to_string(file).unwrap(), ""), "").into();
        Some(Source { module: names[0].into(), code, path })
    };
    let sources: Vec<Source> = files_below(&root).iter().filter_map(|file| read(file)).collect();
    assert!(sources.iter().any(|source| source.module == "domain"), "the sources were not found");
    sources
}
