//! Loads the rules in force.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use crate::config::Settings;
use crate::domain::misuse::Misuse;
use crate::domain::pull::RepoName;
use crate::domain::tree::{Tree, stays_inside};
use crate::outside::file;
use crate::rules::{Options, RuleSet};

/// A relative `rules-dir` is looked up in `policy`, and any other on disk.
pub fn load_rules(policy: &dyn Tree, settings: &Settings, repos: Vec<RepoName>) -> Result<RuleSet> {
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
    };
    Ok(RuleSet::load(policy, &options))
}
