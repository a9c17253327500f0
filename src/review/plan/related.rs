//! How much related code a prompt gets, and whose part of it each piece goes in. `rules/related.toml` says which.

use std::collections::BTreeMap;

use crate::code::context::{self, Batch, NEEDS, Related, Symbols};
use crate::config::Depth;
use crate::door::Visible;
use crate::task::prompts;

/// More pasted code makes reviews worse, so the budgets grow slowly with the change and stop early.
const MIN_SHARED_BYTES: usize = 6 * 1024;
const MAX_SHARED_BYTES: usize = 16 * 1024;
const MIN_OWN_BYTES: usize = 4 * 1024;
const MAX_OWN_BYTES: usize = 8 * 1024;
/// The most related code that one prompt holds.
pub(super) const MAX_BYTES: usize = MAX_SHARED_BYTES + MAX_OWN_BYTES;

/// Some changed files that share a prompt.
pub(super) struct Request<'a> {
    pub files: &'a [Symbols],
    /// The size of their views.
    pub bytes: usize,
    pub agents: Vec<&'a str>,
    /// Whether several agents read the prompt. If not, it has no shared part.
    pub is_shared: bool,
}

/// The related code of one shard.
#[derive(Default)]
pub(super) struct Context {
    pub shared: String,
    by_agent: BTreeMap<String, String>,
}

impl Context {
    /// The heading is part of the plan, so that a release which rewords it keeps the answers to a stored one.
    pub fn after_views(&self) -> String {
        if self.shared.is_empty() { String::new() } else { format!("{}\n\n{}", prompts::text("related"), self.shared) }
    }

    /// What opens an agent's own part of the prompt.
    pub fn before_brief(&self, agent: &str) -> String {
        let code = self.by_agent.get(agent).filter(|code| !code.is_empty());
        code.map(|code| format!("{}\n\n{code}\n", prompts::text("related-own"))).unwrap_or_default()
    }
}

/// One context for each request. `limit` is how many bytes of code a prompt may hold.
pub(super) fn find(
    changed: &[Symbols],
    requests: &[Request],
    head: &Visible,
    depth: Depth,
    limit: usize,
) -> Vec<Context> {
    let with_needs = |request: &Request| -> Vec<String> {
        let agents = request.agents.iter().filter(|agent| depth == Depth::Full && NEEDS.agents.contains_key(**agent));
        agents.map(|agent| agent.to_string()).collect()
    };
    let batch = |request: &Request<'_>| {
        let shared = (request.bytes / 4).clamp(MIN_SHARED_BYTES, MAX_SHARED_BYTES).min(limit / 6);
        let own = (request.bytes / 8).clamp(MIN_OWN_BYTES, MAX_OWN_BYTES).min(limit / 12);
        let shared = match depth {
            Depth::Quick => (&NEEDS.alone, shared + own),
            Depth::Full => (&NEEDS.shared, if request.is_shared { shared } else { 0 }),
        };
        (shared, with_needs(request).iter().map(|agent| (&NEEDS.agents[agent], own)).collect())
    };
    let batches = requests.iter().map(|request| {
        let (shared, own) = batch(request);
        Batch { files: request.files, shared, own }
    });
    let found = context::related(changed, &batches.collect::<Vec<_>>(), head);
    let context = |(request, Related { shared, own })| Context {
        shared,
        by_agent: with_needs(request).into_iter().zip(own).collect(),
    };
    requests.iter().zip(found).map(context).collect()
}
