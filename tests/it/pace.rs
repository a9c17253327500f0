//! All tasks keep one pace, and a failure that they share is said once.

use std::time::Duration;

use crate::harness::model::CLAUDE;
use crate::harness::*;

const WAIT: Duration = Duration::from_millis(700);

#[test]
fn a_wait_that_one_task_is_asked_for_holds_the_others() {
    for refusal in [Failure::WaitFor(WAIT), Failure::WaitInStream(WAIT)] {
        let world = World::new();
        world.model.on("review.", [Reply::failure(refusal), Reply::findings(&[])]);
        let run = world.action().checkout(Checkout::Absent).run().complete();
        let asked = world.model.asked("");
        assert!(asked[1].arrived >= asked[0].arrived + WAIT, "{refusal:?}");
        assert!(run.stderr.contains("waiting 1 s: the model host has reached its rate limit"), "{run}");
        let counted: f64 = run.output("cost").parse().unwrap();
        assert!((counted - world.model.bill().dollars()).abs() < 1e-5, "the refusal was charged\n{run}");
    }
}

#[test]
fn waits_use_up_no_retry() {
    let world = World::new();
    let mut replies = vec![Reply::failure(Failure::RateLimit); 5];
    replies.push(Reply::findings(&[&bypass()]));
    world.model.on("review.security.", replies);
    world.action().checkout(Checkout::Absent).run().complete();
    world.assert_posted(&[&bypass()]);
}

#[test]
fn a_wait_past_the_deadline_ends_the_run_at_once_and_is_said_once() {
    let world = World::new();
    world.model.on("", [Reply::failure(Failure::WaitInStream(Duration::from_hours(3)))]);
    let run = world.action().checkout(Checkout::Absent).run().expect(1, "failed");
    assert_eq!(world.model.asked("").len(), 1);
    assert!(
        run.summary.contains("the wait is 3h")
            && run.summary.contains("raise deadline")
            && run.summary.matches("came too soon").count() == 1,
        "{}",
        run.summary
    );
}

#[test]
fn the_fallback_model_answers_during_a_long_wait() {
    let world = World::new();
    world.model.answer("review.", |prompt| match prompt.model() {
        CLAUDE => Reply::failure(Failure::WaitFor(Duration::from_mins(10))),
        _ => Reply::findings(&[]),
    });
    world.action().checkout(Checkout::Absent).input("fallback-model", "claude-opus-5-6").run().complete();
    assert_eq!(world.model.asked("").iter().filter(|prompt| prompt.model() == CLAUDE).count(), 1);
}

#[test]
fn a_failure_of_several_agents_and_steps_is_said_once_in_each_report() {
    let world = World::new();
    world.model.on("", [Reply::failure(Failure::Quota)]);
    world.model.on("review.errors.", [Reply::findings(&[&rounding()])]);
    let action = world.action().checkout(Checkout::Absent).input("concurrency", "1").run().expect(1, "partial");
    let clone = world.clone_branch();
    let local = world.cli(&["local", "--concurrency", "1"]).within(&clone.path).run().exits(1);
    for report in [world.body(), action.summary, local.stdout] {
        assert_eq!(report.matches("quota").count(), 1, "{report}");
        assert!(report.contains("security") && report.contains("Verification failed"), "{report}");
    }
}

#[test]
fn a_failure_that_all_tasks_share_is_logged_once() {
    for (failure, words) in [(Failure::BadKey, "invalid key"), (Failure::Quota, "spend limit is reached")] {
        let world = World::new();
        world.model.on("", [Reply::failure(failure)]);
        let run = world.action().checkout(Checkout::Absent).run();
        assert_eq!(run.log().matches(words).count(), 1, "{run}");
    }
}
