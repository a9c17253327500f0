//! Loads the rules in force.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::target::Target;
use crate::config::{self, Settings, Summary};
use crate::domain::misuse::Misuse;
use crate::domain::pull::RepoName;
use crate::domain::tree::{Tree, stays_inside};
use crate::outside::file;
use crate::rules::{Options, RuleSet};

/// The rules, whose problems also name each rule and setting that has no effect in `policy`.
pub fn load_rules(policy: &dyn Tree, settings: &Settings, repos: Vec<RepoName>) -> Result<RuleSet> {
    Ok(with_warnings(load(policy, settings, repos)?, policy, settings, Vec::new()))
}

/// The same for a change. A pattern may be there for a file that the change adds.
pub fn load_rules_for(target: &Target, settings: &Settings) -> Result<RuleSet> {
    let changed = target.change.files.iter().map(|file| file.path.clone()).collect();
    Ok(with_warnings(load(&*target.policy, settings, target.repos.clone())?, &*target.policy, settings, changed))
}

fn with_warnings(mut rules: RuleSet, policy: &dyn Tree, settings: &Settings, changed: Vec<String>) -> RuleSet {
    let mut paths = policy.paths();
    // Outside a repository, nothing tells which files exist.
    if paths.is_empty() {
        return rules;
    }
    for stray in config::stray_files(policy, &paths) {
        let (message, remedy) =
            (format!("{} is not read", stray.path), format!("move its settings to {}", config::FILE));
        // The review's notes come after the money is spent.
        tracing::warn!("{message}; {remedy}");
        rules.warn_of_settings(message, &remedy);
    }
    paths.extend(changed);
    paths.sort();
    let idle = settings.exclude.idle(&paths);
    if !idle.is_empty() {
        let message = format!("no file matches `{}` in `exclude`", idle.join("`, `"));
        // The review's notes come after the files have been sent.
        tracing::warn!("{message}");
        rules.warn_of_settings(message, "check the spelling and the letter case, or remove it");
    }
    let steps_off = [(!settings.triage).then_some("triage"), (settings.summary != Summary::Model).then_some("summary")];
    rules.name_idle_rules(&paths, &Vec::from_iter(steps_off.into_iter().flatten()));
    rules
}

/// A relative `rules-dir` is looked up in `policy`, and any other on disk.
fn load(policy: &dyn Tree, settings: &Settings, repos: Vec<RepoName>) -> Result<RuleSet> {
    let folder = settings.rules_dir.as_deref().map(|folder| folder.trim_start_matches("./").trim_end_matches('/'));
    let outside = folder.filter(|folder| !stays_inside(folder)).map(|folder| {
        let unreadable =
            |error| Misuse(format!("cannot read rules-dir {folder}: {error}; give a folder of Markdown rules"));
        file::read_folder(Path::new(folder), "md").map(|tree| Arc::new(tree) as Arc<dyn Tree>).map_err(unreadable)
    });
    let options = Options {
        rules_dir: folder.map(Into::into),
        outside_rules: outside.transpose()?,
        packs: settings.packs.clone(),
        disable: settings.disable.clone(),
        severities: settings.severities.clone(),
        repos,
        exclude: settings.exclude.clone(),
    };
    Ok(RuleSet::load(policy, &options))
}
