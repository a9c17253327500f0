//! The past threads that rules can be learnt from: those in which a writer speaks.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::domain::marker;
use crate::domain::pull::RepoName;
use crate::domain::thread::{Post, Thread};
use crate::door::Visible;
use crate::outside::forge::Forge;
use crate::review::gather;
use crate::review::history::questions::is_inquiry;
use crate::review::history::threads::{is_from_person, is_from_writer};
use crate::review::read::claim::tidy;

const LISTING_REQUESTS: usize = 4;
/// Each costs a request to the forge.
const MAX_PEOPLE: usize = 100;
const MAX_POST_CHARS: usize = 600;
const MAX_LINE_CHARS: usize = 160;
const HUNK_LINES: usize = 4;

/// One thread.
pub struct Lesson {
    /// Its pull request's number.
    pub pull: u64,
    pub url: String,
    /// As a prompt shows it.
    pub text: String,
}

/// Newest first.
pub async fn read(forge: &dyn Forge, repo: &RepoName, tree: &Visible) -> Result<Vec<Lesson>> {
    let reviews = forge.past_reviews(repo, LISTING_REQUESTS).await?;
    let threads = || reviews.iter().flat_map(|review| review.threads.iter().map(|thread| (review.number, thread)));
    let mut people = BTreeSet::new();
    for post in threads().flat_map(|(_, thread)| thread.posts()).filter(|post| is_from_person(post)) {
        if people.len() < MAX_PEOPLE {
            people.insert(post.author.as_str());
        }
    }
    let writers = gather::writers_among(forge, repo, people).await?;
    let lesson = |(pull, thread): (u64, &Thread)| {
        let text = format!("pull request: {pull}\n{}", retold(thread, &writers, tree)?);
        Some(Lesson { pull, url: thread.opening.url.clone(), text })
    };
    Ok(threads().filter_map(lesson).collect())
}

/// None if no writer speaks in it, if a stranger began it, or if its file is excluded. Strangers' replies are left out.
fn retold(thread: &Thread, writers: &BTreeSet<String>, tree: &Visible) -> Option<String> {
    // In a terminal the token is a person's, so the reviewer's comments are known by their markers alone.
    let is_from_writer = |post: &Post| is_from_writer(post, writers) && !marker::is_marked(&post.body);
    let is_from_reviewer = |post: &Post| {
        marker::is_marked(&post.body) && (post.by_bot || post.by_viewer || writers.contains(&post.author))
    };
    let speaker =
        |post: &Post| is_from_writer(post).then_some("maintainer").or(is_from_reviewer(post).then_some("reviewer"));
    if is_inquiry(&thread.opening)
        || speaker(&thread.opening).is_none()
        || !thread.posts().any(is_from_writer)
        || !tree.door.admits(&thread.path)
    {
        return None;
    }
    let said = thread
        .posts()
        .filter_map(|post| Some(format!("{}: {}\n", speaker(post)?, tidy(&post.words(), MAX_POST_CHARS))));
    let code = tree.hunk_end(&thread.path, &thread.hunk, HUNK_LINES, MAX_LINE_CHARS);
    Some(format!("in: {}\n{code}\n{}", thread.path, said.collect::<String>()))
}
