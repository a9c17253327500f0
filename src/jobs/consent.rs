//! What a person is asked before a review goes out.

use anyhow::Result;

use crate::domain::candidate::Verdict;
use crate::domain::fate::{Placement, Settled};
use crate::domain::finding::Finding;
use crate::domain::review::Status;
use crate::domain::text::count;
use crate::outside::ui::{Dialog, Screen};
use crate::review::{Judged, Round, Run};
use crate::task::prompts;

const MAX_REVISIONS: usize = 3;

#[derive(Clone, Copy)]
enum Ruling {
    Approve,
    Revise,
    Abort,
}

#[derive(Clone, Copy)]
enum Choice {
    Post,
    Edit,
    Skip,
}

/// Reviews again with the person's feedback until they approve. None if they abort.
pub async fn gate(dialog: &dyn Dialog, run: &Run, mut judged: Judged) -> Result<Option<Judged>> {
    let mut wishes = Vec::new();
    loop {
        if matches!(judged.status(), Status::OverBudget | Status::Skipped) {
            return Ok(Some(judged));
        }
        let review = judged.review();
        dialog.show(Screen::Heading("Findings for approval"));
        dialog.show(Screen::Review(&review, &|finding| run.code.side_text(&finding.file, finding.side)));
        let revise = format!("Revise with feedback ({} left)", count(MAX_REVISIONS - wishes.len(), "round"));
        let mut options = vec![(Ruling::Approve, "Approve"), (Ruling::Abort, "Abort")];
        if wishes.len() < MAX_REVISIONS && run.runner.model().is_some() {
            options.insert(1, (Ruling::Revise, &revise));
        }
        match dialog.pick("Go on with these findings?", &options)? {
            Ruling::Approve => return Ok(Some(judged)),
            Ruling::Abort => return Ok(None),
            Ruling::Revise => wishes.push(dialog.line("What should change?")?),
        }
        let earlier = review.open().map(|finding| prompts::block("earlier", None, &finding.candidate().describe()));
        let feedback = format!("{}\n\n{}", wishes.join("\n"), earlier.collect::<String>());
        run.runner.restart_clock();
        judged = run.judge(Round { feedback: Some(&feedback), ..Round::default() }).await??;
    }
}

/// Asks about each finding that would be sent. False if there were some, and none is left.
pub fn select(dialog: &dyn Dialog, run: &Run, findings: &mut [Settled], placements: &mut [Placement]) -> Result<bool> {
    let offered: Vec<usize> = (0..findings.len()).filter(|&index| placements[index].is_sent()).collect();
    for (number, &index) in (1..).zip(&offered) {
        dialog.show(Screen::Heading(&format!("Finding {number} of {}", offered.len())));
        select_one(dialog, run, &mut findings[index], &mut placements[index])?;
    }
    Ok(offered.is_empty() || placements.iter().any(Placement::is_sent))
}

fn select_one(dialog: &dyn Dialog, run: &Run, settled: &mut Settled, placement: &mut Placement) -> Result<()> {
    let post = if *placement == Placement::Inline { "Post it" } else { "Post it, in the review's body" };
    let options = [(Choice::Post, post), (Choice::Edit, "Edit it"), (Choice::Skip, "Skip it")];
    loop {
        let source = run.code.side_text(&settled.candidate.file, settled.candidate.side);
        dialog.show(Screen::Finding(&Finding::of(settled, placement), source.as_deref()));
        match dialog.pick("Post this finding?", &options)? {
            Choice::Post => return Ok(()),
            Choice::Skip => {
                *placement = Placement::Skipped;
                return Ok(());
            }
            Choice::Edit => {
                // Advice is posted as its one sentence.
                let finding = &mut settled.candidate;
                let text = if finding.verdict == Verdict::Advice { &mut finding.issue } else { &mut finding.comment };
                match dialog.edit("Comment:", text)? {
                    edited if edited.is_empty() => {
                        dialog.show(Screen::Notice("A comment cannot be empty, so it stays as it was."))
                    }
                    edited => *text = edited,
                }
            }
        }
    }
}
