//! Picks the test commands for changed files, from the languages' suites and the manifests. No model has a say.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};

use crate::code::language::{Language, Suite};
use crate::domain::tree::Tree;

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Invocation {
    /// From the repository's root.
    pub folder: PathBuf,
    pub program: String,
    pub arguments: Vec<String>,
}

pub fn relevant<'a>(tree: &dyn Tree, changed: impl IntoIterator<Item = &'a str>) -> BTreeSet<Invocation> {
    let suites: Vec<&Suite> = Language::all().flat_map(|language| &language.suites).collect();
    let paths = tree.paths();
    let folders: BTreeSet<&Path> = paths.iter().flat_map(|path| Path::new(path).ancestors().skip(1)).collect();
    let for_file = |path: &str| {
        // A deleted file may have taken its folder with it.
        let own = Path::new(path).ancestors().find(|folder| folders.contains(folder))?;
        let suites = || suites.iter().filter(|suite| suite.endings.iter().any(|ending| path.ends_with(ending)));
        own.ancestors().find_map(|home| {
            suites().find(|suite| lives_in(suite, tree, home)).and_then(|suite| invocation(suite, home, own))
        })
    };
    changed.into_iter().filter_map(for_file).collect()
}

fn lives_in(suite: &Suite, tree: &dyn Tree, folder: &Path) -> bool {
    let mut texts = suite.manifests.iter().filter_map(|name| tree.text(folder.join(name).to_str()?).ok());
    texts.any(|text| format!("\n{text}").contains(&suite.holds))
}

fn invocation(suite: &Suite, home: &Path, changed: &Path) -> Option<Invocation> {
    let folder = format!("./{}", changed.strip_prefix(home).ok()?.display());
    let mut words = suite.command.iter().map(|word| word.replace("{folder}", folder.trim_end_matches('/')));
    Some(Invocation { folder: home.into(), program: words.next()?, arguments: words.collect() })
}

impl fmt::Display for Invocation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.program, self.arguments.join(" "))?;
        if self.folder.as_os_str().is_empty() { Ok(()) } else { write!(out, " (in {})", self.folder.display()) }
    }
}
