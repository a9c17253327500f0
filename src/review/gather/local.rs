//! A change in a checkout: a branch with the work on top of it, or one commit.

use anyhow::Result;

use super::own_files;
use super::target::{Linted, Scratch, Target, subject_of_today};
use crate::domain::change::FileStatus;
use crate::domain::intent::Intent;
use crate::domain::misuse::misuse;
use crate::domain::pull::RepoName;
use crate::domain::review::{Mode, Subject};
use crate::domain::text;
use crate::domain::tree::Tree;
use crate::outside::git::{Checkout, Unstaged};

const MAX_COMMITS: usize = 250;
const MAX_NAMED_FILES: usize = 5;

/// Which local change to review. By default the branch that is checked out, with its staged changes.
#[derive(Default, Clone, Copy)]
pub struct Selection<'a> {
    pub branch: Option<&'a str>,
    pub base: Option<&'a str>,
    /// Adds unstaged and untracked work.
    pub worktree: bool,
    /// One commit, in place of a branch.
    pub commit: Option<&'a str>,
}

/// The two ends of a local change.
struct Ends {
    name: String,
    /// None before a first commit.
    base: Option<String>,
    /// None until there is a first commit.
    head: Option<String>,
    /// Says what the base is.
    note: String,
}

impl Selection<'_> {
    /// Whether the work on disk lies on top of what is selected.
    pub fn is_checked_out(&self, checkout: &Checkout) -> bool {
        let is_current = |branch: &str| branch == "HEAD" || checkout.current_branch().as_deref() == Some(branch);
        self.commit.is_none() && self.branch.is_none_or(is_current) && !checkout.is_bare()
    }
}

pub fn local(checkout: &Checkout, selection: Selection) -> Result<Target> {
    if selection.worktree && !selection.is_checked_out(checkout) {
        misuse!("--worktree reads the files on disk; check the branch out first, or leave the flag out");
    }
    let Ends { name, base, head, note } = match selection.commit {
        Some(commit) => ends_of_commit(checkout, commit)?,
        None => ends_of_branch(checkout, selection)?,
    };
    let (scratch, policy) = (Scratch::borrowing(Some(checkout))?, Checkout::policy(Some(checkout))?);
    let (store, mut notes) = (&scratch.store, vec![note]);
    let tree = match &head {
        Some(head) if !selection.is_checked_out(checkout) || !checkout.has_index() => head.clone(),
        _ => store.staged_tree(checkout, &unstaged_to_read(checkout, &*policy, selection, &mut notes)?)?,
    };
    let (start, commit) = (base.clone().map_or_else(|| store.empty_tree(), Ok)?, head.as_deref().unwrap_or_default());
    let repos = repos_of(checkout);
    let intent = Intent { commits: store.messages(&start, commit, MAX_COMMITS), issues: Vec::new() };
    let mut target = Target {
        change: store.change(&start, &tree)?,
        head: scratch.revision(&tree, commit, None)?,
        base: store.tree(&start)?,
        policy,
        subject: Subject {
            repo: repos.first().map(RepoName::to_string),
            branch: Some(name),
            commits: intent.subjects(),
            base_sha: base,
            head_sha: head,
            ..subject_of_today(Mode::Local)
        },
        repos,
        root: Some(checkout.root().into()),
        conversation: None,
        linted: Linted::default(),
        intent,
        notes,
    };
    leave_out_reports(&mut target);
    Ok(target)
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
        linted: Linted::default(),
        intent: Intent::default(),
        notes: Vec::new(),
    })
}

/// The repositories that a checkout's remotes name, `upstream` first.
pub fn repos_of(checkout: &Checkout) -> Vec<RepoName> {
    checkout.remotes().iter().filter_map(|(_, address)| RepoName::from_remote(address)).collect()
}

