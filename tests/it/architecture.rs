//! Holds the layout that `docs/architecture.md` describes: the direction of imports, and where outside crates may be.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex::Regex;

use crate::harness::git::files_below;

/// A part imports only the parts after it.
const PARTS: [&str; 11] =
    ["entry", "jobs", "review", "task", "rules", "code", "outside", "door", "config", "report", "domain"];
/// A stage of `review/` imports only the stages before it.
const STAGES: [&str; 9] = ["history", "gather", "plan", "work", "read", "recheck", "judge", "account", "publish"];
/// The folders of `outside/`, which know nothing of each other.
const EDGES: [&str; 4] = ["forge", "git", "llm", "ui"];

/// A pattern, and the only places where it may appear.
const CONFINED: [(&str, &[&str]); 9] = [
    (r"\bgit2::", &["outside/git"]),
    (r"\boctocrab::", &["outside/forge/github"]),
    (r"\bgithub::", &["outside/forge"]),
    (r"\breqwest::", &["outside"]),
    (r"\binquire::", &["outside/ui/terminal"]),
    (r"\bclap(_complete)?::", &["entry/cli"]),
    (r"\bstd::env\b|\bstd::\{[^;]*\benv\b", &["entry", "config"]),
    // What is made elsewhere would stay root's on a runner.
    (r"\bcreate_dir(_all)?\(|\bDirBuilder\b|\bFile::create\(", &["outside/file", "entry/fuzzing"]),
    // A finding's fate is decided once, by the function that builds it.
    (r"\.(outcome|fate|open) = ", &[]),
];

/// The names from `src/` down to a module.
type Module = Vec<String>;

/// A source file without its comments and its tests.
struct Source {
    path: String,
    module: Module,
    code: String,
}

#[test]
fn the_source_has_the_parts_that_the_docs_name() {
    let sources = sources();
    let parts: BTreeSet<&str> = sources.iter().map(|source| source.module[0].as_str()).collect();
    assert_eq!(parts, PARTS.into());
    let manual = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/architecture.md")).unwrap();
    for folder in PARTS.iter().chain(&STAGES) {
        assert!(manual.contains(&format!("`{folder}/`")), "docs/architecture.md does not describe {folder}/");
    }
    // Ignore files and build tools take a folder of this name for Cargo's output.
    assert!(sources.iter().all(|source| !source.path.contains("target/")));
}

#[test]
fn outside_crates_and_the_environment_stay_in_their_folders() {
    let sources = sources();
    let mut strays = Vec::new();
    for (pattern, homes) in CONFINED {
        let pattern = Regex::new(pattern).unwrap();
        for source in sources.iter().filter(|source| !homes.iter().any(|home| source.path.starts_with(home))) {
            strays.extend(pattern.find(&source.code).map(|found| format!("{} uses {}", source.path, found.as_str())));
        }
    }
    assert!(strays.is_empty(), "{strays:#?}");
}

#[test]
fn imports_point_one_way() {
    let mut strays = BTreeSet::new();
    for (from, to) in imports() {
        let position = |order: &[&str], name: &str| order.iter().position(|known| *known == name);
        let allowed = match fork(&from, &to) {
            // A `mod.rs` composes its children, and defines nothing that they import.
            None => to.len() >= from.len(),
            Some((folder, a, b)) => match folder.as_str() {
                "" => position(&PARTS, a) < position(&PARTS, b),
                "review" => position(&STAGES, a).is_none_or(|a| position(&STAGES, b).is_none_or(|b| b < a)),
                "outside" => !EDGES.contains(&b),
                _ => true,
            },
        };
        if !allowed {
            strays.insert(format!("{} imports {}", from.join("/"), to.join("/")));
        }
    }
    assert!(strays.is_empty(), "{strays:#?}");
}

#[test]
fn no_folder_holds_a_cycle() {
    let mut folders: BTreeMap<String, BTreeSet<(String, String)>> = BTreeMap::new();
    for (from, to) in imports() {
        if let Some((folder, a, b)) = fork(&from, &to) {
            folders.entry(folder).or_default().insert((a.into(), b.into()));
        }
    }
    // An import on a cycle has one before it and one after it. Removing all others leaves the cycles.
    for edges in folders.values_mut() {
        loop {
            let before = edges.clone();
            edges.retain(|(a, b)| before.iter().any(|edge| edge.1 == *a) && before.iter().any(|edge| edge.0 == *b));
            if *edges == before {
                break;
            }
        }
    }
    folders.retain(|_, edges| !edges.is_empty());
    assert!(folders.is_empty(), "{folders:?}");
}

/// The folder in which two modules part, and their names in it. `None` if one holds the other.
fn fork<'a>(from: &'a Module, to: &'a Module) -> Option<(String, &'a str, &'a str)> {
    let shared = from.iter().zip(to).take_while(|(a, b)| a == b).count();
    Some((from[..shared].join("/"), from.get(shared)?, to.get(shared)?))
}

/// Each pair of a module and one that it names.
fn imports() -> BTreeSet<(Module, Module)> {
    let sources = sources();
    let modules: BTreeSet<&Module> = sources.iter().map(|source| &source.module).collect();
    let path = Regex::new(r"\b(crate|super)((?:::\w+)*)(?:::\{([^;]*)\};)?").unwrap();
    let mut imports = BTreeSet::new();
    for source in &sources {
        for captures in path.captures_iter(&source.code.replace("pub(crate)", "").replace("pub(super)", "")) {
            for last in captures.get(3).map_or("", |list| list.as_str()).split(',') {
                let mut target = source.module.clone();
                for name in format!("{}{}::{}", &captures[1], &captures[2], last.trim()).split("::") {
                    match name {
                        "crate" => target.clear(),
                        "super" => target.truncate(target.len() - 1),
                        name => target.push(name.into()),
                    }
                }
                while !target.is_empty() && !modules.contains(&target) {
                    target.pop();
                }
                imports.insert((source.module.clone(), target));
            }
        }
    }
    assert!(imports.len() > sources.len(), "the imports were not found");
    imports
}

fn sources() -> Vec<Source> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let inline_tests = Regex::new(r"(?ms)^#\[cfg\(test\)\]\n(pub\S* )?mod \w+ \{$.*?^\}$").unwrap();
    let comment = Regex::new(r"(?m)^\s*//.*$").unwrap();
    let read = |file: &Path| {
        let path = file.strip_prefix(&root).ok()?.to_str()?.to_string();
        let module: Module = path.strip_suffix(".rs")?.trim_end_matches("/mod").split('/').map(Into::into).collect();
        if module.iter().any(|name| name.ends_with("tests")) || ["lib.rs", "main.rs"].contains(&path.as_str()) {
            return None;
        }
        let code = comment.replace_all(&inline_tests.replace_all(&fs::read_to_string(file).unwrap(), ""), "").into();
        Some(Source { module, code, path })
    };
    files_below(&root).iter().filter_map(|file| read(file)).collect()
}
