//! Writes to a merge request exactly once.
//!
//! Each comment is a request of its own. GitLab's drafts would make one notification, but publishing them can fail
//! halfway and repeat them, and it takes a person's own drafts along.

use http::Method;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::discussion::{Reader, note_url};
use super::merge_request::{self, Version};
use super::{quick_actions, routes};
use crate::domain::delivery::Draft;
use crate::domain::diff::Side;
use crate::domain::pull::PullRequest;
use crate::domain::thread::{Post, Thread};
use crate::outside::forge::api::{Outgoing, Submitted, newly_said};
use crate::outside::forge::rest::{Client, Result};
use crate::outside::forge::retry::{Failure, write_once};

pub struct Poster<'a> {
    pub api: &'a Client,
    pub reader: &'a Reader,
    pub pull: &'a PullRequest,
}

#[derive(Deserialize)]
struct Created {
    id: u64,
}

impl Poster<'_> {
    /// The summary is a plain note, since an open thread can block merging.
    pub async fn submit(&self, Outgoing { stamp, drafts, body }: Outgoing<'_>) -> Result<Submitted> {
        let refused = if drafts.is_empty() { Vec::new() } else { self.open_threads(drafts).await? };
        let (route, content) = (format!("{}/notes", routes::of(self.pull)), note(&body(&refused)));
        let look = || async {
            let found = self.posts().await?.into_iter().find(|post| post.by_viewer && post.body.contains(stamp));
            Ok(found.map(|post| Created { id: post.id }))
        };
        let Created { id } = write_once(|| self.api.create(&route, &content), look).await?;
        Ok(Submitted { url: note_url(self.pull, id), refused, note: None })
    }

    /// In the thread or, with none, in the conversation.
    pub async fn say(&self, thread: Option<&Thread>, text: &str) -> Result<()> {
        let within = thread.map(|thread| format!("/discussions/{}", thread.id)).unwrap_or_default();
        self.add(&format!("{within}/notes"), note(text), &self.posts().await?).await
    }

    pub async fn edit(&self, post: &Post, text: &str) -> Result<()> {
        self.api.set(Method::PUT, &format!("{}/notes/{}", routes::of(self.pull), post.id), &note(text)).await
    }

    pub async fn set_resolved(&self, thread: &Thread, resolved: bool) -> Result<()> {
        let route = format!("{}/discussions/{}", routes::of(self.pull), thread.id);
        self.api.set(Method::PUT, &route, &json!({"resolved": resolved})).await
    }

    /// Gives the indexes of the drafts that GitLab refused.
    async fn open_threads(&self, drafts: &[Draft]) -> Result<Vec<usize>> {
        let (version, before) = tokio::try_join!(merge_request::version(self.api, self.pull), self.posts())?;
        let Some(version) = version else { return Ok((0..drafts.len()).collect()) };
        let mut refused = Vec::new();
        for (index, draft) in drafts.iter().enumerate() {
            let mut content = note(&draft.body);
            content["position"] = position(&version, draft);
            match self.add("/discussions", content, &before).await {
                Err(error) if error.is_rejection() => {
                    tracing::debug!("a comment was refused: {error}");
                    refused.push(index);
                }
                added => added?,
            }
        }
        Ok(refused)
    }

    /// The same words may be among the posts from `before`, and must not pass for these.
    async fn add(&self, below: &str, content: Value, before: &[Post]) -> Result<()> {
        let (route, text) = (routes::of(self.pull) + below, content["body"].as_str().unwrap_or_default());
        let look = || async { Ok(newly_said(text, before, &self.posts().await?).then_some(IgnoredAny)) };
        write_once(|| self.api.create(&route, &content), look).await.map(drop)
    }

    async fn posts(&self) -> Result<Vec<Post>> {
        self.reader.posts(self.api, self.pull).await
    }
}

/// Every text that is sent to GitLab passes through here.
fn note(text: &str) -> Value {
    json!({"body": quick_actions::disarm(text)})
}

/// A finding is on a changed line, which has a number on one side only.
fn position(version: &Version, draft: &Draft) -> Value {
    let mut position = json!(version);
    position["position_type"] = if draft.line.is_some() { "text" } else { "file" }.into();
    position["old_path"] = draft.base_path.as_str().into();
    position["new_path"] = draft.path.as_str().into();
    if let Some(line) = draft.line {
        position[if draft.side == Side::Left { "old_line" } else { "new_line" }] = line.into();
    }
    position
}
