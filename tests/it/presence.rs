//! Reactions, the outcome of each command, and the commit status.

use crate::harness::github::SLUG;
use crate::harness::job::Action;
use crate::harness::sample::{CONFIG, STOCK};
use crate::harness::*;

fn dismisses<'a>(world: &'a World, author: &str, defect: &Defect) -> (u64, Action<'a>) {
    let comment = world.github.reply(author, world.thread_on(defect).id(), "/review dismiss it is meant");
    (comment, world.action().event(Event::ReviewComment(comment)).input("fail-on", "high"))
}

#[test]
fn the_status_follows_the_gate_and_only_a_writer_opens_it() {
    for token in [WRITE, CONTENTS_WRITE] {
        let world = World::new();
        world.model.finds(&[&rounding()]);
        world.action().token(token).input("fail-on", "high").run().exits(3);
        let (strangers, action) = dismisses(&world, STRANGER, &rounding());
        action.run().expect(0, "skipped");
        assert!(world.statuses() == ["pending", "failure"] && world.reactions_to(strangers).is_empty());

        let (writers, action) = dismisses(&world, MAINTAINER, &rounding());
        action.token(token).run().complete();
        assert_eq!(world.statuses(), ["pending", "failure", "success"]);
        assert_eq!(world.reactions_to(writers), ["eyes", "+1"]);
        let thread = world.thread_on(&rounding());
        assert!(thread.opening().body.starts_with("**Dismissed.**") && thread.resolved == token.resolves);

        // The label spares a later review from asking who may write.
        world.github.next_pull();
        world.action().run().complete();
        assert!(world.model.saw("it is meant"));
        assert_eq!(world.github.state().calls.iter().filter(|call| call.path.contains(MAINTAINER)).count(), 0);
    }
}

#[test]
fn a_dismissal_cannot_vouch_for_a_head_that_lacks_its_review() {
    for (mode, expected) in [("every-push", "error"), ("first-push", "success")] {
        let world = World::new();
        world.review(&[&rounding()]);
        world.push(&[file("NOTES.md", "Notes\n")]);
        world.action().input("mode", mode).input("fail-on", "high").input("max-total-tokens", "10").run();
        assert_ne!(world.statuses().last().unwrap(), "success");
        dismisses(&world, MAINTAINER, &rounding()).1.input("mode", mode).run().exits(0);
        assert_eq!(world.statuses().last().unwrap(), expected, "{mode}");
    }
}

#[test]
fn a_run_that_does_not_finish_leaves_an_error_under_its_instances_name() {
    let world = World::new();
    world.action().input("api-key", "").run().exits(64);
    assert_eq!(world.statuses(), ["pending", "error"]);
    world.model.on("review.security", [Reply::text("I would rather not.")]);
    let (command, action) = world.told("/review");
    action.input("instance", "deep").run().expect(1, "partial");
    let last = world.github.state().project.statuses.pop().unwrap();
    assert_eq!((&last["context"], &last["state"]), (&json!("reviewer/deep"), &json!("error")));
    assert!(world.reactions_to(command) == ["eyes", "confused"] && world.published().contains("is incomplete"));
}

#[test]
fn a_command_that_does_nothing_says_why_once() {
    let world = World::new();
    world.review(&[&rounding()]);
    let (nothing_new, action) = world.told("/review");
    action.run().complete();
    assert_eq!(world.reactions_to(nothing_new), ["eyes", "+1"]);

    let (misplaced, _) = world.told(&format!("/review dismiss {STOCK}:1"));
    for _ in 0..2 {
        assert!(world.action().event(Event::IssueComment(misplaced)).run().complete().is_open(&rounding()));
    }
    assert_eq!(world.published().matches("Nothing was dismissed").count(), 1);

    world.github.state().pull.open = false;
    let before = world.statuses();
    world.told("/review").1.run().expect(0, "skipped");
    assert!(world.published().contains("The pull request is closed") && world.statuses() == before);
}

#[test]
fn a_dry_run_signals_nothing_and_a_token_that_may_not_still_reviews() {
    let dry = World::with(&[file(CONFIG, "dry-run = true")], &[]);
    dry.told("/review").1.run().complete();
    assert!(!dry.github.state().calls.iter().any(Call::signals));

    let world = World::new();
    world.github.state().project.is_restricted = true;
    world.review(&[&rounding()]);
    world.assert_posted(&[&rounding()]);
    assert_eq!(world.github.state().calls.iter().filter(|call| call.signals()).count(), 1);
}

#[test]
fn a_terminal_sets_the_status_only_when_it_posts() {
    let world = World::new();
    let run =
        |flags: &[&str]| world.cli(&[&["pr", "41", "--repo", SLUG], flags].concat()).token(PERSONAL).run().exits(0);
    run(&[]);
    assert!(world.statuses().is_empty());
    run(&["--post-comments", "-y"]);
    assert_eq!(world.statuses(), ["pending", "success"]);
}

#[test]
fn a_skipped_draft_gets_no_status() {
    let world = World::new();
    world.github.state().pull.draft = true;
    world.action().run().expect(0, "skipped");
    assert!(world.statuses().is_empty());
}

#[test]
fn a_review_that_is_overtaken_is_no_success() {
    let world = World::new();
    let closes = |state: &mut github::State| {
        state.pull.open = false;
        None
    };
    world.github.before(|call| call.path.contains("/statuses/"), closes);
    world.action().run().expect(0, "skipped");
    assert_eq!(world.statuses(), ["pending", "error"]);
}

#[test]
fn a_terminal_leaves_a_workflows_status_and_its_answers_alone() {
    let world = World::new();
    world.model.finds(&[&rounding()]);
    world.model.on("ask.", [Reply::json(json!({"reply": "A dozen."}))]);
    world.github.say(MAINTAINER, "/review why twelve?");
    world.action().input("fail-on", "high").run().exits(3);
    world.model.finds(&[]);
    world.cli(&["pr", "41", "--repo", SLUG, "--post-comments", "-y"]).token(PERSONAL).run().exits(0);
    assert_eq!((world.statuses(), world.model.asked("ask.").len()), (vec!["pending".to_owned(), "failure".into()], 1));
}

#[test]
fn a_dismissal_closes_only_what_it_plainly_names() {
    let world = World::new();
    let neighbour = bypass().on(sample::AFTER, &rounding().quote);
    world.review(&[&rounding(), &neighbour]);
    let astray =
        world.github.reply(MAINTAINER, world.thread_on(&rounding()).id(), &format!("/review dismiss {STOCK}:1 fine"));
    assert!(world.action().event(Event::ReviewComment(astray)).run().complete().is_open(&rounding()));
    assert_eq!(world.reactions_to(astray), ["eyes", "confused"]);

    let place = format!("/review dismiss {STOCK}:{}", rounding().line.unwrap());
    assert_eq!(world.told(&format!("{place} fine")).1.run().complete().output("findings"), "2");
    let run = world.told(&format!("{place} {} fine", neighbour.id)).1.run().complete();
    assert!(run.is_open(&rounding()) && !run.is_open(&neighbour));
}

#[test]
fn a_dismissal_does_not_publish_what_was_below_the_bar() {
    let world = World::new();
    let slight = swappable().severity("low");
    world.review(&[&rounding(), &slight]);
    dismisses(&world, MAINTAINER, &rounding()).1.run().complete();
    assert!(!world.is_listed(&slight) && world.body().contains("1 finding below the threshold"), "{}", world.body());
}