/// A merge counts against its first parent, which shows what it brought into its branch.
fn ends_of_commit(checkout: &Checkout, revision: &str) -> Result<Ends> {
    let head = checkout.resolve(revision)?;
    let base = checkout.parent(&head)?;
    let note = match &base {
        Some(parent) => format!("Compared {head:.7} with its first parent, {parent:.7}."),
        None => format!("{head:.7} is a first commit, so all its files are new."),
    };
    Ok(Ends { name: format!("{head:.7}"), base, head: Some(head), note })
}

fn ends_of_branch(checkout: &Checkout, selection: Selection) -> Result<Ends> {
    let (revision, is_checked_out) = (selection.branch.unwrap_or("HEAD"), selection.is_checked_out(checkout));
    let name = if revision == "HEAD" { checkout.current_branch() } else { Some(revision.into()) };
    let head = match (checkout.resolve(revision), &name) {
        (Err(_), Some(name)) if is_checked_out && selection.base.is_none_or(|base| base == "HEAD") => {
            let note = format!("{name} has no commit yet, so all its files are new.");
            return Ok(Ends { name: name.clone(), base: None, head: None, note });
        }
        (head, _) => head?,
    };
    let trunk_of = |revision: &str| match selection.base {
        Some(base) => checkout.resolve(base).map(|tip| (base.to_owned(), tip)),
        None => checkout.trunk_of(revision).map(|trunk| (trunk.name, trunk.commit)),
    };
    let (mut trunk, tip) = trunk_of(revision)?;
    let mut base = checkout.merge_base(&tip, &head)?;
    // While the trunk is being merged in, the index holds its newer commits too.
    if is_checked_out
        && let Ok((merged_trunk, tip)) = trunk_of("MERGE_HEAD")
        && let Ok(merged) = checkout.merge_base(&tip, "MERGE_HEAD")
        && checkout.merge_base(&base, &merged).is_ok_and(|older| older == base)
    {
        (trunk, base) = (merged_trunk, merged);
    }
    let note = format!("Compared with {trunk}, from the merge base {base:.7}.");
    Ok(Ends { name: name.unwrap_or_else(|| format!("{head:.7}")), base: Some(base), head: Some(head), note })
}

/// Also notes the work that will not be read.
fn unstaged_to_read(
    checkout: &Checkout,
    disk: &dyn Tree,
    selection: Selection,
    notes: &mut Vec<String>,
) -> Result<Vec<Unstaged>> {
    let mut files = checkout.unstaged()?;
    files.retain(|file| !(file.is_untracked && own_files::is_output(checkout.root(), disk, &file.name())));
    let named = |noun: &str, is_wanted: fn(&Unstaged) -> bool| {
        listed(noun, files.iter().filter(|file| is_wanted(file)).map(Unstaged::name).collect())
    };
    if selection.worktree {
        let filtered = named("file", |file| file.needs_filter);
        notes.extend(
            filtered.map(|files| format!("Git passes {files} through a filter, so only what is staged can be read.")),
        );
        return Ok(files);
    }
    let kinds = [named("unstaged file", |file| !file.is_untracked), named("untracked file", |file| file.is_untracked)];
    let kinds: Vec<String> = kinds.into_iter().flatten().collect();
    if !kinds.is_empty() {
        notes.push(format!("Left out the work in {}. --worktree reviews it too.", kinds.join(" and ")));
    }
    Ok(Vec::new())
}

/// `git add --all` stages the last report along with the work.
fn leave_out_reports(target: &mut Target) {
    let reports = target.change.files.extract_if(.., |file| {
        let tree = if file.status == FileStatus::Deleted { &target.base } else { &target.head.tree };
        own_files::is_report(&**tree, &file.path)
    });
    let reports = listed("earlier review report", reports.map(|file| file.path).collect());
    target.notes.extend(reports.map(|reports| format!("Left out {reports}.")));
}

/// `2 files (a, b)`, or nothing.
fn listed(noun: &str, names: Vec<String>) -> Option<String> {
    let more = if names.len() > MAX_NAMED_FILES { ", …" } else { "" };
    let shown = names[..names.len().min(MAX_NAMED_FILES)].join(", ");
    (!names.is_empty()).then(|| format!("{} ({shown}{more})", text::count(names.len(), noun)))
}
