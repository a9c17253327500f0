//! Picks the test commands for changed files, from `suites.toml` and the repository's manifests. No model has a say.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::domain::tree::Tree;

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Invocation {
    /// From the repository's root.
    pub folder: PathBuf,
    pub program: String,
    pub arguments: Vec<String>,
}

#[derive(Deserialize)]
struct Catalogue {
    suite: Vec<Suite>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Suite {
    endings: Vec<String>,
    manifests: Vec<String>,
    #[serde(default)]
    holds: String,
    command: Vec<String>,
}

pub fn relevant<'a>(tree: &dyn Tree, changed: impl IntoIterator<Item = &'a str>) -> BTreeSet<Invocation> {
    let Catalogue { suite: suites } = toml::from_str(include_str!("suites.toml")).expect("the catalogue is valid");
    let paths = tree.paths();
    let folders: BTreeSet<&Path> = paths.iter().flat_map(|path| Path::new(path).ancestors().skip(1)).collect();
    let invocation = |path: &str| {
        // A deleted file may have taken its folder with it.
        let own = Path::new(path).ancestors().find(|folder| folders.contains(folder))?;
        let suites = || suites.iter().filter(|suite| suite.endings.iter().any(|ending| path.ends_with(ending)));
        own.ancestors().find_map(|home| suites().find(|suite| suite.lives_in(tree, home))?.invocation(home, own))
    };
    changed.into_iter().filter_map(invocation).collect()
}

impl Suite {
    fn lives_in(&self, tree: &dyn Tree, folder: &Path) -> bool {
        let mut texts = self.manifests.iter().filter_map(|name| tree.text(folder.join(name).to_str()?).ok());
        texts.any(|text| format!("\n{text}").contains(&self.holds))
    }

    fn invocation(&self, home: &Path, changed: &Path) -> Option<Invocation> {
        let folder = format!("./{}", changed.strip_prefix(home).ok()?.display());
        let mut words = self.command.iter().map(|word| word.replace("{folder}", folder.trim_end_matches('/')));
        Some(Invocation { folder: home.into(), program: words.next()?, arguments: words.collect() })
    }
}

impl fmt::Display for Invocation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.program, self.arguments.join(" "))?;
        if self.folder.as_os_str().is_empty() { Ok(()) } else { write!(out, " (in {})", self.folder.display()) }
    }
}
