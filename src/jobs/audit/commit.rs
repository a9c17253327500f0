//! Plans an audit of the commit that is checked out, with that commit's rules and settings. It writes nothing.

use anyhow::Result;
use tracing::warn;

use super::baseline::Baselines;
use super::ledger;
use super::plan::{Dealt, Planner};
use super::request::{DEFAULT_MODE, PR_ONLY_MODE, Request};
use crate::config::Settings;
use crate::domain::review::{Mode, Subject};
use crate::jobs::launch::Launcher;
use crate::outside::git::Checkout;
use crate::outside::llm::Model;
use crate::review::gather::{self, Revision, Scratch, load_rules};
use crate::review::plan::{Plan, SetAside};

const SLUG_CHARS: usize = 10;

pub(super) struct Commit<'a> {
    pub settings: Settings,
    checkout: &'a Checkout,
    id: String,
    scratch: Scratch,
    head: Revision,
}

pub(super) struct Planned {
    pub plan: Plan,
    pub head: Revision,
    /// What the ledger will say of the audit, apart from its issues.
    pub record: ledger::AuditRun,
    /// A line that describes each group.
    pub groups: Vec<String>,
}

impl<'a> Commit<'a> {
    pub fn checked_out(launcher: &Launcher, checkout: &'a Checkout) -> Result<Self> {
        let id = checkout.resolve("HEAD")?;
        if checkout.has_uncommitted_work() {
            warn!("there is uncommitted work, and an audit reads only the files and rules of HEAD; commit it first");
        }
        let scratch = Scratch::borrowing(Some(checkout))?;
        let head = scratch.revision(&id, &id, None)?;
        // Triage chooses among agents, and an audit has none.
        let settings = Settings { triage: false, ..launcher.overrides.settings(&*head.tree)? };
        Ok(Self { settings, checkout, id, scratch, head })
    }

    pub fn plan(self, launcher: &Launcher, request: &Request, model: Option<&Model>) -> Result<Planned> {
        let Self { settings, checkout, id: commit, scratch, head } = self;
        let (root, tree) = (checkout.root(), head.tree.clone());
        let slug = request.slug.clone().unwrap_or_else(|| commit.chars().take(SLUG_CHARS).collect());
        let repos = gather::repos_of(checkout);
        let subject = Subject {
            repo: launcher
                .environment
                .get("GITHUB_REPOSITORY")
                .map(Into::into)
                .or(repos.first().map(ToString::to_string)),
            branch: checkout.current_branch(),
            head_sha: Some(commit.clone()),
            ..gather::subject_of_today(Mode::Audit)
        };
        let rules = load_rules(&*tree, &settings, repos)?;
        let earlier = if settings.full { Vec::new() } else { ledger::read_all(root)? };
        let baselines = Baselines::find(checkout, &commit, request, &earlier, &rules)?;

        let set_aside = SetAside::new(&settings, &rules, &*tree, &*tree);
        let bare = Plan::bare(Subject { base_sha: baselines.newest.clone(), ..subject }, settings).under(&rules);
        let frame = bare.frame(model);
        let planner = Planner { rules: &rules, tree: &*tree, set_aside, frame };
        let Dealt { files, assignment, groups } = planner.deal(&baselines.deltas(&scratch.store, &commit)?, request);
        let plan = Plan { root: Some(root.into()), files, assignment, ..bare };
        let record = ledger::AuditRun {
            slug,
            branch: plan.subject.branch.clone().unwrap_or("HEAD".into()),
            commit,
            base: baselines.newest.unwrap_or("full".into()),
            mode: if request.pr_only { PR_ONLY_MODE } else { DEFAULT_MODE }.into(),
            created_at: format!("{:.3}", jiff::Timestamp::now()),
            groups: groups.len(),
            rules: rules.mdl_rules().map(|rule| rule.id.clone()).collect(),
            digests: rules.mdl_rules().map(|rule| (rule.id.clone(), rule.digest())).collect(),
            ..ledger::AuditRun::default()
        };
        Ok(Planned { plan, head, record, groups })
    }
}
