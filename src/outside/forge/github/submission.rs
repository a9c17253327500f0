//! Posts a review exactly once, whatever faults and refused anchors come between.
//!
//! A write with many comments may take effect in part. So they gather in a pending review, whose body is only the
//! stamp. Submitting it then publishes them with the real body, which records what counts as said.

use std::time::Duration;

use http::Method;
use serde_json::{Value, json};

use super::comments::comment_on_file;
use super::error::Error;
use super::pending::{self, Sweeper};
use super::review_comments;
use super::reviews::{self, Review};
use super::transport::Transport;
use crate::domain::delivery::Draft;
use crate::domain::pull::PullRequest;
use crate::domain::text::one_line;
use crate::outside::forge::api::{Outgoing, Submitted};
use crate::outside::forge::retry::{Failure, write_once};

/// The most comments in one request. GitHub names no limit, yet throttles or fails a request with many, every time.
const BATCH: usize = 20;
/// Enough to try all comments, a batch of them and none, and to be disturbed once by another workflow.
const ATTEMPTS: u32 = 4;
/// How long GitHub gets to finish a write whose effect is in doubt.
const SETTLING: Duration = Duration::from_secs(1);

/// One review on its way to a pull request.
pub struct Submission<'a> {
    pub api: &'a Transport,
    pub pull: &'a PullRequest,
    pub outgoing: Outgoing<'a>,
}

