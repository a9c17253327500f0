//! The commits between which a pull request's change lies.

use anyhow::Result;

use crate::domain::misuse::misuse;
use crate::domain::pull::PullRequest;
use crate::outside::forge::{Comparison, Forge};
use crate::outside::git::Store;
use crate::outside::net::Remote;

const MAX_COMMITS: usize = 100;

/// The forge knows them at once, but gives up on a heavy change. With a remote, git then finds them.
pub async fn find(forge: &dyn Forge, pull: &PullRequest, store: &Store, remote: Option<Remote>) -> Result<Comparison> {
    match (forge.compare(pull).await, remote) {
        (Err(error), Some(remote)) => {
            tracing::info!("fetching history to find the merge base, because {error}");
            let (pull, store) = (pull.clone(), store.clone());
            tokio::task::spawn_blocking(move || with_git(&pull, &store, &remote)).await?
        }
        (answer, _) => Ok(answer?),
    }
}

fn with_git(pull: &PullRequest, store: &Store, remote: &Remote) -> Result<Comparison> {
    let base_tip = match store.branch_tip(remote, &pull.base_branch)? {
        Some(tip) => tip,
        None if !pull.open => pull.recorded_base.clone(),
        None => misuse!("the base branch `{}` does not exist; give the pull request another base", pull.base_branch),
    };
    // Once merged, the branch holds the head and differs from it in nothing.
    let base = if pull.open { &base_tip } else { &pull.recorded_base };
    let merge_base = store.merge_base(remote, base, &pull.head_sha)?;
    let commits = store.messages(&merge_base, &pull.head_sha, MAX_COMMITS);
    Ok(Comparison { base_tip, merge_base, commits })
}
