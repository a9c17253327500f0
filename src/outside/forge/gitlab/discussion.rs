//! Reads what has been said on a merge request.

use serde::Deserialize;
use tokio::sync::OnceCell;

use super::members::User;
use super::{merge_request, routes};
use crate::domain::diff::Side;
use crate::domain::marker;
use crate::domain::pull::{PullRequest, RepoName};
use crate::domain::thread::{Discussion, PastReview, Post, Thread};
use crate::outside::forge::rest::{Client, Result, Sources, encode, side_by_side};

/// Each costs a request.
const PULLS_A_BATCH: usize = 15;

/// Keeps what does not change during a run.
#[derive(Default)]
pub struct Reader {
    viewer: OnceCell<User>,
    sources: Sources,
}

impl Reader {
    pub async fn viewer(&self, api: &Client) -> Result<&User> {
        self.viewer.get_or_try_init(|| api.get("/user")).await
    }

    pub async fn discussion(&self, api: &Client, pull: &PullRequest) -> Result<Discussion> {
        let (viewer, listed) = tokio::try_join!(self.viewer(api), list(api, pull))?;
        let positions = listed.iter().filter_map(Listed::position);
        self.sources.load(api, positions.filter(|at| at.line().is_some()).map(|at| at.file(&pull.repo))).await;
        Ok(self.arrange(listed, pull, viewer))
    }

    /// Every post that people can see, in a thread or not.
    pub async fn posts(&self, api: &Client, pull: &PullRequest) -> Result<Vec<Post>> {
        let (viewer, listed) = tokio::try_join!(self.viewer(api), list(api, pull))?;
        Ok(listed.into_iter().flat_map(|each| each.into_posts(pull, viewer)).collect())
    }

    /// Their threads come without the code, which would cost a request for each.
    pub async fn past_reviews(&self, api: &Client, repo: &RepoName, batches: usize) -> Result<Vec<PastReview>> {
        let (viewer, pulls) = tokio::try_join!(self.viewer(api), merge_request::latest(api, repo))?;
        let read = |pull: PullRequest| async move {
            let listed = api.page(&format!("{}/discussions", routes::of(&pull)), 1).await?;
            Ok(PastReview { number: pull.number, threads: self.arrange(listed, &pull, viewer).threads })
        };
        side_by_side(pulls.into_iter().take(batches * PULLS_A_BATCH).map(read)).await
    }

    fn arrange(&self, listed: Vec<Listed>, pull: &PullRequest, viewer: &User) -> Discussion {
        let (mut threads, mut general) = (Vec::new(), Vec::new());
        for each in listed {
            match each.position().cloned() {
                Some(position) => threads.extend(self.thread(each, &position, pull, viewer)),
                None => general.extend(each.into_posts(pull, viewer)),
            }
        }
        general.sort_by_key(|post| post.id);
        // GitLab has no reviews. The note that holds our summary stands for one.
        let (reviews, comments) = general.into_iter().partition(|post| marker::holds_state(&post.body));
        Discussion { viewer: viewer.username.clone(), threads, reviews, comments, ..Discussion::default() }
    }

    fn thread(&self, listed: Listed, at: &Position, pull: &PullRequest, viewer: &User) -> Option<Thread> {
        let (id, resolved) = (listed.id.clone(), listed.notes.first()?.resolved.unwrap_or_default());
        let mut posts = listed.into_posts(pull, viewer);
        Some(Thread {
            id,
            path: at.new_path.clone().or(at.old_path.clone()).unwrap_or_default(),
            // GitLab moves a position to each new head, for as long as its line stays as it is.
            line: at.line().filter(|_| at.head_sha.as_ref() == Some(&pull.head_sha)),
            original_line: at.line(),
            side: at.side(),
            hunk: at.line().map(|line| self.sources.hunk(&at.file(&pull.repo), line, at.sign())).unwrap_or_default(),
            resolved,
            can_resolve: true,
            opening: posts.next()?,
            replies: posts.collect(),
        })
    }
}

async fn list(api: &Client, pull: &PullRequest) -> Result<Vec<Listed>> {
    api.list(&format!("{}/discussions", routes::of(pull))).await
}

pub fn note_url(pull: &PullRequest, id: u64) -> String {
    format!("{}#note_{id}", pull.url)
}

/// A thread, or a note by itself.
#[derive(Deserialize)]
struct Listed {
    id: String,
    notes: Vec<Note>,
}

#[derive(Deserialize)]
struct Note {
    id: u64,
    body: String,
    author: User,
    system: bool,
    /// Only the project's members can read it.
    internal: Option<bool>,
    resolved: Option<bool>,
    position: Option<Position>,
}

/// Whoever posts a comment may leave out any of these.
#[derive(Clone, Deserialize)]
struct Position {
    base_sha: Option<String>,
    head_sha: Option<String>,
    old_path: Option<String>,
    new_path: Option<String>,
    old_line: Option<u32>,
    new_line: Option<u32>,
}

impl Listed {
    fn position(&self) -> Option<&Position> {
        self.notes.first()?.position.as_ref()
    }

    /// An internal note is left out, so that no model can quote it in public.
    fn into_posts(self, pull: &PullRequest, viewer: &User) -> impl Iterator<Item = Post> {
        self.notes.into_iter().filter(|note| !note.system && note.internal != Some(true)).map(|note| Post {
            id: note.id,
            url: note_url(pull, note.id),
            by_bot: note.author.is_bot(),
            by_viewer: note.author.id == viewer.id,
            author: note.author.username,
            body: note.body,
        })
    }
}

impl Position {
    fn line(&self) -> Option<u32> {
        self.new_line.or(self.old_line)
    }

    fn side(&self) -> Side {
        if self.sign() == '-' { Side::Left } else { Side::Right }
    }

    fn sign(&self) -> char {
        match (self.old_line, self.new_line) {
            (None, Some(_)) => '+',
            (Some(_), None) => '-',
            _ => ' ',
        }
    }

    /// The route of the file in which its line counts.
    fn file(&self, repo: &RepoName) -> String {
        let names =
            if self.side() == Side::Left { [&self.old_path, &self.base_sha] } else { [&self.new_path, &self.head_sha] };
        let [path, commit] = names.map(|name| name.as_deref().unwrap_or_default());
        format!("{}/repository/files/{}/raw?ref={}", routes::project(repo), encode(path), encode(commit))
    }
}
