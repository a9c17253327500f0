//! A pull request: its facts from the forge, and its code fetched by id.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};

use super::target::{Linted, Revision, Scratch, Target, subject_of_today};
use super::{bounds, issues};
use crate::code::suppression::MARKER;
use crate::domain::diff::Side;
use crate::domain::intent::Intent;
use crate::domain::misuse::misuse;
use crate::domain::pull::{PullRequest, RepoName};
use crate::domain::review::{Mode, Subject};
use crate::domain::thread::Conversation;
use crate::outside::forge::{Error, Forge};
use crate::outside::git::Checkout;
use crate::outside::net::Remote;
use crate::review::history::{questions, threads};

/// Each may cost a request to the forge.
const MAX_ASKERS: usize = 50;
const UNKNOWN_RIGHTS: &str = "Without a writer's token it is unknown who may write, so replies, dismissals and new suppressions were not heeded.";

/// Where a pull request's commits come from.
pub struct Fetcher<'a> {
    pub forge: &'a dyn Forge,
    /// A checkout whose commits need not be fetched.
    pub lender: Option<Checkout>,
    /// If not, the lender must have them all.
    pub may_fetch: bool,
}

pub fn subject_of(forge: &dyn Forge, pull: &PullRequest) -> Subject {
    Subject {
        repo: Some(pull.repo.to_string()),
        pr_number: Some(pull.number),
        repo_url: Some(forge.repo_url(&pull.repo)),
        branch: Some(pull.head_branch.clone()),
        head_sha: Some(pull.head_sha.clone()),
        title: pull.title.clone(),
        description: pull.description.clone(),
        ..subject_of_today(Mode::Pr)
    }
}

/// The repository that the checkout's first remote names.
pub fn repo_on(forge: &dyn Forge, checkout: &Checkout) -> Option<RepoName> {
    checkout.remotes().iter().find_map(|(_, address)| forge.repo_at(address))
}

/// Those of the people who may write to the repository.
pub async fn writers_among(
    forge: &dyn Forge,
    repo: &RepoName,
    people: BTreeSet<&str>,
) -> Result<BTreeSet<String>, Error> {
    let lookups = stream::iter(people)
        .map(|login| async move { forge.can_write(repo, login).await.map(|writes| writes.then(|| login.to_owned())) });
    let writers: Vec<Option<String>> = lookups.buffer_unordered(4).try_collect().await?;
    Ok(writers.into_iter().flatten().collect())
}

impl Fetcher<'_> {
    /// The merge base against the head, whatever the lender has checked out.
    pub async fn target(&self, pull: PullRequest) -> Result<Target> {
        let scratch = Scratch::borrowing(self.lender.as_ref())?;
        let code = async {
            let comparison = bounds::find(self.forge, &pull, &scratch.store, self.remote(&pull.repo)).await?;
            let commits = [pull.head_sha.clone(), comparison.merge_base.clone(), comparison.base_tip.clone()];
            let (fetched, issues) = tokio::join!(
                self.fetch(&scratch, &pull.repo, commits.into()),
                issues::closed_by(self.forge, &pull, &comparison.commits)
            );
            fetched.map(|()| (comparison, issues))
        };
        let talk = async { Ok(self.forge.discussion(&pull).await?) };
        let ((comparison, (issues, issue_notes)), discussion) = tokio::try_join!(code, talk)?;
        let change = scratch.store.change(&comparison.merge_base, &pull.head_sha)?;
        // The author's rights matter only to a suppression that the change adds.
        let suppresses =
            change.files.iter().flat_map(|file| file.changed(Side::Right)).any(|(_, line)| line.contains(MARKER));
        let mut people = threads::speakers(&discussion);
        let askers: Vec<&str> =
            questions::unanswered(&discussion).map(|question| question.post.author.as_str()).collect();
        let mut seen = BTreeSet::new();
        people.extend(askers.into_iter().rev().filter(|asker| seen.insert(*asker)).take(MAX_ASKERS));
        people.extend(suppresses.then_some(pull.author.as_str()));
        let (writers, notes) = match writers_among(self.forge, &pull.repo, people).await {
            Err(Error::Forbidden(_)) => (BTreeSet::new(), vec![UNKNOWN_RIGHTS.into()]),
            writers => (writers?, Vec::new()),
        };
        let conversation = Conversation { pull: pull.clone(), discussion: Arc::new(discussion), writers };
        let intent = Intent { commits: comparison.commits, issues };
        Ok(Target {
            change,
            head: scratch.revision(&pull.head_sha, &pull.head_sha, self.remote(&pull.repo))?,
            base: scratch.store.tree(&comparison.merge_base)?,
            policy: scratch.store.tree(&comparison.base_tip)?,
            subject: Subject {
                base_sha: Some(comparison.merge_base),
                commits: intent.subjects(),
                ..subject_of(self.forge, &pull)
            },
            repos: vec![pull.repo],
            root: None,
            conversation: Some(conversation),
            intent,
            linted: Linted::default(),
            notes: [notes, issue_notes].concat(),
        })
    }

    /// One commit of a repository.
    pub async fn revision(&self, repo: &RepoName, commit: &str) -> Result<Revision> {
        let scratch = Scratch::borrowing(self.lender.as_ref())?;
        self.fetch(&scratch, repo, vec![commit.into()]).await?;
        scratch.revision(commit, commit, self.remote(repo))
    }

    async fn fetch(&self, scratch: &Scratch, repo: &RepoName, commits: Vec<String>) -> Result<()> {
        let store = scratch.store.clone();
        let Some(remote) = self.remote(repo) else {
            let Some(missing) = commits.iter().find(|commit| !store.has(commit)) else { return Ok(()) };
            misuse!(
                "the commit {missing} is not here, and --no-clone forbids fetching it; `git fetch` the pull request and its base branch, or name a checkout that has them with --clone-repo"
            );
        };
        let fetch = move || store.fetch(&remote, &commits.iter().map(String::as_str).collect::<Vec<_>>());
        Ok(tokio::task::spawn_blocking(fetch).await??)
    }

    fn remote(&self, repo: &RepoName) -> Option<Remote> {
        self.may_fetch.then(|| self.forge.remote(repo))
    }
}
