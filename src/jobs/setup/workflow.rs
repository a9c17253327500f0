//! A repository's workflows, as far as they concern the action.

use serde_json::Value;

use super::slips;
use crate::config::ForgeName;
use crate::domain::tree::Tree;
use crate::rules::read_yaml;

pub struct Workflow {
    pub path: String,
    pub text: String,
}

/// What a workflow says about one permission of a job's token.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Grant {
    Write,
    Less,
    /// The repository's default applies.
    Unstated,
}

/// A job that posts reviews.
pub struct Job {
    pub name: String,
    /// It signs in to the model's provider with an OIDC token.
    pub is_keyless: bool,
    /// What keeps it from reviewing, apart from its permissions.
    pub slips: Vec<String>,
    permissions: Value,
}

/// The folder whose workflows run. Gitea and Forgejo read only the first of theirs that exists.
pub fn folder(tree: &dyn Tree, forge: ForgeName) -> &'static str {
    let (paths, folders) = (tree.paths(), [".forgejo/workflows/", ".gitea/workflows/", ".github/workflows/"]);
    match forge {
        ForgeName::Gitea => {
            folders.into_iter().find(|it| paths.iter().any(|path| path.starts_with(it))).unwrap_or(folders[1])
        }
        _ => folders[2],
    }
}

pub fn all(tree: &dyn Tree, forge: ForgeName) -> Vec<Workflow> {
    let folder = folder(tree, forge);
    let is_workflow = |path: &String| {
        let name = path.strip_prefix(folder);
        name.is_some_and(|name| !name.contains('/') && (name.ends_with(".yml") || name.ends_with(".yaml")))
    };
    let read = |path: String| Some(Workflow { text: tree.text(&path).ok()?, path });
    tree.paths().into_iter().filter(is_workflow).filter_map(read).collect()
}

impl Workflow {
    pub fn mentions_action(&self) -> bool {
        self.text.lines().any(|line| names_action(line.split('#').next().unwrap_or_default()))
    }

    /// Leaves out audits, single steps of a hand-off and dry runs, which need other permissions or none.
    pub fn reviewing_jobs(&self) -> Result<Vec<Job>, String> {
        let workflow: Value = read_yaml(&self.text).map_err(|error| error.to_string())?;
        let reviews = |job: &Value| reviewing_steps(job).next().is_some();
        let jobs = workflow["jobs"].as_object().into_iter().flatten().filter(|(_, job)| reviews(job));
        // A job's permissions replace the workflow's, and do not add to them.
        let permissions = |job: &Value| job.get("permissions").unwrap_or(&workflow["permissions"]).clone();
        let read = |(name, job): (&String, &Value)| Job {
            name: name.clone(),
            is_keyless: is_keyless(job),
            slips: reviewing_steps(job).flat_map(|step| slips::of(&workflow, job, step)).collect(),
            permissions: permissions(job),
        };
        Ok(jobs.map(read).collect())
    }
}

impl Job {
    pub fn grant(&self, permission: &str) -> Grant {
        match &self.permissions {
            // No default includes it.
            Value::Null if permission == "id-token" => Grant::Less,
            Value::Null => Grant::Unstated,
            given if given == "write-all" || given[permission] == "write" => Grant::Write,
            _ => Grant::Less,
        }
    }
}

fn reviewing_steps(job: &Value) -> impl Iterator<Item = &Value> {
    job["steps"].as_array().into_iter().flatten().filter(|step| posts_review(step))
}

fn is_keyless(job: &Value) -> bool {
    reviewing_steps(job).map(|step| &step["with"]).any(|inputs| {
        inputs["api-key"].is_null()
            && ["federation-rule-id", "identity-provider-id"].iter().any(|id| !inputs[id].is_null())
    })
}

fn posts_review(step: &Value) -> bool {
    let (command, dry_run) = (&step["with"]["command"], &step["with"]["dry-run"]);
    step["uses"].as_str().is_some_and(names_action)
        && command.as_str().is_none_or(|command| command.eq_ignore_ascii_case("review"))
        && !(dry_run == true || dry_run == "true")
}

fn names_action(text: &str) -> bool {
    text.to_lowercase().contains(&format!("{}@", super::product::action().to_lowercase()))
}
