//! Sends what was composed. It is safe to stop anywhere and run again.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use super::compose::Composer;
use super::place::Placing;
use crate::config::Settings;
use crate::domain::delivery::{Closing, Delivery, Write};
use crate::domain::fate::Placement;
use crate::domain::finding::Outcome;
use crate::domain::marker::{self, Kind};
use crate::domain::pull::PullRequest;
use crate::domain::review::{Review, Status};
use crate::domain::thread::Conversation;
use crate::outside::forge::{Error, Forge, Outgoing, Update};
use crate::review::gather::Target;
use crate::review::history::threads::is_marked_fixed;
use crate::task::Answerer;

/// Opens the note on a reply or a closing that the forge did not take.
pub const NOT_UPDATED: &str = "A thread could not be updated";

const UNKEPT_CAP: &str = "max-cost-per-pr cannot be kept on a fork's pull request, whose job can post as the same user; \
     give `github-token` the token of an account of its own";

/// Fails if a review of this target could not be posted. That is worth knowing only before a model is paid for it.
pub async fn ensure_can_post(
    forge: &dyn Forge,
    target: &Target,
    settings: &Settings,
    answerer: &Answerer,
) -> Result<(), Error> {
    match (&target.conversation, answerer) {
        (Some(then), Answerer::Model(..)) if !settings.dry_run => {
            if then.discussion.is_forgeable && settings.pull_cap().is_some() {
                return Err(Error::Misuse(UNKEPT_CAP.into()));
            }
            forge.check_posting(&then.pull, &then.discussion).await
        }
        _ => Ok(()),
    }
}

/// Gives the review with the outcomes that its findings really had, and whether the forge took it.
pub async fn send(forge: &dyn Forge, composer: Composer<'_>, placing: Placing) -> (Review, bool) {
    let error = match try_to_send(forge, composer, placing).await {
        Ok(review) => return (review, true),
        Err(error) => error,
    };
    let mut review = composer.judged.review();
    if let Error::Forbidden(_) = error {
        let right = composer.profile.posting_right;
        review.notes.push(format!("The token may not post reviews. To get comments, grant {right}."));
    } else {
        (review.status, review.reason) = (Status::Failed, Some(format!("The review could not be posted: {error}.")));
    }
    (review, false)
}

async fn try_to_send(forge: &dyn Forge, composer: Composer<'_>, mut placing: Placing) -> Result<Review, Error> {
    if !composer.has_something_to_say() {
        return Ok(composer.judged.review());
    }
    let instance = composer.plan.instance();
    let (pull, discussion) = forge.prepare_to_post(&composer.then.pull, instance).await?;
    let now = &Conversation { pull, discussion: Arc::new(discussion), writers: composer.then.writers.clone() };
    let stamp = &marker::write(Kind::Attempt, instance, &format!("{:016x}", RandomState::new().hash_one(0)));
    let mut delivery = composer.compose(&placing, now, stamp);
    // Threads go first, so that after a kill the next run still knows them. One that fails costs only a note.
    if let Some(error) = update_threads(forge, &now.pull, &delivery).await {
        placing.notes.push(format!("{NOT_UPDATED}: {error}."));
        delivery = composer.compose(&placing, now, stamp);
    }
    let Delivery { review, write, .. } = delivery;
    match write {
        Write::Nothing => Ok(review),
        Write::State { latest: None, body } => {
            forge.submit(&now.pull, Outgoing { stamp, drafts: &[], body: &|_| body.clone() }).await.map(|_| review)
        }
        Write::State { latest: Some(latest), body } => {
            forge.update(&now.pull, &Update::EditReview(latest, body)).await.map(|()| review)
        }
        Write::Edit { latest, body } => {
            forge.update(&now.pull, &Update::EditReview(latest, body)).await?;
            Ok(Review { url: Some(latest.url.clone()), ..review })
        }
        Write::Post { drafts, .. } => {
            let drafted: Vec<usize> =
                (0..review.findings.len()).filter(|&index| review.findings[index].outcome == Outcome::Posted).collect();
            let without = |refused: &[usize]| {
                let mut placing = placing.clone();
                refused.iter().for_each(|&draft| placing.placements[drafted[draft]] = Placement::Refused);
                composer.compose(&placing, now, stamp)
            };
            let body = &|refused: &[usize]| without(refused).body().to_owned();
            let submitted = forge.submit(&now.pull, Outgoing { stamp, drafts: &drafts, body }).await?;
            let mut review = without(&submitted.refused).review;
            review.notes.extend(submitted.note);
            Ok(Review { url: Some(submitted.url), ..review })
        }
    }
}

/// Tries them all, and gives the first failure.
async fn update_threads(forge: &dyn Forge, pull: &PullRequest, delivery: &Delivery<'_>) -> Option<Error> {
    let mut results = Vec::new();
    for (thread, text) in &delivery.replies {
        results.push(forge.update(pull, &Update::in_place(*thread, text.clone())).await);
    }
    for closing in &delivery.closings {
        results.push(close(forge, pull, closing).await);
    }
    results.into_iter().find_map(Result::err)
}

/// Resolving may need a right that posting does not. Without it, the comment itself says that it is closed.
async fn close(forge: &dyn Forge, pull: &PullRequest, closing: &Closing<'_>) -> Result<(), Error> {
    let Closing { thread, labelled, is_dismissal, .. } = closing;
    if thread.can_resolve && !thread.resolved {
        match forge.update(pull, &Update::Resolve(thread)).await {
            Err(Error::Forbidden(_)) if labelled.is_some() || *is_dismissal || is_marked_fixed(thread) => {}
            Ok(()) if *is_dismissal => {}
            done => return done,
        }
    }
    let Some(labelled) = labelled else { return Ok(()) };
    forge.update(pull, &Update::EditComment(&thread.opening, labelled.clone())).await
}
