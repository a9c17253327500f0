//! The files that `init` writes, fitted to the repository.

use std::path::Path;

use anyhow::Result;

use super::product::{REPOSITORY, TAG, action, image};
use super::{pipeline, workflow};
use crate::config::{self, ForgeName, Provider};
use crate::domain::misuse::misuse;
use crate::domain::tree::Tree;
use crate::outside::file;

const GITHUB_WORKFLOW: &str = include_str!("../../../templates/init/github.yml");
const GITEA_WORKFLOW: &str = include_str!("../../../templates/init/gitea.yml");
const GITLAB_JOB: &str = include_str!("../../../templates/init/gitlab.yml");
const SETTINGS: &str = include_str!("../../../templates/reviewer.toml");
const SKILL: &str = include_str!("../../../templates/SKILL.md");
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

impl Draft {
    /// The provider is named here and not detected, so that a missing secret fails the job and says so.
    pub fn workflow(tree: &dyn Tree, forge: ForgeName, provider: Provider) -> Self {
        let name = format!("{provider:?}").to_lowercase();
        let mut inputs = format!("provider: {name}");
        inputs.extend(secret(provider).map(|name| format!("\n          api-key: ${{{{ secrets.{name} }}}}")));
        let template = match forge {
            ForgeName::GitHub => GITHUB_WORKFLOW,
            ForgeName::Gitea => GITEA_WORKFLOW,
            ForgeName::GitLab => GITLAB_JOB,
        };
        let text = named(template).replace("%MODEL%", &inputs).replace("%PROVIDER%", &name);
        let text = text.replace("%STAGE%", &pipeline::stage(tree));
        Self { path: workflow_path(tree, forge), text }
    }

    /// For a project on GitLab that has no pipeline yet.
    pub fn pipeline() -> Self {
        Self { path: pipeline::MAIN_FILE.into(), text: pipeline::INCLUDE.into() }
    }

    pub fn settings(tree: &dyn Tree) -> Self {
        let paths = tree.paths();
        let vendored = VENDORED.iter().filter(|folder| paths.iter().any(|path| path.starts_with(**folder)));
        let exclude: Vec<_> = vendored.map(|folder| format!("\"/{folder}\"")).collect();

        // An empty list would clash with the line that someone adds below it.
        let exclude = if exclude.is_empty() {
            "# exclude = [\"/fixtures/\"]".into()
        } else {
            format!("exclude = [{}]", exclude.join(", "))
        };
        Self { path: config::FILE.into(), text: named(SETTINGS).replace("%EXCLUDE%", &exclude) }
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

pub fn workflow_path(tree: &dyn Tree, forge: ForgeName) -> String {
    match forge {
        ForgeName::GitLab => pipeline::JOB_FILE.into(),
        _ => format!("{}reviewer.yml", workflow::folder(tree, forge)),
    }
}

/// The template with this product's names filled in.
fn named(template: &str) -> String {
    let names = [("%REPOSITORY%", REPOSITORY), ("%ACTION%", action()), ("%IMAGE%", &image()), ("%TAG%", TAG)];
    names.iter().fold(template.into(), |text, (blank, name)| text.replace(blank, name))
}
