//! Unsubmitted reviews. An identity can have one on a pull request, and all workflows share an identity.

use std::sync::mpsc;
use std::time::Duration;

use super::error::Error;
use super::review_comments;
use super::reviews::{self, Review};
use super::transport::Transport;
use crate::domain::marker::{self, Kind};
use crate::domain::pull::PullRequest;

const PAUSE: Duration = Duration::from_secs(2);
/// A draft that has not grown after this many pauses is taken to be abandoned.
const IDLE_PAUSES: u32 = 3;
const MAX_PAUSES: u32 = 60;
/// An interrupted process has two seconds left.
const SWEEP_TIME: Duration = Duration::from_millis(1800);

/// Deletes the pending review of an interrupted run, which would block every other workflow's until we run again.
pub struct Sweeper(Option<(Transport, PullRequest, String)>);

/// Fails if a draft is there to stay, and is not ours to delete. Writes nothing.
pub async fn check(api: &Transport, pull: &PullRequest) -> Result<(), Error> {
    match abandoned(api, pull, is_marked).await? {
        Some(draft) if !is_marked(&draft) => Err(in_the_way(pull, &draft)),
        _ => Ok(()),
    }
}

/// Deletes a draft that this product abandoned, and fails on anyone else's. One of `instance` is known to be abandoned.
pub async fn clear(api: &Transport, pull: &PullRequest, instance: Option<&str>) -> Result<(), Error> {
    let is_ours = |draft: &Review| instance.is_some_and(|it| marker::find(draft.body(), Kind::Attempt, it).is_some());
    match abandoned(api, pull, is_ours).await? {
        Some(draft) if is_marked(&draft) => {
            tracing::info!("deleting a pending review that an earlier run left");
            reviews::delete_pending(api, pull, draft.id).await.map(drop)
        }
        Some(draft) => Err(in_the_way(pull, &draft)),
        None => Ok(()),
    }
}

/// Gives the review with this stamp if it is published. A pending one may lack comments, and is deleted.
pub async fn withdraw(api: &Transport, pull: &PullRequest, stamp: &str) -> Result<Option<Review>, Error> {
    let find = || reviews::find(api, pull, |review| review.body().contains(stamp));
    match find().await? {
        Some(draft) if draft.is_pending() => match reviews::delete_pending(api, pull, draft.id).await? {
            true => Ok(None),
            false => Ok(find().await?.filter(|review| !review.is_pending())),
        },
        published => Ok(published),
    }
}

/// The draft that is left after waiting for whichever workflow may still be filling it.
async fn abandoned(
    api: &Transport,
    pull: &PullRequest,
    needs_no_wait: impl Fn(&Review) -> bool,
) -> Result<Option<Review>, Error> {
    let (mut last_seen, mut idle, mut pauses) = (None, 0, 0);
    while let Some(draft) = reviews::find(api, pull, Review::is_pending).await? {
        let is_a_persons = !draft.is_by_bot() && !is_marked(&draft);
        if is_a_persons || needs_no_wait(&draft) {
            return Ok(Some(draft));
        }
        let seen = match review_comments::all(api, &draft).await {
            Err(Error::NotFound(_)) => None,
            comments => Some((draft.id, comments?.len())),
        };
        idle = if seen == last_seen { idle + 1 } else { 0 };
        if idle == IDLE_PAUSES || pauses == MAX_PAUSES {
            return Ok(Some(draft));
        }
        (last_seen, pauses) = (seen, pauses + 1);
        tracing::info!("waiting for another workflow to submit its review");
        tokio::time::sleep(PAUSE).await;
    }
    Ok(None)
}

fn is_marked(draft: &Review) -> bool {
    marker::is_marked(draft.body())
}

fn in_the_way(pull: &PullRequest, draft: &Review) -> Error {
    if draft.is_by_bot() { Error::AbandonedDraft(reviews::route_of(pull, draft.id)) } else { Error::PendingReview }
}

impl Sweeper {
    pub fn arm(api: &Transport, pull: &PullRequest, stamp: &str) -> Self {
        Self(Some((api.clone(), pull.clone(), stamp.into())))
    }

    pub fn disarm(mut self) {
        self.0 = None;
    }
}

impl Drop for Sweeper {
    /// A signal drops the pipeline where it stands. The runtime's worker thread lives on, and makes these requests.
    fn drop(&mut self) {
        let Some((api, pull, stamp)) = self.0.take() else { return };
        let (tell, told) = mpsc::channel();
        tokio::spawn(async move { tell.send(withdraw(&api, &pull, &stamp).await.is_ok()) });
        if told.recv_timeout(SWEEP_TIME) != Ok(true) {
            tracing::debug!("a pending review may be left, which the next run deletes");
        }
    }
}
