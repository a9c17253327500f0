//! Where each rule left off: the commit whose files it has already seen.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::Result;
use tracing::warn;

use super::ledger;
use super::request::{DEFAULT_MODE, Request};
use crate::outside::git::{self, Checkout, Store};
use crate::rules::RuleSet;

pub(super) struct Baselines {
    /// By rule id. A rule that is missing gets a full pass.
    commits: BTreeMap<String, String>,
    /// The one that stands for them all in reports.
    pub newest: Option<String>,
}

/// The files that changed since each baseline.
pub(super) struct Deltas<'a> {
    baselines: &'a Baselines,
    changed: BTreeMap<&'a str, HashSet<String>>,
}

impl Baselines {
    /// `earlier` are the finalized runs, oldest first.
    pub fn find(
        checkout: &Checkout,
        head: &str,
        request: &Request,
        earlier: &[ledger::AuditRun],
        rules: &RuleSet,
    ) -> Result<Self> {
        // A ledger grows long, and most audits need only its newest run's place in history.
        let runs: Vec<_> =
            earlier.iter().rev().map(|run| (run, LazyCell::new(|| landing(checkout, head, run)))).collect();
        let given = request.base.as_ref().map(|base| checkout.merge_base(base, head)).transpose()?;
        if request.pr_only {
            let base = match given.or_else(|| runs.iter().find_map(|(_, commit)| (**commit).clone())) {
                Some(base) => base,
                None => match &request.main {
                    Some(main) => checkout.merge_base(main, head)?,
                    None => checkout.merge_base(&checkout.trunk_of("HEAD")?.commit, head)?,
                },
            };
            let commits = rules.mdl_rules().map(|rule| (rule.id.clone(), base.clone())).collect();
            return Ok(Self { commits, newest: Some(base) });
        }
        let (mut commits, mut by_age) = (BTreeMap::new(), BTreeMap::new());
        for rule in rules.mdl_rules() {
            let mut applied = runs
                .iter()
                .enumerate()
                .filter(|(_, (run, _))| run.mode == DEFAULT_MODE && run.rules.contains(&rule.id));
            let last = applied.find_map(|(age, (run, commit))| Some((age, run, commit.as_ref()?)));
            let unedited =
                last.filter(|(_, run, _)| run.digests.get(&rule.id).is_none_or(|then| *then == rule.digest()));
            if let Some((age, _, commit)) = unedited {
                let commit = given.as_ref().unwrap_or(commit);
                commits.insert(rule.id.clone(), commit.clone());
                by_age.insert(age, commit.clone());
            }
        }
        if !runs.is_empty() && runs.iter().all(|(_, commit)| commit.is_none()) {
            warn!(
                "no earlier audit is in this commit's history, so all is read; a shallow clone needs `fetch-depth: 0`"
            );
        }
        Ok(Self { commits, newest: by_age.into_values().next() })
    }

    pub fn deltas(&self, store: &Store, head: &str) -> Result<Deltas<'_>, git::Error> {
        let bases: BTreeSet<&str> = self.commits.values().map(String::as_str).collect();
        let changed = bases.into_iter().map(|base| Ok((base, store.changed_paths(base, head)?.into_iter().collect())));
        Ok(Deltas { baselines: self, changed: changed.collect::<Result<_, git::Error>>()? })
    }
}

impl Deltas<'_> {
    /// None if the rule gets a full pass.
    pub fn of(&self, rule: &str) -> Option<&HashSet<String>> {
        self.changed.get(self.baselines.commits.get(rule)?.as_str())
    }

    pub fn any_holds(&self, path: &str) -> bool {
        self.changed.values().any(|changed| changed.contains(path))
    }
}

/// The ancestor of `head` that stands for a run: its own commit or, after a squash, the one that landed its store.
fn landing(checkout: &Checkout, head: &str, run: &ledger::AuditRun) -> Option<String> {
    // Only an id will do, since a name such as `HEAD` moves.
    let own = checkout.merge_base(&run.commit, head).ok().filter(|common| common.starts_with(&run.commit));
    own.or_else(|| checkout.commit_that_added(&ledger::review_path(&run.slug), head))
}
