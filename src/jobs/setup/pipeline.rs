//! A repository's GitLab pipeline, as far as it concerns the review.

use serde_json::Value;

use super::product::action;
use crate::domain::tree::Tree;
use crate::rules::read_yaml;

pub const MAIN_FILE: &str = ".gitlab-ci.yml";
/// The job has a file of its own, since the main one is the project's.
pub const JOB_FILE: &str = ".gitlab/reviewer.yml";
pub const INCLUDE: &str = "include:\n  - local: .gitlab/reviewer.yml\n";

/// The file that brings the review into the pipeline, with a job of its own or with the component.
pub fn reviewing_file(tree: &dyn Tree) -> Option<String> {
    let component = format!("{}/review", action().rsplit('/').next()?);
    let reviews = |path: &String| {
        let text = tree.text(path).unwrap_or_default();
        let mut code = text.lines().map(|line| line.split('#').next().unwrap_or_default());
        code.any(|line| {
            ["reviewer ci", JOB_FILE, "templates/review.yml", &component].iter().any(|it| line.contains(it))
        })
    };
    let is_included = |path: &String| path.starts_with(".gitlab/") && path.ends_with(".yml") && path != JOB_FILE;
    tree.paths().into_iter().filter(|path| path == MAIN_FILE || is_included(path)).find(reviews)
}

/// A stage for the job, as YAML. One that the project does not declare would make its whole pipeline invalid.
pub fn stage(tree: &dyn Tree) -> String {
    let main: Value = read_yaml(&tree.text(MAIN_FILE).unwrap_or_default()).unwrap_or_default();
    let stages = main["stages"].as_array().map_or(&[][..], Vec::as_slice);
    // `.pre` and `.post` do not run by themselves.
    let first = stages.iter().find(|stage| stage.as_str().is_some_and(|name| !name.starts_with('.')));
    first.filter(|_| !stages.contains(&"test".into())).map_or("test".into(), Value::to_string)
}
