//! The files that `init` writes, fitted to the repository.

use std::path::Path;

use anyhow::Result;

use super::product::{REPOSITORY, TAG, action};
use super::workflow::{self, Workflow};
use crate::config::{self, Provider};
use crate::domain::misuse::misuse;
use crate::domain::tree::Tree;
use crate::outside::file;

const WORKFLOW: &str = include_str!("../../../templates/workflow.yml");
const SETTINGS: &str = include_str!("../../../templates/reviewer.toml");
const SKILL: &str = include_str!("../../../templates/SKILL.md");
const WORKFLOW_FILE: &str = ".github/workflows/reviewer.yml";
/// Folders that by custom hold other people's code.
const VENDORED: [&str; 4] = ["vendor/", "third_party/", "third-party/", "node_modules/"];

pub struct Draft {
    /// Relative to the repository's root.
    pub path: String,
    text: String,
}

/// The secret that holds a provider's key.
pub fn secret(provider: Provider) -> Option<&'static str> {
    match provider {
        Provider::Anthropic => Some("ANTHROPIC_API_KEY"),
        Provider::OpenAi => Some("OPENAI_API_KEY"),
        Provider::None => None,
    }
}

/// A provider whose secret the repository's workflows use already.
pub fn provider_in_use(tree: &dyn Tree) -> Option<Provider> {
    let workflows = workflow::all(tree);
    let is_used = |name| workflows.iter().any(|workflow| workflow.text.contains(&format!("secrets.{name}")));
    [Provider::Anthropic, Provider::OpenAi].into_iter().find(|&provider| secret(provider).is_some_and(is_used))
}

/// A workflow of another name that posts reviews already. A second one would review everything twice.
pub fn other_workflow(tree: &dyn Tree) -> Option<String> {
    let reviews =
        |found: &Workflow| found.mentions_action() && found.reviewing_jobs().is_ok_and(|jobs| !jobs.is_empty());
    workflow::all(tree).into_iter().find(|found| found.path != WORKFLOW_FILE && reviews(found)).map(|found| found.path)
}

impl Draft {
    /// The provider is named here and not detected, so that a missing secret fails the job and says so.
    pub fn workflow(provider: Provider) -> Self {
        let mut inputs = format!("provider: {provider:?}").to_lowercase();
        inputs.extend(secret(provider).map(|name| format!("\n          api-key: ${{{{ secrets.{name} }}}}")));
        let text = WORKFLOW.replace("%ACTION%", action()).replace("%TAG%", TAG).replace("%MODEL%", &inputs);
        Self { path: WORKFLOW_FILE.into(), text }
    }

    pub fn settings(tree: &dyn Tree) -> Self {
        let paths = tree.paths();
        let vendored = VENDORED.iter().filter(|folder| paths.iter().any(|path| path.starts_with(**folder)));
        let exclude: Vec<_> = vendored.map(|folder| format!("\"/{folder}\"")).collect();
        let text = SETTINGS.replace("%REPOSITORY%", REPOSITORY).replace("%TAG%", TAG);
        Self { path: config::FILE.into(), text: text.replace("%EXCLUDE%", &exclude.join(", ")) }
    }

    /// Goes where the repository's coding agent looks. `.claude/skills` is often a link to the shared folder.
    pub fn skill(root: &Path) -> Self {
        let uses_claude = root.join(".claude").is_dir() || root.join("CLAUDE.md").exists();
        let is_linked = file::link_in(root, Path::new(".claude/skills")).is_some();
        let folder = if uses_claude && !is_linked { ".claude" } else { ".agents" };
        Self { path: format!("{folder}/skills/reviewer/SKILL.md"), text: SKILL.into() }
    }

    /// A link counts, even a broken one.
    pub fn exists(&self, root: &Path) -> bool {
        root.join(&self.path).symlink_metadata().is_ok()
    }
}

/// Writes nothing if a link lies on the way to any of the files, since it could lead anywhere.
pub fn write(root: &Path, drafts: &[Draft]) -> Result<()> {
    if let Some(link) = drafts.iter().find_map(|draft| file::link_in(root, Path::new(&draft.path))) {
        misuse!("{} is a symbolic link, so nothing was written; remove the link, and run this again", link.display());
    }
    drafts.iter().try_for_each(|draft| file::replace(&root.join(&draft.path), &draft.text))
}
