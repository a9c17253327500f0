//! Writes to a pull request exactly once.
//!
//! Gitea gathers a review's comments in a pending review, and then submits that. If the request breaks off between,
//! the same user's next review would publish them, so whatever is pending is dealt with first.

use http::Method;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::discussion::{self, Reader};
use super::pull::route;
use super::records::Review;
use super::threads;
use crate::domain::diff::Side;
use crate::domain::marker;
use crate::domain::pull::PullRequest;
use crate::domain::thread::{Post, Thread};
use crate::outside::forge::api::{Outgoing, Submitted, newly_said};
use crate::outside::forge::rest::{Cause, Client, Error, Result};
use crate::outside::forge::retry::write_once;

const OWN_DRAFT: &str = "the token's user has an unsubmitted review here, which Gitea would publish with ours; submit or discard it, then run again";

pub struct Poster<'a> {
    pub api: &'a Client,
    pub reader: &'a Reader,
    pub pull: &'a PullRequest,
}

impl Poster<'_> {
    pub async fn submit(&self, Outgoing { drafts, body, .. }: Outgoing<'_>) -> Result<Submitted> {
        let (mut comments, mut refused) = (Vec::new(), Vec::new());
        for (index, draft) in drafts.iter().enumerate() {
            match draft.line {
                Some(line) => comments.push(on_line(&draft.path, draft.side, line, &draft.body)),
                None => refused.push(index),
            }
        }
        let review = self.publish(&body(&refused), &comments).await?;
        Ok(Submitted { url: review.first.html_url, refused, note: None })
    }

    /// No route replies, so this is a new comment where the thread's line is today. If that is gone, it goes to the
    /// conversation.
    pub async fn reply(&self, thread: &Thread, text: &str) -> Result<()> {
        let text = &threads::as_reply(thread, text);
        match thread.line {
            Some(line) => self.publish("", &[on_line(&thread.path, thread.side, line, text)]).await.map(drop),
            None => self.say(text).await,
        }
    }

    pub async fn say(&self, text: &str) -> Result<()> {
        let Self { api, pull, .. } = *self;
        // The same words may have been said before, and must not pass for these.
        let before = self.conversation().await?;
        let (route, content) = (format!("/repos/{}/issues/{}/comments", pull.repo, pull.number), json!({"body": text}));
        let look = || async { Ok(newly_said(text, &before, &self.conversation().await?).then_some(IgnoredAny)) };
        write_once(|| api.create(&route, &content), look).await.map(drop)
    }

    /// A review's body is edited through its entry in the timeline, which is a comment too.
    pub async fn edit(&self, post: &Post, text: &str) -> Result<()> {
        let route = format!("/repos/{}/issues/comments/{}", self.pull.repo, post.id);
        self.api.set(Method::PATCH, &route, &json!({"body": text})).await
    }

    /// The pending review that a killed run left, if any. Fails if there is one of a person's own.
    pub async fn leftover(&self) -> Result<Option<Review>> {
        self.leftover_among(discussion::reviews(self.api, self.pull).await?).await
    }

    async fn leftover_among(&self, reviews: Vec<Review>) -> Result<Option<Review>> {
        let viewer = self.reader.viewer(self.api).await?;
        let Some(draft) = reviews.into_iter().find(|review| review.is_draft_of(viewer)) else { return Ok(None) };
        let comments = discussion::comments_of(self.api, self.pull, &draft).await?;
        if !viewer.is_job() && !comments.iter().all(|each| marker::is_marked(&each.comment.body)) {
            return Err(Error { cause: Cause::Rejected, message: OWN_DRAFT.into() });
        }
        Ok(Some(draft))
    }

    async fn publish(&self, body: &str, comments: &[Value]) -> Result<Review> {
        let Self { api, pull, .. } = *self;
        let (viewer, before) = (self.reader.viewer(api).await?, discussion::reviews(api, pull).await?);
        let known: Vec<u64> =
            before.iter().filter(|review| !review.is_pending()).map(|review| review.first.id).collect();
        if let Some(leftover) = self.leftover_among(before).await? {
            self.discard(&leftover).await?;
        }
        let look = || async {
            for review in discussion::reviews(api, pull).await? {
                let is_new = review.first.is_by(viewer) && !known.contains(&review.first.id);
                if review.is_draft_of(viewer) {
                    self.discard(&review).await?;
                } else if is_new && !review.is_pending() && review.first.body.trim() == body.trim() {
                    return Ok(Some(review));
                }
            }
            Ok(None)
        };
        let content = json!({"event": "COMMENT", "commit_id": pull.head_sha, "body": body, "comments": comments});
        let route = format!("{}/reviews", route(pull));
        write_once(|| api.create(&route, &content), look).await
    }

    async fn discard(&self, pending: &Review) -> Result<()> {
        let route = format!("{}/reviews/{}", route(self.pull), pending.first.id);
        match self.api.set(Method::DELETE, &route, &json!({})).await {
            Err(error) if error.cause == Cause::NotFound => Ok(()),
            done => done,
        }
    }

    async fn conversation(&self) -> Result<Vec<Post>> {
        let viewer = self.reader.viewer(self.api).await?;
        let comments = discussion::conversation(self.api, self.pull).await?;
        Ok(comments.into_iter().map(|comment| comment.into_post(viewer)).collect())
    }
}

/// The positions are line numbers in the files. Gitea takes any, so they are right only because they were anchored.
fn on_line(path: &str, side: Side, line: u32, body: &str) -> Value {
    let position = if side == Side::Left { "old_position" } else { "new_position" };
    json!({"path": path, position: line, "body": body})
}
