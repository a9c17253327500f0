//! Finds the rules that load, but can have no effect.

use std::collections::BTreeMap;

use super::problem::{Place, Problem};
use super::rule::{Origin, Rule};

/// A warning for each of the repository's rules with globs that match none of the paths, which are sorted.
pub(super) fn patterns(rules: &[Rule], paths: &[String]) -> Vec<Problem> {
    // Many rules share their globs, which are then matched once.
    let mut idle_by_globs = BTreeMap::new();
    let mut problems = Vec::new();
    for rule in rules {
        let (Some(file), Some(globs)) = (&rule.source, &rule.scope.files) else { continue };
        // An import has the globs of the file that brings it in.
        if rule.id.ends_with(&format!("+{file}")) {
            continue;
        }
        let idle: &Vec<&str> = idle_by_globs.entry(globs.patterns()).or_insert_with(|| globs.idle(paths));
        // Files for other tools often list every ending of a language, so they are named only if none matches.
        let is_of_use = rule.origin == Origin::Instructions && idle.len() < globs.included().len();
        if !idle.is_empty() && !is_of_use {
            let message = format!("no file matches `{}`", idle.join("`, `"));
            let remedy = "correct or remove the glob; `*` stops at `/`, and `**/` is any folder";
            problems.push(Place { file, line: globs.line }.warning(message, remedy));
        }
    }
    // A rule that several agents hold is one rule.
    problems.dedup();
    problems
}

/// A warning for each rule that only steps which are switched off would hold.
pub(super) fn steps(rules: &[Rule], steps_off: &[&str]) -> Vec<Problem> {
    let of_one_file = rules.chunk_by(|a, b| a.id == b.id).filter(|copies| copies[0].origin == Origin::Markdown);
    let unheld = of_one_file.filter(|copies| copies.iter().all(|rule| steps_off.contains(&rule.agent.as_str())));
    let warn = |copies: &[Rule]| {
        let Rule { agent, source, .. } = &copies[0];
        let remedy = if agent == "triage" { "set `triage = true`" } else { "set `summary = \"model\"`" };
        let message = format!("the rule is only for `{agent}`, which does not run");
        Place::top(source.as_deref().unwrap_or_default()).warning(message, remedy)
    };
    unheld.map(warn).collect()
}
