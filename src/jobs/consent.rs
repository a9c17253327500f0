//! What a person is asked before a review goes out.

use anyhow::Result;

use crate::domain::candidate::{Candidate, Verdict};
use crate::domain::fate::{Placement, Settled};
use crate::domain::finding::Finding;
use crate::domain::review::Status;
use crate::domain::text::count;
use crate::outside::ui::{Dialog, Offer, Screen};
use crate::review::{Judged, Round, Run};
use crate::task::prompts;

const MAX_REVISIONS: usize = 3;
/// Positions among the options of an `offer`.
const EDIT: usize = 1;
const SKIP: usize = 2;

#[derive(Clone, Copy)]
enum Ruling {
    Approve,
    Revise,
    Abort,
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
            Ruling::Revise => wishes.push(dialog.paragraph("What should change?")?),
        }
        let earlier = review.open().map(|finding| prompts::block("earlier", None, &finding.candidate().describe()));
        let feedback = format!("{}\n\n{}", wishes.join("\n"), earlier.collect::<String>());
        run.runner.restart_clock();
        judged = run.judge(Round { feedback: Some(&feedback), ..Round::default() }).await??;
    }
}

/// Asks about each finding that would be sent. False if there were some, and none is left.
///
/// Until the last one is decided, a dialog that shows them all may take them in any order, and change its mind.
pub fn select(dialog: &dyn Dialog, run: &Run, findings: &mut [Settled], placements: &mut [Placement]) -> Result<bool> {
    let sent = placements.iter().enumerate().filter(|(_, placement)| placement.is_sent());
    let mut offers: Vec<_> = sent.map(|(position, placement)| offer(position, placement)).collect();
    let mut latest = 0;
    while let Some(current) = (latest..offers.len()).chain(0..latest).find(|&index| offers[index].chosen.is_none()) {
        present(dialog, run, findings, &offers, current);
        for (index, option) in dialog.choose_for("Post this finding?", &offers, current)? {
            latest = index;
            offers[index].chosen = (option != EDIT).then_some(option);
            if option == EDIT {
                if index != current {
                    present(dialog, run, findings, &offers, index);
                }
                edit(dialog, &mut findings[offers[index].position].candidate)?;
            }
        }
    }
    for offer in offers.iter().filter(|offer| offer.chosen == Some(SKIP)) {
        placements[offer.position] = Placement::Skipped;
    }
    Ok(offers.is_empty() || placements.iter().any(Placement::is_sent))
}

fn offer(position: usize, placement: &Placement) -> Offer {
    let post = if *placement == Placement::Inline { "Post it" } else { "Post it, in the review's body" };
    Offer { position, options: vec![post, "Edit it", "Skip it"], chosen: None }
}

fn present(dialog: &dyn Dialog, run: &Run, findings: &[Settled], offers: &[Offer], index: usize) {
    let position = offers[index].position;
    let finding = Finding::of(&findings[position], &Placement::Reports(None));
    dialog.show(Screen::Heading(&format!("Finding {} of {}", index + 1, offers.len())));
    dialog.show(Screen::Finding(position, &finding, run.code.side_text(&finding.file, finding.side).as_deref()));
}

fn edit(dialog: &dyn Dialog, finding: &mut Candidate) -> Result<()> {
    // Advice is posted as its one sentence.
    let text = if finding.verdict == Verdict::Advice { &mut finding.issue } else { &mut finding.comment };
    match dialog.edit("Comment:", text)? {
        edited if edited.is_empty() => dialog.show(Screen::Notice("A comment cannot be empty, so it stays as it was.")),
        edited => *text = edited,
    }
    Ok(())
}
