//! Loads the rules in force, and keeps what later stages need to know of them.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::{Plan, PlannedRule};
use crate::config::Settings;
use crate::domain::misuse::Misuse;
use crate::domain::pull::RepoName;
use crate::domain::review::RuleNote;
use crate::domain::text;
use crate::domain::tree::{Tree, stays_inside};
use crate::outside::file;
use crate::rules::{Options, RuleSet, checks};

const MAX_PROBLEMS_NAMED: usize = 20;
/// An instruction file can run to many pages, which neither the verifier nor SARIF needs.
const MAX_GUIDANCE_CHARS: usize = 12_000;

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

impl Plan {
    pub fn adopt(&mut self, rules: &RuleSet) {
        for rule in rules.rules() {
            let guidance = text::shorten(&rule.guidance, MAX_GUIDANCE_CHARS).into();
            let note = RuleNote { title: rule.title.clone(), severity: rule.severity, guidance };
            self.rules.insert(
                rule.id.clone(),
                PlannedRule { note, fixed_severity: rule.fixed_severity, binding: rule.binding },
            );
        }
        let problems = rules.problems();
        self.notes.extend(problems.iter().take(MAX_PROBLEMS_NAMED).map(|problem| format!("Rules: {problem}")));
        if problems.len() > MAX_PROBLEMS_NAMED {
            self.notes
                .push(format!("Rules: {} in all; run `reviewer rules lint`.", text::count(problems.len(), "problem")));
        }
    }

    /// Describes the built-in checks that found something.
    pub(super) fn adopt_checks(&mut self) {
        if self.checks.is_empty() {
            return;
        }
        for checks::Description { id, title, severity, guidance, .. } in checks::list() {
            self.rules.insert(
                id,
                PlannedRule { note: RuleNote { title, severity, guidance }, fixed_severity: true, binding: true },
            );
        }
    }
}
