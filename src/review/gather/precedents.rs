//! Reads what writers dismissed on other pull requests. The forge is the only store.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::domain::thread::{Conversation, Thread};
use crate::outside::forge::{Error, Forge};
use crate::review::history::Precedent;

/// With the one that lists the threads, that makes three requests at most.
const MAX_LOOKUPS: usize = 2;

/// Newest first. A review can do without them, so a failure is only logged.
pub async fn precedents(forge: &dyn Forge, conversation: &Conversation) -> Vec<Precedent> {
    // Without a token, nothing tells our comments from a stranger's.
    if !forge.has_token() {
        return Vec::new();
    }
    read(forge, conversation).await.unwrap_or_else(|error| {
        tracing::warn!("dismissals on other pull requests could not be read: {error}");
        Vec::new()
    })
}

async fn read(forge: &dyn Forge, Conversation { pull, writers, .. }: &Conversation) -> Result<Vec<Precedent>, Error> {
    let others = forge.past_reviews(&pull.repo, 1).await?.into_iter().filter(|review| review.number != pull.number);
    let threads: Vec<Thread> = others.flat_map(|review| review.threads).collect();
    let mut unknown: BTreeMap<&str, usize> = BTreeMap::new();
    for login in threads.iter().flat_map(Precedent::claimants).filter(|login| !writers.contains(*login)) {
        *unknown.entry(login).or_default() += 1;
    }
    let (mut unknown, mut writers) = (Vec::from_iter(unknown), writers.clone());
    unknown.sort_by_key(|&(_, dismissals)| Reverse(dismissals));
    for (login, _) in unknown.into_iter().take(MAX_LOOKUPS) {
        if forge.can_write(&pull.repo, login).await.unwrap_or(false) {
            writers.insert(login.into());
        }
    }
    Ok(threads.iter().filter_map(|thread| Precedent::of(thread, &writers)).collect())
}
