//! An identity can have one unsubmitted review on a pull request, and every workflow is the same identity.

use crate::harness::github::people::ACTIONS;
use crate::harness::github::talk::{Draft, Place};
use crate::harness::github::{NUMBER, SLUG, State};
use crate::harness::*;

fn world() -> World {
    let world = World::new();
    world.model.finds(&[&rounding()]);
    world
}

fn lists_reviews(call: &Call) -> bool {
    call.method == "GET" && call.path.ends_with("/reviews")
}

fn submit_the_draft(state: &mut State) -> Option<wiremock::ResponseTemplate> {
    state.talk.reviews[0].submitted = true;
    None
}

#[test]
fn a_persons_draft_is_left_as_it_is_and_nothing_is_paid_for() {
    let world = world();
    let draft = Draft { place: Place::of(&bypass()), start_line: None, body: "Come back to this.".into() };
    world.github.state().start_review(PERSONAL.login, "Unfinished", vec![draft]).unwrap();
    let number = NUMBER.to_string();
    let in_terminal = world.cli(&["pr", &number, "--repo", SLUG, "--post-comments", "-y"]).token(PERSONAL);
    for run in [world.action().token(PERSONAL).run(), in_terminal.run()] {
        assert!(run.code == Some(1) && run.log().contains("submit or discard it") && !run.claims_clean(), "{run}");
    }
    assert!(!world.wrote_to_github() && world.model.asked("").is_empty());

    let run = world.action().token(PERSONAL).input("dry-run", "true").run().complete();
    assert!(run.is_open(&rounding()));
}

#[test]
fn another_workflows_abandoned_draft_stops_the_run_and_is_named() {
    let world = world();
    let id = world.github.state().start_review(ACTIONS, "", Vec::new()).unwrap();
    let run = world.action().run().expect(1, "failed");
    assert!(run.log().contains(&format!("--method DELETE /repos/{SLUG}/pulls/{NUMBER}/reviews/{id}")), "{run}");
    assert!(!world.wrote_to_github() && world.model.asked("").is_empty());
}

#[test]
fn a_draft_that_another_workflow_is_still_writing_is_waited_for() {
    let world = world();
    world.github.state().start_review(ACTIONS, "Lint", Vec::new()).unwrap();
    world.github.after(lists_reviews, submit_the_draft);
    world.action().run().complete();
    world.assert_posted(&[&rounding()]);
}

#[test]
fn a_draft_that_is_begun_just_before_ours_is_waited_for() {
    let world = world();
    world.github.before(Call::brings_comments, |state: &mut State| {
        state.start_review(ACTIONS, "Lint", Vec::new()).unwrap();
        None
    });
    world.github.after(lists_reviews, submit_the_draft);
    world.action().run().complete();
    world.assert_posted(&[&rounding()]);
}

#[test]
fn a_persons_draft_that_is_begun_during_the_review_leaves_the_findings_in_the_summary() {
    let world = world();
    world.github.before(Call::brings_comments, |state: &mut State| {
        state.start_review(PERSONAL.login, "Unfinished", Vec::new()).unwrap();
        None
    });
    let run = world.action().token(PERSONAL).run().expect(1, "failed");
    assert!(run.summary.contains(&rounding().mark), "{run}");
    assert_eq!(world.github.state().talk.reviews[0].body, "Unfinished");
}

#[test]
fn a_review_is_begun_again_if_someone_deletes_our_draft() {
    let world = world();
    world.github.before(Call::publishes, |state: &mut State| {
        state.talk.delete_pending_review(state.talk.reviews[0].id).unwrap();
        None
    });
    world.action().run().complete();
    world.assert_posted(&[&rounding()]);
}

#[test]
fn a_cancelled_run_leaves_no_draft_in_the_way_of_others() {
    let (world, delay) = (world(), std::time::Duration::from_secs(60));
    let process = world.process();
    world.github.after(Call::brings_comments, move |_: &mut State| {
        process.interrupt();
        Some(wiremock::ResponseTemplate::new(502).set_delay(delay))
    });
    world.action().run().exits(130);
    assert_eq!(world.github.state().talk.reviews, []);
}
