//! What `init` has to write in a repository, and what is then left for the person to do.

use super::pipeline;
use super::scaffold::{self, Draft};
use super::workflow::{self, Workflow};
use crate::config::{ForgeName, Provider};
use crate::domain::tree::Tree;

const FINISH: &str =
    "Commit the files to the default branch, and open a pull request. `reviewer doctor` checks the setup.";

/// A file of another name that posts reviews already. A second one would review everything twice.
pub fn other_workflow(tree: &dyn Tree, forge: ForgeName) -> Option<String> {
    let own = scaffold::workflow_path(tree, forge);
    if forge == ForgeName::GitLab {
        return pipeline::reviewing_file(tree).filter(|path| !tree.text(path).is_ok_and(|text| text.contains(&own)));
    }
    workflow::all(tree, forge).into_iter().find(|found| found.path != own && reviews(found)).map(|found| found.path)
}

/// A workflow that reviews but does not run on comments, as the README's short one does.
pub fn workflow_without_commands(tree: &dyn Tree, forge: ForgeName) -> Option<String> {
    let workflows = workflow::all(tree, forge);
    let reviewing: Vec<_> = workflows.into_iter().filter(reviews).collect();
    let hears_commands = reviewing.iter().any(|found| found.text.contains("issue_comment"));
    reviewing.into_iter().next().filter(|_| !hears_commands).map(|found| found.path)
}

fn reviews(workflow: &Workflow) -> bool {
    workflow.mentions_action() && workflow.reviewing_jobs().is_ok_and(|jobs| !jobs.is_empty())
}

/// With no provider named, it is one whose secret the workflows use already. Also gives the next steps.
pub fn new_workflow(tree: &dyn Tree, forge: ForgeName, named: Option<Provider>) -> (Vec<Draft>, String) {
    let provider = named.or_else(|| provider_in_use(tree, forge)).unwrap_or(Provider::Anthropic);
    let mut drafts = vec![Draft::workflow(tree, forge, provider), Draft::settings(tree)];
    let mut steps = vec![secrets_to_add(forge, provider)];
    if forge == ForgeName::GitLab && pipeline::reviewing_file(tree).is_none() {
        // The project's own pipeline is never replaced, not even by force.
        match tree.paths().iter().any(|path| path == pipeline::MAIN_FILE) {
            true => steps.push(format!(
                "Add this to {}:\n\n{}",
                pipeline::MAIN_FILE,
                textwrap::indent(pipeline::INCLUDE, "    ").trim_end()
            )),
            false => drafts.push(Draft::pipeline()),
        }
    }
    steps.push(FINISH.into());
    (drafts, steps.join("\n\n"))
}

fn provider_in_use(tree: &dyn Tree, forge: ForgeName) -> Option<Provider> {
    let workflows = workflow::all(tree, forge);
    let is_used = |name| workflows.iter().any(|workflow| workflow.text.contains(&format!("secrets.{name}")));
    [Provider::Anthropic, Provider::OpenAi]
        .into_iter()
        .find(|&provider| scaffold::secret(provider).is_some_and(is_used))
}

fn secrets_to_add(forge: ForgeName, provider: Provider) -> String {
    match (forge, scaffold::secret(provider)) {
        (ForgeName::GitLab, secret) => format!(
            "Under Settings > CI/CD > Variables, add {}GITLAB_TOKEN, masked and not protected.\n\
             GITLAB_TOKEN is an access token with the role Developer and the scope `api`. Without it, nothing is posted.",
            secret.map(|secret| format!("{secret} and ")).unwrap_or_default()
        ),
        (_, None) => "No secret is needed, as only the built-in checks will run.".into(),
        (ForgeName::Gitea, Some(secret)) => format!("Add the secret {secret} under Settings > Actions > Secrets."),
        (ForgeName::GitHub, Some(secret)) => format!(
            "Add the secret {secret} under Settings > Secrets and variables > Actions, or run:\n\n    gh secret set {secret}"
        ),
    }
}
