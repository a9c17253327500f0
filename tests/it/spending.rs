//! What a pull request records and is told about money.

use std::time::Duration;

use crate::harness::job::Action;
use crate::harness::world::visible;
use crate::harness::*;

fn capped<'a>(world: &'a World, dollars: &str) -> Action<'a> {
    world.action().checkout(Checkout::Absent).input("full", "true").input("max-cost-per-pr", dollars)
}

fn total(run: &Run) -> f64 {
    run.report()["pull_request_cost"].as_f64().unwrap()
}

/// What the product said in the conversation.
fn comments(world: &World) -> Vec<String> {
    let talk = &world.github.state().talk;
    talk.conversation
        .iter()
        .filter(|comment| comment.author != MAINTAINER)
        .map(|comment| visible(&comment.body))
        .collect()
}

#[test]
fn the_review_shows_this_runs_cost_and_the_total_with_no_advance_left_in_it() {
    let world = World::new();
    world.model.answer("review.", |_| Reply::findings(&[]).thinking(2000));
    capped(&world, "50").run().complete();
    let run = capped(&world, "50").run().complete();
    let (own, all) = (run.output("cost").parse::<f64>().unwrap(), world.model.bill().dollars());
    assert!((total(&run) - all).abs() < 1e-9, "{all}\n{run}");
    assert!(world.body().contains(&format!("cost ${own:.2}; ${all:.2} on this pull request")), "{}", world.body());
    assert!(world.claims_clean() && world.reviews().len() == 1);
}

#[test]
fn killed_runs_count_toward_the_cap_of_the_pull_request() {
    for reviewed_before in [false, true] {
        let world = World::new();
        if reviewed_before {
            capped(&world, "1").run().complete();
        }
        let process = world.process();
        world.model.answer("review.", move |_| {
            process.kill();
            Reply::findings(&[]).thinking(30_000)
        });
        let refused = (0..5).map(|_| capped(&world, "1").input("depth", "quick").run()).find(|run| run.code.is_some());
        let log = refused.unwrap().expect(2, "over-budget").log();
        assert!(log.contains("held for runs that were cancelled"), "{log}");
        assert!(reviewed_before || world.body().contains("keeps count of spending"), "{}", world.body());
        // One kill does not use the whole cap up.
        assert!((0.6..=1.0).contains(&world.model.bill().dollars()), "{:?}", world.model.bill());
        assert_eq!((world.reviews().len(), world.claims_clean()), (1, reviewed_before));
    }
}

#[test]
fn a_run_that_spent_nothing_gives_its_advance_back() {
    let world = World::new();
    capped(&world, "5").input("api-key", "sk-wrong-0123456789").run().exits(64);
    world.model.on("", [Reply::failure(Failure::Quota)]);
    capped(&world, "5").run().expect(1, "failed");
    world.model.finds(&[&rounding()]);
    let run = capped(&world, "5").run().complete();
    assert!((total(&run) - world.model.bill().dollars()).abs() < 1e-9, "{run}");
    world.assert_posted(&[&rounding()]);
}

#[test]
fn nothing_is_spent_that_could_not_be_recorded() {
    let world = World::new();
    for _ in 0..20 {
        world.github.before(Call::writes, fault::bad_gateway());
    }
    let run = capped(&world, "5").run().exits(1);
    assert!(world.model.asked("").is_empty() && !run.claims_clean(), "{run}");
}

#[test]
fn a_run_that_may_not_post_records_nothing_and_still_reviews() {
    let world = World::new();
    capped(&world, "5").input("dry-run", "true").run().complete();
    capped(&world, "0").input("dry-run", "true").run().exits(2);
    assert!(!world.wrote_to_github());
    let run = capped(&world, "5").token(READ_ONLY).run().complete();
    assert!(run.log().contains("will not count toward max-cost-per-pr"), "{run}");
}

#[test]
fn a_refusal_is_told_once_for_pushes_and_once_for_each_command() {
    let world = World::new();
    let refuse =
        |action: Action| action.checkout(Checkout::Absent).input("max-cost", "0.02").run().expect(2, "over-budget");
    refuse(world.action());
    world.push(&[file("README.md", "# Depot, again\n")]);
    refuse(world.action());
    let [told] = &comments(&world)[..] else { panic!("{:?}", comments(&world)) };
    assert!(told.contains("estimated at") && told.contains("`max-cost` is $0.02"), "{told}");

    let [first, second] = ["/review", "/review full"].map(|words| world.github.say(MAINTAINER, words));
    for command in [first, first, second] {
        refuse(world.action().event(Event::IssueComment(command)));
    }
    assert_eq!(comments(&world).len(), 3);

    world.review(&[]);
    world.push(&[file("src/more.rs", module("src/more.rs", 1).0)]);
    refuse(world.action());
    assert_eq!(comments(&world).len(), 4, "the push after a clean review seems reviewed");
}

#[test]
fn an_interrupted_run_gives_back_what_it_did_not_send() {
    let world = World::new();
    let process = world.process();
    // The advance is on record, and its request has not left yet.
    world.github.after(Call::publishes, move |_: &mut github::State| {
        process.interrupt();
        std::thread::sleep(Duration::from_millis(500));
        None
    });
    assert!(capped(&world, "5").run().code != Some(0) && world.model.asked("").is_empty());
    let run = capped(&world, "5").run().complete();
    assert!((total(&run) - world.model.bill().dollars()).abs() < 1e-9, "{run}");
}

#[test]
fn what_an_overlapping_run_took_meanwhile_is_not_spent_again() {
    let world = World::new();
    world.model.answer("review.", |_| Reply::findings(&[]).thinking(30_000));
    capped(&world, "50").input("depth", "quick").run().complete();
    // The other run's review appears only after this one has read the pull request and planned.
    let others = std::mem::take(&mut world.github.state().talk.reviews);
    world.github.after(Call::fetches, move |state: &mut github::State| {
        state.talk.reviews = others;
        None
    });
    let run = capped(&world, "0.5").input("depth", "quick").run().exits(1);
    assert!(world.model.bill().dollars() <= 0.5 && run.log().contains("other runs took the rest"), "{run}");
}

#[test]
fn no_total_is_shown_that_leaves_out_an_overtaken_run_unsaid() {
    let world = World::new();
    let action = || world.action().checkout(Checkout::Absent).input("full", "true");
    world.github.after(Call::fetches, fault::push(vec![file("README.md", "# Depot, again\n")]));
    action().run().expect(0, "skipped");
    action().run().complete();
    assert!(!world.body().contains("so far"), "{}", world.body());
    action().run().complete();
    assert!(world.body().contains("so far, in the runs that posted"), "{}", world.body());
}
