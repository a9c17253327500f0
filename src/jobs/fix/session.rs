//! `local --fix`: offers a patch for each finding, and writes those that are accepted.

use std::collections::BTreeSet;

use anyhow::Result;

use super::attempts::{Attempts, Proposal};
use super::patch::{Patch, Workspace};
use crate::domain::finding::{Finding, Outcome};
use crate::domain::review::Review;
use crate::domain::text::count;
use crate::outside::ui::{Dialog, Screen};
use crate::review::Run;
use crate::task::Failure;

/// The state of one `--fix`.
struct Session<'a> {
    dialog: &'a dyn Dialog,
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
pub async fn fix(
    dialog: &dyn Dialog,
    run: &Run,
    workspace: &Workspace<'_>,
    review: &Review,
) -> Result<BTreeSet<String>> {
    let all = review.findings.iter().enumerate();
    let findings: Vec<_> = all.filter(|(_, finding)| finding.open && finding.outcome == Outcome::Reported).collect();
    let mut session = Session { dialog, run, workspace, tasks: 0, fixed: 0, written: BTreeSet::new() };
    let ended = session.fix_all(&findings).await;
    if !findings.is_empty() {
        let unstaged = if session.fixed > 0 { " The changes are not staged; see `git diff`." } else { "" };
        dialog.show(Screen::Notice(&format!(
            "\nFixed {} of {}.{unstaged}",
            session.fixed,
            count(findings.len(), "finding")
        )));
    }
    ended.map(|()| session.written)
}

impl Session<'_> {
    /// Each finding comes with its position in the review.
    async fn fix_all(&mut self, findings: &[(usize, &Finding)]) -> Result<()> {
        for (number, &(position, finding)) in (1..).zip(findings) {
            self.dialog.show(Screen::Heading(&format!("Fix {number} of {}", findings.len())));
            let source = self.run.code.side_text(&finding.file, finding.side);
            self.dialog.show(Screen::Finding(position, finding, source.as_deref()));
            let fixed_before = self.fixed;
            self.fix_one(finding).await?;
            if self.fixed > fixed_before {
                self.dialog.show(Screen::Fixed(position));
            }
        }
        Ok(())
    }

    async fn fix_one(&mut self, finding: &Finding) -> Result<()> {
        let mut attempts = Attempts::at(finding);
        loop {
            self.tasks += 1;
            let proposal = match attempts.propose(&self.run.runner, self.workspace, self.tasks).await {
                Ok(proposal) => proposal,
                Err(failure @ (Failure::OutOfBudget(_) | Failure::BudgetLost(..) | Failure::Misconfigured(_))) => {
                    return Err(failure.into());
                }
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
                Choice::Iterate => attempts.wish(&self.dialog.paragraph("What should the model do?")?),
                _ => return Ok(()),
            }
        }
    }

    fn offer<'p>(&self, proposal: &'p Proposal) -> Result<Choice<'p>> {
        if !proposal.explanation.is_empty() {
            self.dialog.show(Screen::Quote("The model says", &proposal.explanation));
        }
        let patch = match &proposal.patch {
            Ok(patch) => patch,
            Err(problem) => return self.without_patch("There is no patch", problem),
        };
        self.dialog.show(Screen::Patch(&patch.render()));
        let options =
            [(Choice::Accept(patch), "Accept"), (Choice::Iterate, "Iterate with a prompt"), (Choice::Skip, "Skip")];
        self.dialog.pick("Apply this patch?", &options)
    }

    fn without_patch(&self, title: &str, problem: &anyhow::Error) -> Result<Choice<'static>> {
        self.dialog.show(Screen::Problem(title, &format!("{problem:#}")));
        self.dialog.pick("What now?", &[(Choice::Skip, "Skip"), (Choice::Iterate, "Try again with a prompt")])
    }
}
