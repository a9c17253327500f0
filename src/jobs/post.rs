//! Puts a review on its pull request: unasked, with a person's consent, or as a dry run.

use anyhow::Result;

use super::selection::Selection;
use crate::domain::fate::Placement;
use crate::domain::review::{Review, Status};
use crate::outside::forge::Forge;
use crate::outside::ui::{Dialog, Screen, log};
use crate::report::transcript;
use crate::review::publish::{self, Composer, Placing};
use crate::review::{Judged, Run};

const POST: &str = "Post this review?";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Posted {
    /// Also if there was nothing to say.
    Done,
    DryRun,
    /// A person said no.
    Declined,
    /// The forge would not take it, so the findings must be shown some other way.
    Refused,
}

/// Gives the review with the outcomes that its findings really had. Fails only if the person cancels.
pub async fn post(
    forge: &dyn Forge,
    run: &Run,
    judged: &mut Judged,
    dialog: Option<&dyn Dialog>,
) -> Result<(Review, Posted)> {
    if judged.status() == Status::OverBudget {
        return Ok((judged.review(), Posted::Done));
    }
    let mut placing = publish::place(&run.plan, &judged.findings, forge.profile());
    if run.plan.settings.dry_run {
        let composer = composer(forge, run, judged);
        let delivery = transcript::delivery(&composer.compose(&placing, composer.then, ""));
        log::say(&format!("This is a dry run. It would have sent:\n\n{delivery}\n"));
        return Ok((judged.review(), Posted::DryRun));
    }
    if let Some(dialog) = dialog {
        let agreed = agrees(dialog, forge, run, judged, &mut placing);
        dialog.show(Screen::Heading("Report"));
        if !agreed? {
            return Ok((judged.review(), Posted::Declined));
        }
    }
    let (review, taken) = publish::send(forge, composer(forge, run, judged), placing).await;
    Ok((review, if taken { Posted::Done } else { Posted::Refused }))
}

/// Asks about each finding, then about the whole.
fn agrees(
    dialog: &dyn Dialog,
    forge: &dyn Forge,
    run: &Run,
    judged: &mut Judged,
    placing: &mut Placing,
) -> Result<bool> {
    let (offered, mut selection) = (placing.placements.clone(), Selection::of(&placing.placements));
    loop {
        selection.complete(dialog, run, &mut judged.findings)?;
        placing.placements.clone_from(&offered);
        selection.skipped().for_each(|position| placing.placements[position] = Placement::Skipped);
        if !selection.is_empty() && !placing.placements.iter().any(Placement::is_sent) {
            dialog.show(Screen::Notice("No finding was selected."));
            return Ok(false);
        }
        let composer = composer(forge, run, judged);
        dialog.show(Screen::Heading("The review as it will be posted"));
        dialog.show(Screen::Delivery(&composer.compose(placing, composer.then, "")));
        let answer =
            if selection.is_empty() { Some(dialog.confirm(POST)?) } else { dialog.confirm_or_go_back(POST)? };
        match answer {
            Some(agrees) => return Ok(agrees),
            None => selection.reopen(),
        }
    }
}

fn composer<'a>(forge: &dyn Forge, run: &'a Run, judged: &'a Judged) -> Composer<'a> {
    let then = run.plan.history.conversation.as_ref().expect("only a pull request's review is posted");
    Composer {
        plan: &run.plan,
        code: &run.code,
        judged,
        profile: forge.profile(),
        then,
        advance: run.runner.advance().recorded(),
    }
}
