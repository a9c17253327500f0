//! Whatever the workspace holds, the review is of the merge base against the head.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{MetadataExt, lchown};

use walkdir::WalkDir;

use crate::harness::git::files_below;
use crate::harness::job::Process;
use crate::harness::sample::{BEFORE, HEADER, STOCK, faulty_file};
use crate::harness::*;

/// The base has moved on, so the checked-out merge commit numbers its lines differently from the head.
fn reviews_the_head_from(checkout: Checkout) {
    let world = World::new();
    let (upstream, _) = faulty_file("src/upstream.rs");
    world.github.state().pull.advance_base(&[file(STOCK, format!("{HEADER}{BEFORE}")), upstream]);
    let defects = [&bypass().unquoted(), &underflow().unquoted()];
    world.model.finds(&defects);
    let run = world.action().checkout(checkout).run().complete();
    world.assert_posted(&defects);
    assert_eq!(run.coverage().into_keys().collect::<Vec<_>>(), [STOCK]);
    assert!(world.model.saw(&bypass().quote) && !world.model.saw("The Depot Authors"));
}

#[test]
fn a_shallow_checkout_is_enough() {
    reviews_the_head_from(Checkout::Shallow);
}

#[test]
fn a_full_checkout_gives_the_same_review() {
    reviews_the_head_from(Checkout::Full);
}

#[test]
fn a_partial_checkout_gives_the_same_review() {
    reviews_the_head_from(Checkout::Partial);
}

#[test]
fn a_sparse_checkout_gives_the_same_review() {
    reviews_the_head_from(Checkout::Sparse);
}

#[test]
fn no_checkout_is_needed() {
    reviews_the_head_from(Checkout::Absent);
}

#[test]
fn the_workspace_gains_two_reports_and_is_otherwise_untouched() {
    let world = World::new();
    world.model.finds(&[&bypass()]);
    let job = world.action().ready();
    let workspace = job.workspace.clone();
    let snapshot = || files_below(&workspace).into_iter().map(|path| (path.clone(), fs::read(path).unwrap())).collect();
    let before: BTreeMap<_, _> = snapshot();
    job.run().complete();
    let mut after: BTreeMap<_, _> = snapshot();
    for report in ["reviewer.sarif", "reviewer-findings.json"] {
        assert!(after.remove(&workspace.join(report)).is_some(), "{report} is missing");
    }
    assert!(after == before, "{:#?}", after.keys());
}

/// As in a container, where the step runs as root. Only root can give a folder away, so others skip this.
#[test]
fn another_users_checkout_is_read_and_gets_reports_that_its_owner_can_delete() {
    const OWNER: u32 = 1001;
    let world = World::new();
    world.model.finds(&[&bypass()]);
    let job = world.action().checkout(Checkout::Full).ready();
    let folders = [job.workspace.clone(), job.workspace.join(".git")];
    if files_below(&job.workspace).iter().chain(&folders).any(|path| lchown(path, Some(OWNER), None).is_err()) {
        return;
    }
    let run = job.run().complete();
    world.assert_posted(&[&bypass()]);
    assert!(!world.github.state().calls.iter().any(Call::fetches), "the checkout was not used");
    assert_eq!(run.workspace.join(run.output("findings-file")).metadata().unwrap().uid(), OWNER);
}

/// Only root can give a folder away, so others skip this.
#[test]
fn however_a_run_is_stopped_it_leaves_nothing_of_roots() {
    const OWNER: u32 = 1001;
    let rule = "```mdl\nrule no-halves: No halves\n  Flag half crates.\n  files: src/*.rs\n```\n";
    let stops: [(_, fn(&Process)); 3] =
        [("review", Process::interrupt), ("review", Process::kill), ("audit", Process::kill)];
    for (command, stop) in stops {
        let world = World::with(&[file("rules.mdl", rule)], &[]);
        let process = world.process();
        world.model.answer("review.", move |_| {
            stop(&process);
            Reply::failure(Failure::Overloaded)
        });
        let event = if command == "audit" { Event::Push } else { Event::PullRequest };
        let job = world.action().event(event).input("command", command).input("work-dir", "cache/work").ready();
        if lchown(&job.workspace, Some(OWNER), None).is_err() {
            return;
        }
        let made = job.run().workspace.join("cache");
        assert!(made.join("work/tasks").is_dir());
        for entry in WalkDir::new(made).into_iter().map(Result::unwrap) {
            assert_eq!(entry.metadata().unwrap().uid(), OWNER, "{}", entry.path().display());
        }
    }
}
