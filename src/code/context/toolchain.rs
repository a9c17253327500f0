//! What a prompt says of the toolchain, from the manifests nearest to the changed files.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::lexical::folders;
use crate::code::language::Language;
use crate::domain::text;
use crate::domain::tree::Tree;

const MAX_MANIFESTS: usize = 12;
const MAX_FACT_CHARS: usize = 400;

/// The line of each manifest that has been read, by its path. Many shards have the same manifests.
pub type ToolchainLines = HashMap<String, Option<String>>;

/// One line for each manifest that governs any of the paths.
pub fn toolchain(head: &dyn Tree, paths: &[&str], known: &mut ToolchainLines) -> String {
    let mut lines = Vec::new();
    let of_path = |path: &&str| [Language::of(path), Language::of_manifest(path)];
    let languages: BTreeMap<&str, &Language> =
        paths.iter().flat_map(of_path).flatten().map(|language| (language.name.as_str(), language)).collect();
    for language in languages.into_values() {
        for manifest in &language.toolchain {
            let name = &manifest.file;
            let mut visited = BTreeSet::new();
            for path in paths.iter().filter(|path| Language::of(path) == Some(language) || path.ends_with(name)) {
                let mut unvisited = folders(path).take_while(|folder| visited.insert(*folder));
                let exists = |folder: &&str| {
                    let path = format!("{folder}{name}");
                    known.contains_key(&path) || head.read(&path).is_ok()
                };
                let Some(home) = unvisited.find(exists) else { continue };
                let line = known.entry(format!("{home}{name}")).or_insert_with(|| {
                    let facts = manifest.facts(head, &folders(home).collect::<Vec<_>>());
                    let facts: Vec<_> = facts.iter().map(|fact| text::shorten(fact, MAX_FACT_CHARS)).collect();
                    (!facts.is_empty()).then(|| text::one_line(&format!("{home}{name}: {}", facts.join("; "))) + "\n")
                });
                lines.extend(line.clone());
            }
        }
    }
    if lines.len() > MAX_MANIFESTS {
        let more = lines.split_off(MAX_MANIFESTS).len();
        lines.push(format!("… and {more} more\n"));
    }
    lines.concat()
}
