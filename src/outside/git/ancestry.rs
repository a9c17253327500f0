//! Walks through whatever commits are present.
//!
//! Parents are read from each commit's own header. libgit2's walk would stop at every commit that was fetched
//! without history, even where the checkout lends that history, and would fail on a missing one.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};

use git2::{Commit, Oid, Repository};

use super::objects;
use crate::domain::intent::Message;
use crate::domain::text;

/// The most commits that one walk visits.
pub const MAX_COMMITS: usize = 3000;
const MAX_SUBJECT_CHARS: usize = 200;

/// Yields queued commits, newest first. The caller chooses which parents to queue.
pub struct Walk<'r> {
    repository: &'r Repository,
    /// By commit time, then in the order of queueing.
    queue: BinaryHeap<(i64, Reverse<usize>, Oid)>,
    queued: usize,
    visited: usize,
}

impl<'r> Walk<'r> {
    pub fn starting_at(repository: &'r Repository, start: Oid) -> Self {
        let mut walk = Self { repository, queue: BinaryHeap::new(), queued: 0, visited: 0 };
        walk.push(start);
        walk
    }

    /// Says whether the commit is present.
    pub fn push(&mut self, id: Oid) -> bool {
        let Ok(commit) = self.repository.find_commit(id) else { return false };
        self.queued += 1;
        self.queue.push((commit.time().seconds(), Reverse(self.queued), id));
        true
    }

    /// Whether the walk ended at [`MAX_COMMITS`] with commits left.
    pub fn gave_up(&self) -> bool {
        self.visited == MAX_COMMITS && !self.queue.is_empty()
    }
}

impl<'r> Iterator for Walk<'r> {
    type Item = Commit<'r>;

    fn next(&mut self) -> Option<Commit<'r>> {
        if self.visited == MAX_COMMITS {
            return None;
        }
        self.visited += 1;
        self.repository.find_commit(self.queue.pop()?.2).ok()
    }
}

/// What the commits that are present say of where two histories part.
pub enum Fork {
    At(Oid),
    /// Commits that are absent could change the answer.
    Unknown,
    Unrelated,
}

/// The merge base. Of several, this is the newest, as with git.
pub fn fork(repository: &Repository, one: Oid, other: Oid) -> Fork {
    let (ones, others) = (ancestors(repository, one), ancestors(repository, other));
    let is_shared = |id: &Oid| ones.contains_key(id) && others.contains_key(id);
    // Behind an absent commit of one side may lie a commit that now seems to be the other's alone.
    if ones.iter().chain(&others).any(|(id, parents)| parents.is_none() && !is_shared(id)) {
        return Fork::Unknown;
    }
    let shared = || ones.iter().filter(|(id, _)| is_shared(id));
    let older: HashSet<&Oid> = shared().flat_map(|(_, parents)| parents.iter().flatten()).collect();
    let dated = |id: Oid| Some((repository.find_commit(id).ok()?.time().seconds(), id));
    let latest: Option<Vec<_>> = shared().filter(|(id, _)| !older.contains(id)).map(|(&id, _)| dated(id)).collect();
    match latest {
        Some(latest) => latest.into_iter().max().map_or(Fork::Unrelated, |(_, id)| Fork::At(id)),
        None => Fork::Unknown,
    }
}

/// The commit and all that it leads to, each with its parents, or with None if it is absent.
fn ancestors(repository: &Repository, start: Oid) -> HashMap<Oid, Option<Vec<Oid>>> {
    let (mut found, mut waiting) = (HashMap::new(), vec![start]);
    while let Some(id) = waiting.pop() {
        found.entry(id).or_insert_with(|| {
            let parents = repository.find_commit(id).ok().map(|commit| parents(&commit));
            waiting.extend(parents.iter().flatten());
            parents
        });
    }
    found
}

pub fn parents(commit: &Commit) -> Vec<Oid> {
    let header = text::decode(commit.raw_header_bytes());
    header.lines().filter_map(|line| objects::parse_id(line.strip_prefix("parent ")?).ok()).collect()
}

pub fn subject(commit: &Commit) -> String {
    let subject = text::one_line(&text::decode(commit.summary_bytes().unwrap_or_default()));
    text::shorten(&subject, MAX_SUBJECT_CHARS).into_owned()
}

fn message(commit: &Commit) -> Message {
    Message { subject: subject(commit), body: text::decode(commit.body_bytes().unwrap_or_default()) }
}

pub fn messages(repository: &Repository, base: Oid, head: Oid, limit: usize) -> Vec<Message> {
    let mut seen = HashSet::new();
    // The first walk only marks what the base holds.
    unseen_ancestors(repository, base, &mut seen).for_each(drop);
    let mut messages: Vec<_> = unseen_ancestors(repository, head, &mut seen).take(limit).map(|c| message(&c)).collect();
    messages.reverse();
    messages
}

fn unseen_ancestors<'r>(
    repository: &'r Repository,
    start: Oid,
    seen: &mut HashSet<Oid>,
) -> impl Iterator<Item = Commit<'r>> {
    let mut walk = seen.insert(start).then(|| Walk::starting_at(repository, start));
    std::iter::from_fn(move || {
        let walk = walk.as_mut()?;
        let commit = walk.next()?;
        for parent in parents(&commit).into_iter().filter(|&parent| seen.insert(parent)) {
            walk.push(parent);
        }
        Some(commit)
    })
}
