//! Content decides what is new, whatever was done to the branch.

use crate::harness::github::pull::Pull;
use crate::harness::sample::{AFTER, BEFORE, HEADER, STOCK, faulty_file};
use crate::harness::*;

fn upstream_work_costs_no_reading(take_in: fn(&mut Pull)) {
    let world = World::new();
    world.review(&[&rounding()]);
    let (upstream, _) = faulty_file("src/upstream.rs");
    world.github.state().pull.advance_base(&[file(STOCK, format!("{HEADER}{BEFORE}")), upstream]);
    take_in(&mut world.github.state().pull);
    let run = world.action().run().exits(0);
    assert!(world.model.asked("review").is_empty());
    world.assert_posted(&[&rounding()]);
    assert_eq!(run.entry(&rounding())["line"], json!(rounding().shifted(3).line));
}

#[test]
fn a_rebase_costs_no_reading() {
    upstream_work_costs_no_reading(Pull::rebase);
}

#[test]
fn a_merge_from_the_base_costs_no_reading() {
    upstream_work_costs_no_reading(Pull::merge_base_branch);
}

#[test]
fn an_amend_is_reviewed_only_if_it_changes_content() {
    let world = World::new();
    world.review(&[]);
    world.github.state().pull.amend(&[]);
    world.action().run().exits(0);
    assert!(world.model.asked("").is_empty());

    let text = AFTER.replace("items / 12", "items / 24");
    let defect = rounding().on(&text, "items / 24");
    world.github.state().pull.amend(&[file(STOCK, text)]);
    world.review(&[&defect]);
    world.assert_posted(&[&defect]);
}

#[test]
fn a_stacked_pull_request_is_reviewed_against_the_branch_it_targets() {
    let world = World::new();
    let (edit, defect) = faulty_file("src/mixer.rs");
    world.github.state().pull.stack_on("topic/first-half", &[edit]);
    world.model.finds(&[&defect]);
    let run = world.action().run().complete();
    world.assert_posted(&[&defect]);
    assert_eq!(run.coverage().into_keys().collect::<Vec<_>>(), [defect.file]);
}

#[test]
fn any_branch_name_that_git_accepts_works() {
    let world = World::new();
    world.github.state().pull.rename_branch("fix/#8-größe(a+b),c@d&e%20");
    world.github.state().pull.move_to_fork();
    world.model.finds(&[&bypass()]);
    world.action().event(Event::WorkflowRun).run().complete();
    world.assert_posted(&[&bypass()]);
}
