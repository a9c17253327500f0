//! A person chooses which findings to post, and may edit them.

use anyhow::Result;

use crate::domain::candidate::{Candidate, Verdict};
use crate::domain::fate::{Placement, Settled};
use crate::domain::finding::Finding;
use crate::outside::ui::{Dialog, Offer, Screen};
use crate::review::Run;

/// Positions among the options of an `offer`.
const EDIT: usize = 1;
const SKIP: usize = 2;

/// What has been decided about each finding that would be sent.
pub struct Selection {
    offers: Vec<Offer>,
    /// The offer that was answered last.
    latest: usize,
}

impl Selection {
    pub fn of(placements: &[Placement]) -> Self {
        let sent = placements.iter().enumerate().filter(|(_, placement)| placement.is_sent());
        Self { offers: sent.map(|(position, placement)| offer(position, placement)).collect(), latest: 0 }
    }

    /// Until the last finding is decided, a dialog that shows them all may take them in any order, and change its mind.
    pub fn complete(&mut self, dialog: &dyn Dialog, run: &Run, findings: &mut [Settled]) -> Result<()> {
        while let Some(current) = self.next_undecided() {
            self.present(dialog, run, findings, current);
            for (index, option) in dialog.choose_for("Post this finding?", &self.offers, current)? {
                self.latest = index;
                if option != EDIT {
                    self.offers[index].chosen = Some(option);
                    continue;
                }
                if index != current {
                    self.present(dialog, run, findings, index);
                }
                self.offers[index].is_edited |= edit(dialog, &mut findings[self.offers[index].position].candidate)?;
                // The next step may be about another finding.
                if self.offers[index].chosen.is_some() {
                    self.present(dialog, run, findings, index);
                }
            }
        }
        Ok(())
    }

    /// Takes back the last decision. The others stand, and can be changed again.
    pub fn reopen(&mut self) {
        self.offers[self.latest].chosen = None;
    }

    pub fn is_empty(&self) -> bool {
        self.offers.is_empty()
    }

    pub fn skipped(&self) -> impl Iterator<Item = usize> {
        self.offers.iter().filter(|offer| offer.chosen == Some(SKIP)).map(|offer| offer.position)
    }

    fn next_undecided(&self) -> Option<usize> {
        (self.latest..self.offers.len()).chain(0..self.latest).find(|&index| self.offers[index].chosen.is_none())
    }

    fn present(&self, dialog: &dyn Dialog, run: &Run, findings: &[Settled], index: usize) {
        let position = self.offers[index].position;
        let finding = Finding::of(&findings[position], &Placement::Reports(None));
        dialog.show(Screen::Heading(&format!("Finding {} of {}", index + 1, self.offers.len())));
        dialog.show(Screen::Finding(position, &finding, run.code.side_text(&finding.file, finding.side).as_deref()));
    }
}

fn offer(position: usize, placement: &Placement) -> Offer {
    let post = if *placement == Placement::Inline { "Post it" } else { "Post it, in the review's body" };
    Offer { position, options: vec![post, "Edit it", "Skip it"], chosen: None, is_edited: false }
}

/// Gives whether the text changed. The person's words then replace all of the model's, or what they deleted would still
/// be posted in the review's body.
fn edit(dialog: &dyn Dialog, finding: &mut Candidate) -> Result<bool> {
    // Advice is posted as its one sentence.
    let is_advice = finding.verdict == Verdict::Advice;
    let draft = if is_advice { &finding.issue } else { &finding.comment };
    let edited = dialog.edit("Comment:", draft)?;
    if edited.is_empty() {
        dialog.show(Screen::Notice("A comment cannot be empty, so it stays as it was."));
    }
    if edited.is_empty() || edited == draft.trim() {
        return Ok(false);
    }
    let headline = if is_advice { &edited } else { edited.lines().next().unwrap_or_default() };
    (finding.issue, finding.fix) = (headline.into(), String::new());
    finding.comment = edited;
    Ok(true)
}
