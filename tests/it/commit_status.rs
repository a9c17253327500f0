//! A run that reviews nothing never hides a review that did not finish.

use crate::harness::job::Action;
use crate::harness::*;

fn on_request(action: Action) -> Action {
    action.input("mode", "on-request")
}

fn dismisses<'a>(world: &'a World, defect: &Defect) -> Action<'a> {
    let comment = world.github.reply(MAINTAINER, world.thread_on(defect).id(), "/review dismiss");
    world.action().event(Event::ReviewComment(comment)).input("fail-on", "high")
}

#[test]
fn a_skipped_push_keeps_an_error_until_a_review_finishes() {
    let world = World::new();
    let is_skipped = || drop(on_request(world.action()).run().expect(0, "skipped"));
    is_skipped();
    on_request(world.told("/review").1).input("max-total-tokens", "10").run().exits(2);
    is_skipped();
    assert_eq!(world.statuses(), ["success", "pending", "error"]);

    world.push(&[file("NOTES.md", "Notes\n")]);
    is_skipped();
    assert_eq!(world.statuses(), ["error"]);

    on_request(world.told("/review").1).run().complete();
    world.push(&[file("NOTES.md", "More notes\n")]);
    is_skipped();
    assert_eq!(world.statuses(), ["success"]);
}

#[test]
fn a_dismissal_moves_the_gate_but_clears_no_error() {
    let variants: [fn(Action) -> Action; 2] = [|action| action.without_model(), on_request];
    for variant in variants {
        let world = World::new();
        world.model.finds(&[&rounding(), &bypass()]);
        world.action().input("fail-on", "high").run().exits(3);
        variant(dismisses(&world, &rounding())).run().exits(3);
        assert_eq!(world.statuses(), ["pending", "failure", "failure"]);

        world.push(&[file("NOTES.md", "Notes\n")]);
        world.action().input("max-total-tokens", "10").run().exits(2);
        variant(dismisses(&world, &bypass())).run().exits(0);
        assert_eq!(world.statuses(), ["pending", "error"]);
    }
}

#[test]
fn a_dismissal_with_no_key_opens_the_gate_of_a_reviewed_head() {
    let world = World::new();
    world.model.finds(&[&rounding()]);
    world.action().input("fail-on", "high").run().exits(3);
    dismisses(&world, &rounding()).without_model().run().exits(0);
    assert_eq!(world.statuses(), ["pending", "failure", "success"]);
}
