//! Requests that cannot succeed are not paid for again and again, and the run names their true cause.

use std::time::Duration;

use crate::harness::job::Action;
use crate::harness::model::{CLAUDE, UNLISTED};
use crate::harness::*;

const FALLBACK: &str = "claude-haiku-5-5";
const BRIEF: Duration = Duration::from_millis(1);

fn action(world: &World) -> Action<'_> {
    world.action().checkout(Checkout::Absent)
}

#[test]
fn after_one_task_has_lost_its_retries_the_others_go_straight_to_the_fallback() {
    // A wait of a second makes it a throttle.
    for wait in [BRIEF, Duration::from_secs(1)] {
        let world = World::new();
        world.model.answer("review.", move |prompt| match prompt.model() {
            CLAUDE => Reply::failure(Failure::GatewayTimeout(wait)),
            _ => Reply::findings(&[]),
        });
        action(&world).input("fallback-model", FALLBACK).run().complete();
        assert_eq!(world.model.asked("").iter().filter(|prompt| prompt.model() == CLAUDE).count(), 5);
        let body = world.body();
        assert!(body.contains("cost at most $") && body.contains("did not report what some requests used"), "{body}");
    }
}

#[test]
fn a_budget_that_failed_requests_used_up_is_blamed_on_the_host() {
    let world = World::new();
    world.model.on("", [Reply::failure(Failure::GatewayTimeout(BRIEF))]);
    let run = action(&world).input("max-cost", "1").run().expect(1, "failed");
    assert!(run.summary.contains("used up max-cost: the model host answered 504"), "{}", run.summary);
    assert!(!run.summary.contains("raise max-cost"), "{}", run.summary);

    world.model.forget();
    action(&world).run().expect(1, "failed");
    assert_eq!(world.model.asked("").len(), 5 + 6, "only the first agent is to retry");
}

#[test]
fn a_model_that_only_reasons_is_asked_to_think_less_and_then_given_up() {
    let world = World::new();
    let endless = || Reply::findings(&[]).thinking(40_000);
    world.model.on("review.", [endless()]);
    let run = action(&world).run().expect(1, "failed");
    assert!(world.model.asked("").len() == 2 && run.summary.contains("effort"), "{}", run.summary);

    world.model.forget();
    world.model.answer("review.", move |prompt| match prompt.body["output_config"]["effort"] == "low" {
        true => Reply::findings(&[]),
        false => endless(),
    });
    action(&world).run().complete();
    assert!(world.model.asked("review.").len() == 8 && world.body().contains("think less"), "{}", world.body());
}

#[test]
fn a_window_too_small_for_the_instructions_is_refused_with_one_that_works() {
    let world = World::new();
    let with_window =
        |tokens: &str| action(&world).openai().input("model", UNLISTED).input("context-window", tokens).run();
    let log = with_window("500").exits(64).log();
    assert!(world.model.asked("").is_empty());
    let needed = log.split_once("at least ").unwrap().1.split(' ').next().unwrap();
    with_window(needed).complete();
    let window: u64 = needed.parse().unwrap();
    assert!(world.model.asked("").iter().all(|prompt| prompt.tokens() + prompt.output_limit() <= window));
}

#[test]
fn an_account_limit_that_leaves_no_room_is_named() {
    for limit in [10_000, 1_500] {
        let world = World::new();
        world.model.answer("review.", move |prompt| match prompt.tokens().max(prompt.output_limit()) > limit {
            true => Reply::failure(Failure::AboveLimit(limit)),
            false => Reply::findings(&[]).thinking(8_000),
        });
        let log = action(&world).input("depth", "quick").run().expect(1, "failed").log();
        assert!(
            log.contains(&format!("account's limit of {limit} tokens")) && !log.contains("context-window"),
            "{log}"
        );
    }
}
