//! Reads what has been said on a pull request.

use std::collections::BTreeSet;

use tokio::sync::OnceCell;

use super::pull::{self, route};
use super::records::{Comment, LineComment, Review, User};
use super::threads;
use crate::domain::command::Command;
use crate::domain::diff::Side;
use crate::domain::marker;
use crate::domain::pull::{PullRequest, RepoName};
use crate::domain::thread::{Discussion, PastReview, Thread};
use crate::outside::forge::paging::{self, MAX_PAGES};
use crate::outside::forge::rest::{Cause, Client, Result, Sources, encode, side_by_side};

/// Each costs a request, and one more for each of its reviews that has comments.
const PULLS_A_BATCH: usize = 10;

/// Keeps what does not change during a run.
pub struct Reader {
    viewer: OnceCell<User>,
    sources: Sources,
}

impl Reader {
    pub fn new(has_token: bool) -> Self {
        Self { viewer: OnceCell::new_with((!has_token).then(User::default)), sources: Sources::default() }
    }

    /// Has no login without a token.
    pub async fn viewer(&self, api: &Client) -> Result<&User> {
        self.viewer.get_or_try_init(|| api.get("/user")).await
    }

    pub async fn discussion(&self, api: &Client, pull: &PullRequest) -> Result<Discussion> {
        let (viewer, reviews, comments) =
            tokio::try_join!(self.viewer(api), reviews(api, pull), conversation(api, pull))?;
        let (on_lines, bodies) = tokio::try_join!(published(api, pull, &reviews), bodies(api, pull, &reviews))?;
        // The page shows a review's body in the conversation, so people give commands there too.
        let (commands, bodies): (Vec<_>, Vec<_>) = bodies.into_iter().partition(holds_commands);
        let mut comments = [comments, commands].concat();
        comments.sort_by_key(|comment| comment.id);
        let (mut threads, comments) = threads::arrange(on_lines, comments, viewer);
        self.follow(api, pull, &mut threads).await;
        let is_forgeable = disown(pull, viewer, &mut threads);
        Ok(Discussion {
            viewer: viewer.login.clone(),
            threads,
            reviews: bodies.into_iter().map(|body| body.into_post(viewer)).collect(),
            comments,
            has_draft: reviews.iter().any(|review| review.is_draft_of(viewer)),
            is_forgeable,
        })
    }

    pub async fn past_reviews(&self, api: &Client, repo: &RepoName, batches: usize) -> Result<Vec<PastReview>> {
        let (viewer, pulls) = tokio::try_join!(self.viewer(api), pull::latest(api, repo))?;
        let read = |pull: PullRequest| async move {
            let on_lines = published(api, &pull, &reviews(api, &pull).await?).await?;
            let (mut threads, _) = threads::arrange(on_lines, Vec::new(), viewer);
            disown(&pull, viewer, &mut threads);
            Ok(PastReview { number: pull.number, threads })
        };
        side_by_side(pulls.into_iter().take(batches * PULLS_A_BATCH).map(read)).await
    }

    /// Gitea keeps the number that a line had when the comment was written, whatever was pushed since.
    async fn follow(&self, api: &Client, pull: &PullRequest, threads: &mut [Thread]) {
        let file = |thread: &Thread| {
            let commit = if thread.side == Side::Left { &pull.recorded_base } else { &pull.head_sha };
            format!("/repos/{}/raw/{}?ref={commit}", pull.repo, encode(&thread.path).replace("%2F", "/"))
        };
        self.sources.load(api, threads.iter().map(file)).await;
        for thread in threads {
            thread.line = thread.line.and_then(|was| self.sources.line(&file(thread), &thread.hunk, thread.side, was));
        }
    }
}

/// Pending ones too, if they are the viewer's or the viewer is an administrator.
pub async fn reviews(api: &Client, pull: &PullRequest) -> Result<Vec<Review>> {
    api.list(&format!("{}/reviews", route(pull))).await
}

/// Like a review's comments, this list is never paged.
pub async fn conversation(api: &Client, pull: &PullRequest) -> Result<Vec<Comment>> {
    api.get(&format!("/repos/{}/issues/{}/comments", pull.repo, pull.number)).await
}

pub async fn comments_of(api: &Client, pull: &PullRequest, review: &Review) -> Result<Vec<LineComment>> {
    Ok(api.find(&format!("{}/reviews/{}/comments", route(pull), review.first.id)).await?.unwrap_or_default())
}

async fn published(api: &Client, pull: &PullRequest, reviews: &[Review]) -> Result<Vec<LineComment>> {
    let with_comments = reviews.iter().filter(|review| !review.is_pending() && review.comments_count > 0);
    Ok(side_by_side(with_comments.map(|review| comments_of(api, pull, review))).await?.concat())
}

/// The reviews' bodies as the page shows them. Only the timeline has an edit.
async fn bodies(api: &Client, pull: &PullRequest, reviews: &[Review]) -> Result<Vec<Comment>> {
    let with_body = reviews.iter().filter(|review| !review.is_pending() && !review.first.body.trim().is_empty());
    let mut wanted: BTreeSet<u64> = with_body.filter_map(Review::entry).collect();
    let (route, mut found) = (format!("/repos/{}/issues/{}/timeline", pull.repo, pull.number), Vec::new());
    // Line comments take up places in the timeline and are then left out, so an empty page is not its end.
    for page in 1..=MAX_PAGES {
        if wanted.is_empty() {
            return Ok(found);
        }
        found.extend(api.page::<Comment>(&route, page).await?.into_iter().filter(|entry| wanted.remove(&entry.id)));
    }
    Err(api.error(Cause::Unreadable, &paging::endless()))
}

fn holds_commands(body: &Comment) -> bool {
    !marker::is_marked(&body.body) && !Command::all_in(&body.body).is_empty()
}

/// A fork's job posts as the same user as ours. Gives whether that is so here, and then takes no thread for ours.
fn disown(pull: &PullRequest, viewer: &User, threads: &mut [Thread]) -> bool {
    let is_forgeable = pull.from_fork && viewer.is_job();
    for thread in threads.iter_mut().filter(|_| is_forgeable) {
        thread.replies.iter_mut().chain([&mut thread.opening]).for_each(|post| post.by_viewer = false);
    }
    is_forgeable
}
