//! `local --fix` and `local --run-tests`: the steps that touch the checkout, each with consent.

use std::collections::BTreeSet;
use std::ffi::OsString;

use anyhow::Result;

use super::output;
use crate::domain::finding::{Finding, Outcome};
use crate::domain::review::Review;
use crate::domain::text::count;
use crate::jobs::fix::{self, Attempts, Ending, Patch, Proposal, Workspace, suites};
use crate::outside::ui::{Dialog, log};
use crate::report::terminal;
use crate::review::Run;
use crate::task::Failure;

/// Variables that `gh` reads, and so we do through it.
const GH_TOKENS: [&str; 4] = ["GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];
/// Variables that configure us or a model's host. Any of them may hold a credential.
const OUR_PREFIXES: [&str; 3] = ["REVIEWER_", "ANTHROPIC_", "OPENAI_"];

/// The state of one `--fix`.
struct Session<'a> {
    dialog: &'a Dialog,
    run: &'a Run,
    workspace: &'a Workspace<'a>,
    tasks: usize,
    fixed: usize,
    written: BTreeSet<String>,
}

#[derive(Clone, Copy)]
enum Choice<'a> {
    Accept(&'a Patch),
    Iterate,
    Skip,
}

/// Gives the paths that were written.
pub async fn fix(dialog: &Dialog, run: &Run, workspace: &Workspace<'_>, review: &Review) -> Result<BTreeSet<String>> {
    let findings: Vec<_> = review.open().filter(|finding| finding.outcome == Outcome::Reported).collect();
    let mut session = Session { dialog, run, workspace, tasks: 0, fixed: 0, written: BTreeSet::new() };
    let ended = session.fix_all(&findings).await;
    if !findings.is_empty() {
        let unstaged = if session.fixed > 0 { " The changes are not staged; see `git diff`." } else { "" };
        log::say(&format!("\nFixed {} of {}.{unstaged}", session.fixed, count(findings.len(), "finding")));
    }
    ended.map(|()| session.written)
}

/// False if a test failed, or if there was nobody to ask.
pub async fn run_tests(
    dialog: Option<&Dialog>,
    run: &Run,
    workspace: &Workspace<'_>,
    fixed: &BTreeSet<String>,
) -> Result<bool> {
    let changed = run.plan.files.iter().map(|file| &file.path).chain(fixed).map(String::as_str);
    let invocations = suites::relevant(&*workspace.checkout.working_tree(), changed);
    if invocations.is_empty() {
        log::say("No test command is known for the changed files, so none was run.");
        return Ok(true);
    }
    let list: String = invocations.iter().map(|invocation| format!("\n  {invocation}")).collect();
    let Some(dialog) = dialog else {
        log::say(&format!("These tests were not run:{list}"));
        return Ok(false);
    };
    dialog.heading("Tests");
    log::say(&format!("These commands run the branch's code on this machine, with your rights:{list}"));
    if !dialog.confirm("Run them?")? {
        log::say("No test was run.");
        return Ok(true);
    }
    let (withheld, mut endings) = (credentials(), Vec::new());
    for invocation in &invocations {
        dialog.heading(&invocation.to_string());
        endings
            .push(fix::execute(workspace.checkout.root(), invocation, &withheld, run.plan.settings.deadline.0).await);
    }
    dialog.heading("Test results");
    invocations.iter().zip(&endings).for_each(|(invocation, ending)| log::say(&format!("{invocation}: {ending}")));
    Ok(endings.iter().all(|ending| matches!(ending, Ending::Passed)))
}

impl Session<'_> {
    async fn fix_all(&mut self, findings: &[&Finding]) -> Result<()> {
        for (number, finding) in (1..).zip(findings) {
            self.dialog.heading(&format!("Fix {number} of {}", findings.len()));
            self.dialog.show(|color| terminal::finding(finding, output::source(self.run, finding).as_deref(), color));
            self.fix_one(finding).await?;
        }
        Ok(())
    }

    async fn fix_one(&mut self, finding: &Finding) -> Result<()> {
        let mut attempts = Attempts::at(finding);
        loop {
            self.tasks += 1;
            let proposal = match attempts.propose(&self.run.runner, self.workspace, self.tasks).await {
                Ok(proposal) => proposal,
                Err(failure @ (Failure::OutOfBudget | Failure::Misconfigured(_))) => return Err(failure.into()),
                Err(failure) => Proposal { explanation: String::new(), patch: Err(failure.into()) },
            };
            let mut choice = self.offer(&proposal)?;
            if let Choice::Accept(patch) = choice {
                match self.workspace.apply(patch) {
                    Ok(()) => {
                        self.fixed += 1;
                        self.written.extend(patch.paths().map(Into::into));
                        return Ok(());
                    }
                    Err(problem) => choice = self.without_patch("Nothing was written", &problem)?,
                }
            }
            match choice {
                Choice::Iterate => attempts.wish(&self.dialog.line("What should the model do?")?),
                _ => return Ok(()),
            }
        }
    }

    fn offer<'p>(&self, proposal: &'p Proposal) -> Result<Choice<'p>> {
        if !proposal.explanation.is_empty() {
            self.dialog.show(|_| terminal::quote("The model says", &proposal.explanation));
        }
        let patch = match &proposal.patch {
            Ok(patch) => patch,
            Err(problem) => return self.without_patch("There is no patch", problem),
        };
        self.dialog.show_patch(&patch.render());
        let options =
            [(Choice::Accept(patch), "Accept"), (Choice::Iterate, "Iterate with a prompt"), (Choice::Skip, "Skip")];
        self.dialog.choose("Apply this patch?", &options)
    }

    fn without_patch(&self, title: &str, problem: &anyhow::Error) -> Result<Choice<'static>> {
        self.dialog.show(|_| terminal::quote(title, &format!("{problem:#}")));
        self.dialog.choose("What now?", &[(Choice::Skip, "Skip"), (Choice::Iterate, "Try again with a prompt")])
    }
}

/// The variables that a test command does not inherit: ours by name, and any other that holds one of our secrets.
fn credentials() -> Vec<OsString> {
    let is_credential = |(name, value): &(OsString, OsString)| {
        let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
        GH_TOKENS.contains(&&*name)
            || OUR_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
            || log::redact(&value) != value
    };
    std::env::vars_os().filter(is_credential).map(|(name, _)| name).collect()
}
