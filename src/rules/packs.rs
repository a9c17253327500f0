//! The built-in packs: `rules/<pack>/pack.toml` and `rules/<pack>/<agent>/<ID>.md`.

use std::sync::Arc;

use include_dir::{Dir, File, include_dir};
use serde::Deserialize;

use super::agents::AGENTS;
use super::examples;
use super::files::Files;
use super::frontmatter::Document;
use super::globs::{RuleGlobs, RuleScope};
use super::problem::{Place, Problem};
use super::rule::{Origin, Rule};
use crate::domain::pull::RepoName;

static EMBEDDED: Dir = include_dir!("$CARGO_MANIFEST_DIR/rules");

/// The rules of every pack, detected or not.
pub fn built_in() -> Vec<Rule> {
    let problems = &mut Vec::new();
    all(problems).iter().flat_map(|pack| pack.rules(problems)).collect()
}

/// What is wrong with the packs themselves: a broken or misrouted rule, a missing example, an id used twice.
pub fn built_in_problems() -> Vec<Problem> {
    let mut problems = Vec::new();
    let rules: Vec<_> = all(&mut problems).iter().flat_map(|pack| pack.rules(&mut problems)).collect();
    for rule in &rules {
        let file = format!("rules/{}/{}/{}.md", rule.pack, rule.agent, rule.id);
        let mut report = |message, remedy| problems.push(Place::top(&file).error(message, remedy));
        if rules.iter().filter(|other| other.id == rule.id).count() > 1 {
            report("another rule has this id", "rename one of them");
        }
        if [true, false].iter().any(|kind| rule.examples.iter().all(|example| example.should_flag != *kind)) {
            report("an example is missing", "put fenced code under both `## Flag` and `## Leave alone`");
        }
        if rule.examples.iter().any(|example| !rule.scope.admits(&example.path)) {
            report("the rule does not reach its own example", "add `path=` and a file name to the example's fence");
        }
    }
    problems
}

pub(super) struct Pack {
    pub name: String,
    manifest: Manifest,
    folder: &'static Dir<'static>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    title: String,
    files: Vec<String>,
    #[serde(default)]
    skip: Vec<String>,
    #[serde(default)]
    framework: bool,
    #[serde(default)]
    detect: Vec<Sign>,
}

/// Something that shows that a repository needs a pack.
#[derive(Deserialize)]
#[serde(untagged)]
enum Sign {
    Content { file: String, contains: String },
    Remote { remote: String },
}

/// Every pack, with frameworks after the languages that they build on.
pub(super) fn all(problems: &mut Vec<Problem>) -> Vec<Pack> {
    let mut packs = Vec::new();
    for folder in EMBEDDED.dirs() {
        let Some(file) = folder.get_file(folder.path().join("pack.toml")) else { continue };
        match toml::from_str(file.contents_utf8().unwrap_or_default()) {
            Ok(manifest) => packs.push(Pack { name: folder.path().display().to_string(), manifest, folder }),
            Err(error) => problems.push(Place::top(&label(file)).error(error.message(), "correct the manifest")),
        }
    }
    packs.sort_by_key(|pack| (pack.manifest.framework, pack.name.clone()));
    packs
}

impl Pack {
    /// Why the pack is on in a repository, if it is.
    pub fn detect(&self, files: &Files, repos: &[RepoName]) -> Option<String> {
        let Manifest { title, detect, .. } = &self.manifest;
        if detect.is_empty() {
            return Some(format!("the {title} pack is always on"));
        }
        let evidence = detect.iter().find_map(|sign| match sign {
            Sign::Remote { remote } => {
                let wanted: RepoName = remote.parse().ok()?;
                repos.iter().any(|repo| repo.is(&wanted)).then(|| format!("the repository is {remote}"))
            }
            Sign::Content { file, contains } => {
                let globs = RuleGlobs::new("", std::slice::from_ref(file), Place::SETTINGS).ok()?;
                let holds = |path: &&str| globs.matches(path) && files.text(path).is_ok_and(|it| it.contains(contains));
                files.paths().find(holds).map(|path| format!("{path} contains `{contains}`"))
            }
        });
        evidence.map(|evidence| format!("the {title} pack is on because {evidence}"))
    }

    /// The rules' ids, without the cost of parsing them.
    pub fn ids(&self) -> impl Iterator<Item = &'static str> {
        self.rule_files().map(|(_, id, _)| id)
    }

    pub fn rules(&self, problems: &mut Vec<Problem>) -> Vec<Rule> {
        let Ok(scope) = self.scope().map_err(|problem| problems.push(problem)) else { return Vec::new() };
        let parsed = self.rule_files().map(|(agent, id, file)| self.rule(agent, id, file, &scope));
        let mut rules: Vec<_> = parsed.filter_map(|rule| rule.map_err(|problem| problems.push(problem)).ok()).collect();
        rules.sort_by_cached_key(|rule| {
            let family = rule.id.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned();
            (AGENTS.iter().position(|agent| *agent == rule.agent), family, rule.id.len(), rule.id.clone())
        });
        rules
    }

    fn scope(&self) -> Result<RuleScope, Problem> {
        let file = format!("rules/{}/pack.toml", self.name);
        let compile = |patterns| RuleGlobs::new("", patterns, Place::top(&file));
        let skip = (!self.manifest.skip.is_empty()).then(|| compile(&self.manifest.skip)).transpose()?;
        Ok(RuleScope { skip: skip.map(Arc::new), ..RuleScope::of(compile(&self.manifest.files)?) })
    }

    /// Each rule's agent, id and file.
    fn rule_files(&self) -> impl Iterator<Item = (&'static str, &'static str, &'static File<'static>)> {
        self.folder.dirs().flat_map(Dir::files).filter_map(|file| {
            let agent = file.path().parent()?.file_name()?.to_str()?;
            Some((agent, file.path().file_name()?.to_str()?.strip_suffix(".md")?, file))
        })
    }

    fn rule(&self, agent: &str, id: &str, file: &File, pack_scope: &RuleScope) -> Result<Rule, Problem> {
        let label = label(file);
        let document = Document::parse(&label, file.contents_utf8().unwrap_or_default())?;
        if !AGENTS.contains(&agent) {
            let remedy = format!("move the rule to one of {}", AGENTS.join(", "));
            return Err(Place::top(&label).error(format!("`{agent}` is not an agent"), remedy));
        }
        let missing = |key| Place::top(&label).error(format!("`{key}` is missing"), "add it to the frontmatter");
        let files = document.globs("files")?.map(Arc::new).or_else(|| pack_scope.files.clone());
        let scope = RuleScope { files, ..pack_scope.clone() };
        let (guidance, examples) = examples::split(document.body, &scope);
        Ok(Rule {
            agent: agent.into(),
            pack: self.name.clone(),
            title: document.get("title")?.ok_or_else(|| missing("title"))?,
            severity: document.get("severity")?.ok_or_else(|| missing("severity"))?,
            binding: self.manifest.framework,
            min_rust: document.get("min-rust")?,
            examples,
            scope,
            ..Rule::new(Origin::Pack, id, &guidance)
        })
    }
}

fn label(file: &File) -> String {
    format!("rules/{}", file.path().display())
}
