//! Each defect is said once, whoever said it first.

use crate::harness::github::talk::{Draft, Place};
use crate::harness::sample::{AFTER, word};
use crate::harness::*;

/// The rounding defect in words that share nothing with the original.
fn reworded() -> Defect {
    let text = "Partial loads vanish because the quotient is floored.";
    Defect::new("floored", "tests", "RUST-TEST-001", text, text).on(AFTER, &rounding().quote)
}

#[test]
fn an_exact_repeat_is_posted_once() {
    let world = World::new();
    world.review(&[&rounding(), &rounding()]);
    world.assert_posted(&[&rounding()]);
}

#[test]
fn a_defect_found_by_two_agents_keeps_the_higher_severity() {
    let world = World::new();
    world.model.finds(&[&bypass().by("errors", "RUST-ERR-001").severity("medium"), &bypass().severity("critical")]);
    let run = world.action().run().complete();
    world.assert_posted(&[&bypass()]);
    let posted = run.entries(&bypass()).into_iter().find(|entry| entry["outcome"] == "posted").unwrap();
    assert_eq!(posted["severity"], "critical");
}

#[test]
fn what_a_person_said_on_another_line_is_not_repeated_but_stays_open() {
    let world = World::new();
    world.github.comment(MAINTAINER, &rounding().shifted(-2), &rounding().comment);
    world.model.finds(&[&rounding(), &bypass()]);
    let run = world.action().run().complete();
    world.assert_posted(&[&bypass()]);
    assert_eq!(run.outcome(&rounding()), "duplicate");
    assert!(run.is_open(&rounding()));
}

#[test]
fn a_comment_on_the_last_page_counts_too() {
    let world = World::new();
    let draft = |body| Draft { place: Place::of(&bypass()), start_line: None, body };
    let chatter = (0..210).map(|number| format!("{} {}?", word(number), word(-number)));
    let drafts = chatter.chain([bypass().comment]).map(draft).collect();
    world.github.state().post_review(READER, "Many thoughts.", drafts).unwrap();
    world.review(&[&bypass(), &blocking()]);
    world.assert_posted(&[&blocking()]);
}

#[test]
fn the_merge_step_folds_twins_that_share_no_words() {
    let world = World::new();
    let twin = reworded().severity("medium");
    world.model.finds(&[&rounding(), &twin]);
    world.model.merges(&twin, &rounding().mark);
    let run = world.action().run().complete();
    world.assert_posted(&[&rounding()]);
    assert_eq!(run.outcome(&twin), "duplicate");
}

#[test]
fn a_finding_that_a_maintainer_waved_off_does_not_return_reworded() {
    let world = World::new();
    world.github.say(MAINTAINER, "About crates_for: stragglers wait for the next order on purpose. Leave it.");
    world.model.finds(&[&reworded()]);
    world.model.merges(&reworded(), "stragglers");
    world.action().run().complete();
    world.assert_posted(&[]);
}

#[test]
fn a_failed_merge_step_keeps_both_findings() {
    let world = World::new();
    world.model.finds(&[&rounding(), &reworded()]);
    world.model.on("merge.", [Reply::broken(Ending::Refusal)]);
    let run = world.action().run().complete();
    world.assert_posted(&[&rounding(), &reworded()]);
    assert_ne!(run.report()["notes"], json!([]));
}

#[test]
fn a_line_takes_two_comments_and_the_third_is_listed() {
    let world = World::new();
    let here = |defect: Defect| defect.on(AFTER, &rounding().quote);
    let (second, third) = (here(bypass()), here(blocking()).severity("medium"));
    world.review(&[&rounding(), &second, &third]);
    world.assert_posted(&[&rounding(), &second]);
    assert!(world.is_listed(&third));
}

#[test]
fn findings_said_before_take_no_room_on_their_line() {
    let world = World::new();
    let here = |defect: Defect| defect.on(AFTER, &rounding().quote);
    let (said, novel) = ([rounding(), here(bypass())], here(blocking()).severity("medium"));
    for defect in &said {
        world.github.comment(MAINTAINER, defect, &defect.comment);
    }
    world.review(&[&said[0], &said[1], &novel]);
    world.assert_posted(&[&novel]);
}

#[test]
fn what_a_person_says_during_the_run_is_not_repeated() {
    let world = World::new();
    world.model.finds(&[&rounding(), &bypass()]);
    world.github.after(
        |call| call.path == "/api/graphql" && call.body["variables"]["withThreads"] == true,
        |github: &mut github::State| {
            let draft = Draft { place: Place::of(&rounding()), start_line: None, body: rounding().comment };
            github.post_review(MAINTAINER, "", vec![draft]).unwrap();
            None
        },
    );
    world.action().run().complete();
    world.assert_posted(&[&bypass()]);
}
