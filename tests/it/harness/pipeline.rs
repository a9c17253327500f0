//! What GitLab's runner gives a job, in place of an event and inputs.

use std::collections::BTreeMap;
use std::path::Path;

use super::github::people::JOB;
use super::github::{NUMBER, State};

type Variables = BTreeMap<String, String>;

/// `of_action` holds the action's inputs, which become `REVIEWER_*`.
pub fn variables(state: &State, workspace: &Path, of_action: Variables) -> Variables {
    let (slug, repo) = (state.forge.slug(), state.repo_url());
    let server = repo.strip_suffix(&format!("/{slug}")).unwrap();
    let of_runner = [
        ("CI_API_V4_URL", format!("{server}/api/v4")),
        ("CI_JOB_TOKEN", JOB.secret.into()),
        ("CI_JOB_URL", format!("{repo}/-/jobs/1")),
        ("CI_MERGE_REQUEST_IID", NUMBER.to_string()),
        ("CI_MERGE_REQUEST_PROJECT_ID", "7".into()),
        ("CI_MERGE_REQUEST_PROJECT_PATH", slug.into()),
        ("CI_PROJECT_DIR", workspace.display().to_string()),
        ("CI_PROJECT_ID", if state.pull.fork { "8" } else { "7" }.into()),
        ("CI_SERVER_URL", server.into()),
    ];
    let renamed = |name: String| match name.strip_prefix("INPUT_") {
        Some("GITHUB-TOKEN") => "GITLAB_TOKEN".into(),
        Some(input) => format!("REVIEWER_{}", input.replace('-', "_")),
        None => name,
    };
    let given = of_action.into_iter().map(|(name, value)| (renamed(name), value));
    of_runner.into_iter().map(|(name, value)| (name.into(), value)).chain(given).collect()
}
