//! A run that is not wanted is skipped with a reason, at no cost, and is never red.

use crate::harness::job::Action;
use crate::harness::sample::{CONFIG, faulty_file};
use crate::harness::*;

#[track_caller]
fn assert_skipped(world: &World, action: Action, reason: &str) {
    let published = world.published();
    let run = action.run().expect(0, "skipped");
    assert!(run.summary.contains(reason) && !run.claims_clean(), "{}", run.summary);
    assert!(world.model.asked("").is_empty() && world.published() == published);
}

fn requested(world: &World) -> Action<'_> {
    world.action().event(Event::IssueComment(world.github.say(MAINTAINER, "/review")))
}

#[test]
fn a_draft_is_skipped_unless_drafts_are_wanted() {
    let world = World::new();
    world.github.state().pull.draft = true;
    assert_skipped(&world, world.action(), "draft");
    world.action().input("drafts", "true").run().complete();
}

#[test]
fn a_closed_pull_request_is_skipped_whatever_the_payload_says() {
    let world = World::new();
    let job = world.action().ready();
    world.github.state().pull.open = false;
    job.run().expect(0, "skipped");
    assert!(world.model.asked("").is_empty() && !world.wrote_to_github());
}

#[test]
fn a_skip_label_skips_in_any_case() {
    let world = World::with(&[file(CONFIG, "skip-labels = [\"no review\"]\n")], &[]);
    world.github.state().pull.labels = vec!["stock".into(), "No Review".into()];
    assert_skipped(&world, world.action(), "label");
}

#[test]
fn an_app_is_reviewed_unless_it_is_among_the_skipped_authors() {
    let world = World::new();
    world.github.state().pull.author = "renovate[bot]".into();
    assert_skipped(&world, world.action().input("skip-authors", "sven, remy\nrenovate[bot]"), "renovate");
    world.action().run().complete();
}

#[test]
fn first_push_mode_reviews_once_and_then_on_request() {
    let world = World::with(&[file(CONFIG, "mode = \"first-push\"\n")], &[]);
    world.review(&[]);
    world.push(&[faulty_file("src/mixer.rs").0]);
    assert_skipped(&world, world.action(), "first-push");
    requested(&world).run().complete();
}

#[test]
fn on_request_mode_waits_for_a_request_which_reviews_even_a_draft() {
    let world = World::with(&[file(CONFIG, "mode = \"on-request\"\n")], &[]);
    assert_skipped(&world, world.action(), "on-request");
    world.github.state().pull.draft = true;
    requested(&world).run().complete();
}

#[test]
fn a_change_that_is_wholly_set_aside_is_skipped() {
    let world = World::only(&[], &[file("Cargo.lock", "version = 4\n")]);
    assert_skipped(&world, world.action(), "Cargo.lock");
}
