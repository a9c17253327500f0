//! The path instructions and path filters of `.coderabbit.yaml`. Its other settings are not ours to obey.

use serde::Deserialize;
use serde_saphyr::Spanned;

use super::files::Files;
use super::globs::{RuleGlobs, RuleScope};
use super::instructions;
use super::problem::{Place, Problem};
use super::rule::Rule;
use super::yaml::read_yaml;

#[derive(Default)]
pub(super) struct CodeRabbit {
    pub rules: Vec<Rule>,
    /// The files to review, if the team limits them.
    pub filter: Option<RuleGlobs>,
}

#[derive(Deserialize)]
struct Settings {
    reviews: Option<Reviews>,
}

#[derive(Default, Deserialize)]
struct Reviews {
    path_instructions: Option<Vec<PathInstruction>>,
    path_filters: Option<Spanned<Vec<String>>>,
}

#[derive(Deserialize)]
struct PathInstruction {
    path: Spanned<String>,
    instructions: Option<String>,
}

pub(super) fn load(files: &Files, problems: &mut Vec<Problem>) -> CodeRabbit {
    let mut loaded = CodeRabbit::default();
    let named = |name: &str| files.paths().find(|path| path.eq_ignore_ascii_case(name));
    let Some(file) = [".coderabbit.yaml", ".coderabbit.yml"].into_iter().find_map(named) else {
        return loaded;
    };
    let mut found = Vec::new();
    let reviews = reviews(files, file).map_err(|problem| found.push(problem)).unwrap_or_default();
    let mut path_instructions = reviews.path_instructions.unwrap_or_default();
    // The filters reach no model, so they count even if the file is excluded.
    if !path_instructions.is_empty()
        && let Err(excluded) = files.text_for_model(file)
    {
        found.push(excluded);
        path_instructions.clear();
    }
    for (number, PathInstruction { path, instructions }) in (1..).zip(path_instructions) {
        let Some(text) = instructions.filter(|text| !text.trim().is_empty()) else { continue };
        let place = place(file, path.referenced.line());
        let scope = match path.value.trim() {
            "**" | "**/*" => Ok(RuleScope::default()),
            glob => RuleGlobs::new("", &[glob.into()], place).map(RuleScope::of),
        };
        let rule =
            scope.map(|scope| instructions::rule(&format!("coderabbit-{number}"), &text, scope, place, problems));
        loaded.rules.extend(rule.map_err(|problem| found.push(problem)));
    }
    if let Some(filters) = reviews.path_filters.filter(|filters| !filters.value.is_empty()) {
        let globs = RuleGlobs::new("", &filters.value, place(file, filters.referenced.line()));
        loaded.filter = globs.map_err(|problem| found.push(problem)).ok();
    }
    // The file belongs to another tool, so it never fails our lint.
    problems.extend(found.into_iter().map(|problem| Problem { is_error: false, ..problem }));
    loaded
}

fn reviews(files: &Files, file: &str) -> Result<Reviews, Problem> {
    let settings: Option<Settings> = read_yaml(&files.text(file)?).map_err(|error| {
        let place = place(file, error.location().map_or(1, |location| location.line()));
        place.error(format!("cannot be read: {}", error.without_snippet()), "correct the YAML")
    })?;
    Ok(settings.and_then(|settings| settings.reviews).unwrap_or_default())
}

fn place(file: &str, line: u64) -> Place<'_> {
    Place { file, line: line.try_into().unwrap_or(1) }
}
