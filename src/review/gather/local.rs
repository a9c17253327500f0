//! A change on this machine: a branch, or a patch.

use std::sync::Arc;

use anyhow::Result;

use super::target::{Revision, Scratch, Target, subject_of_today};
use crate::code::overlay::Overlay;
use crate::domain::pull::RepoName;
use crate::domain::review::{Mode, Subject};
use crate::outside::git::{self, Checkout};

const MAX_COMMITS: usize = 250;

/// A branch against its merge base, with the staged changes if it is checked out.
pub fn branch(checkout: &Checkout, branch: Option<&str>, base: Option<&str>) -> Result<Target> {
    let head = checkout.resolve(branch.unwrap_or("HEAD"))?;
    let trunk = base.map_or_else(|| checkout.trunk(), |base| Ok(base.into()))?;
    let base = checkout.merge_base(&checkout.resolve(&trunk)?, &head)?;
    let current = checkout.current_branch();
    let named = branch.filter(|&branch| branch != "HEAD");
    let scratch = Scratch::borrowing(Some(checkout))?;
    let checked_out = named.is_none() || named == current.as_deref();
    let tree = if checked_out { scratch.store.staged_tree(checkout)? } else { head.clone() };
    let repos = repos_of(checkout);
    Ok(Target {
        change: scratch.store.change(&base, &tree)?,
        head: scratch.revision(&tree, &head, None)?,
        base: scratch.store.tree(&base)?,
        policy: checkout.working_tree(),
        subject: Subject {
            repo: repos.first().map(RepoName::to_string),
            branch: Some(named.map(Into::into).or(current).unwrap_or_else(|| head.chars().take(7).collect())),
            commits: scratch.store.subjects(&base, &head, MAX_COMMITS),
            base_sha: Some(base),
            head_sha: Some(head),
            ..subject_of_today(Mode::Local)
        },
        repos,
        root: Some(checkout.root().into()),
        conversation: None,
        notes: Vec::new(),
    })
}

/// One commit against another, under the first one's rules.
pub fn between(checkout: &Checkout, base: &str, head: &str) -> Result<Target> {
    let (base, head) = (checkout.resolve(base)?, checkout.resolve(head)?);
    let scratch = Scratch::borrowing(Some(checkout))?;
    Ok(Target {
        change: scratch.store.change(&base, &head)?,
        head: scratch.revision(&head, &head, None)?,
        base: scratch.store.tree(&base)?,
        policy: scratch.store.tree(&base)?,
        subject: Subject { base_sha: Some(base), head_sha: Some(head), ..subject_of_today(Mode::Diff) },
        repos: Vec::new(),
        root: None,
        conversation: None,
        notes: Vec::new(),
    })
}

/// A patch, read with the checkout's HEAD if it applies there or is already part of it.
pub fn patch(bytes: &[u8], checkout: Option<&Checkout>) -> Result<Target> {
    let mut target = Target {
        subject: subject_of_today(Mode::Diff),
        change: git::parse_patch(bytes)?,
        head: Revision::empty(),
        base: Revision::empty().tree,
        policy: checkout.map_or_else(|| Revision::empty().tree, Checkout::working_tree),
        repos: checkout.map(repos_of).unwrap_or_default(),
        root: checkout.map(|checkout| checkout.root().into()),
        conversation: None,
        notes: Vec::new(),
    };
    if let Some((checkout, commit)) = checkout.and_then(|checkout| Some((checkout, checkout.resolve("HEAD").ok()?))) {
        let scratch = Scratch::borrowing(Some(checkout))?;
        if let Some((base, head)) = scratch.store.patched_tree(&commit, &target.change) {
            (target.base, target.head) = (scratch.store.tree(&base)?, scratch.revision(&head, &commit, None)?);
            return Ok(target);
        }
        target.head = scratch.revision(&commit, &commit, None)?;
        target.notes.push("The patch does not fit HEAD, so of its files only the patch's own lines were read.".into());
    }
    // A patch holds the whole of a file only if it adds it.
    let texts = target.change.files.iter().map(|file| (file.path.clone(), file.added_text()));
    target.head.tree = Arc::new(Overlay::replacing(target.head.tree, texts));
    Ok(target)
}

/// The repositories that a checkout's remotes name, `upstream` first.
pub fn repos_of(checkout: &Checkout) -> Vec<RepoName> {
    checkout.remotes().iter().filter_map(|(_, address)| RepoName::from_remote(address)).collect()
}