impl Submission<'_> {
    pub async fn send(&self) -> Result<Submitted, Error> {
        let sweeper = Sweeper::arm(self.api, self.pull, self.outgoing.stamp);
        let mut refused = Vec::new();
        let published = self.publish_what_fits(&mut refused).await;
        sweeper.disarm();
        let (review, offered) = published?;
        Ok(self.confirm(review, offered, refused).await)
    }

    /// Also gives how many drafts were offered. They come most severe first, so those left to the body are the last.
    async fn publish_what_fits(&self, refused: &mut Vec<usize>) -> Result<(Review, usize), Error> {
        let (mut offered, mut attempts) = (self.outgoing.drafts.len(), 0);
        loop {
            let error = match self.publish(offered, refused).await {
                Ok(review) => return Ok((review, offered)),
                Err(error) => error,
            };
            // If this fails too, the next run finds the stamp and deletes what is pending.
            let Ok(published) = self.withdraw().await else { return Err(error) };
            if let Some(review) = published {
                return Ok((review, offered));
            }
            attempts += 1;
            match error {
                _ if attempts == ATTEMPTS => return Err(error),
                Error::PendingReview => pending::clear(self.api, self.pull, None).await?,
                // Another workflow took our pending review for a leftover, and deleted it.
                Error::NotFound(_) if offered > 0 => {}
                _ if error.may_come_of_content() && offered > 0 => {
                    offered = if offered > BATCH { BATCH } else { 0 };
                    tracing::warn!("the review did not arrive, so more of it goes into its body: {error}");
                }
                _ => return Err(error),
            }
        }
    }

    /// Publishes the body with the first `offered` drafts, or with those of them that GitHub takes. `refused` gets
    /// the indexes of the others.
    async fn publish(&self, offered: usize, refused: &mut Vec<usize>) -> Result<Review, Error> {
        let Outgoing { drafts, body, .. } = self.outgoing;
        *refused = (offered..drafts.len()).collect();
        if offered == 0 {
            return self.create(json!({"event": "COMMENT", "body": body(refused)})).await;
        }
        // REST takes no comment on a whole file.
        let batch = (0..offered).filter(|&index| drafts[index].line.is_some()).take(BATCH).collect();
        let (review, mut held) = self.begin(batch).await?;
        if !review.is_pending() {
            return Ok(review);
        }
        for (index, draft) in drafts.iter().enumerate().take(offered) {
            if held.contains(&index) {
                continue;
            }
            match review_comments::add(self.api, &review, held.len(), draft).await? {
                true => held.push(index),
                false => refused.push(index),
            }
        }
        self.submit(&review, &body(refused)).await
    }

    /// Opens a pending review, and gives the indexes of the drafts that it holds: all of `batch`, or none.
    async fn begin(&self, batch: Vec<usize>) -> Result<(Review, Vec<usize>), Error> {
        let Outgoing { stamp, drafts, .. } = self.outgoing;
        if !batch.is_empty() {
            let comments: Vec<Value> = batch.iter().map(|&index| review_comments::for_rest(&drafts[index])).collect();
            let content = self.at_head(json!({"body": stamp, "comments": comments}));
            match self.api.rest(Method::POST, &reviews::route(self.pull), Some(content)).send_once().await {
                Ok(answer) => return Ok((answer.parse()?, batch)),
                // GitHub does not say whether the size or an anchor is to blame, or which. Adding them one by one shows it.
                Err(error) if error.may_come_of_content() => {
                    tracing::debug!("adding comments one by one: {error}");
                    if error.is_fault() {
                        tokio::time::sleep(SETTLING).await;
                    }
                }
                Err(error) => return Err(error),
            }
            if let Some(published) = self.withdraw().await? {
                return Ok((published, Vec::new()));
            }
        }
        Ok((self.create(json!({"body": stamp})).await?, Vec::new()))
    }

    async fn create(&self, content: Value) -> Result<Review, Error> {
        let request = self.api.rest(Method::POST, &reviews::route(self.pull), Some(self.at_head(content)));
        write_once(|| async { request.send().await?.parse() }, || self.withdraw()).await
    }

    async fn submit(&self, review: &Review, body: &str) -> Result<Review, Error> {
        let route = reviews::route_of(self.pull, review.id);
        let content = json!({"event": "COMMENT", "body": body});
        let request = self.api.rest(Method::POST, &format!("{route}/events"), Some(content));
        let look = || async { Ok(Some(self.api.get::<Review>(&route).await?).filter(|now| !now.is_pending())) };
        write_once(|| async { request.send().await?.parse() }, look).await
    }

    /// A draft counts as posted only if people can see it now. The body is made to list the others. The review is
    /// published already, so a failure here is only a note. `listed` are the drafts that its body was written with.
    async fn confirm(&self, review: Review, offered: usize, listed: Vec<usize>) -> Submitted {
        let Outgoing { drafts, body, .. } = self.outgoing;
        let unseen = match self.unseen(&review).await {
            Ok(unseen) => unseen,
            Err(error) => {
                let note = format!("The review was posted, but its comments could not be read back: {error}.");
                return Submitted { url: review.html_url, refused: listed, note: Some(note) };
            }
        };
        let mut refused = Vec::new();
        for index in unseen {
            if index >= offered || !self.post_apart(&drafts[index]).await {
                refused.push(index);
            }
        }
        let (body, mut note) = (body(&refused), None);
        if one_line(review.body()) != one_line(&body)
            && let Err(error) = reviews::edit(self.api, self.pull, review.id, &body).await
        {
            note =
                Some(format!("The review was posted, but may lack findings whose comments did not arrive: {error}."));
        }
        Submitted { url: review.html_url, refused, note }
    }

    /// The indexes of the drafts that the published review lacks.
    async fn unseen(&self, review: &Review) -> Result<Vec<usize>, Error> {
        let Outgoing { drafts, body, .. } = self.outgoing;
        if drafts.is_empty() {
            return Ok(Vec::new());
        }
        let unseen = review_comments::missing(self.api, review, drafts).await?;
        if one_line(review.body()) == one_line(&body(&unseen)) {
            return Ok(unseen);
        }
        // A read may trail the write, and a comment that is only late must not be listed as well.
        tokio::time::sleep(SETTLING).await;
        review_comments::missing(self.api, review, drafts).await
    }

    /// An older Enterprise Server takes a comment on a whole file only outside a review.
    async fn post_apart(&self, draft: &Draft) -> bool {
        if draft.line.is_some() {
            return false;
        }
        let posted = comment_on_file(self.api, self.pull, draft).await;
        posted.inspect_err(|error| tracing::debug!("a comment on a whole file was refused: {error}")).is_ok()
    }

    async fn withdraw(&self) -> Result<Option<Review>, Error> {
        pending::withdraw(self.api, self.pull, self.outgoing.stamp).await
    }

    fn at_head(&self, mut content: Value) -> Value {
        content["commit_id"] = json!(self.pull.head_sha);
        content
    }
}
