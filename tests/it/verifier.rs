//! Verdicts decide what is a defect, what is advice and what is dropped; triage and depth decide who looks.

use crate::harness::sample::{AFTER, AGENTS};
use crate::harness::*;

#[test]
fn a_defect_is_posted_advice_is_listed_and_a_rejected_finding_is_dropped() {
    let world = World::new();
    world.model.finds(&[&bypass(), &swappable(), &blocking()]);
    world.model.judges(&[(&bypass(), "confirmed"), (&swappable(), "advice"), (&blocking(), "rejected")]);
    let run = world.action().run().complete();
    world.assert_posted(&[&bypass()]);
    assert!(world.is_listed(&swappable()) && !world.is_listed(&blocking()));
    assert_eq!(run.outcome(&blocking()), "dropped");
}

#[test]
fn the_advice_setting_moves_advice_inline_or_hides_it() {
    for (setting, inline) in [("inline", 1), ("off", 0)] {
        let world = World::new();
        world.model.finds(&[&swappable()]);
        world.model.judges(&[(&swappable(), "advice")]);
        world.action().input("advice", setting).run().complete();
        assert_eq!((world.threads().len(), world.is_listed(&swappable())), (inline, false), "advice: {setting}");
    }
}

#[test]
fn a_finding_without_a_verdict_is_kept_and_marked() {
    let world = World::new();
    world.model.finds(&[&bypass()]);
    let run = world.action().run().complete();
    world.assert_posted(&[&bypass()]);
    assert_eq!(run.entry(&bypass())["verdict"], "unverified");
}

#[test]
fn the_verifier_regrades_a_finding() {
    let world = World::new();
    world.model.finds(&[&rounding().severity("critical")]);
    world.model.judges(&[(&rounding().severity("medium"), "confirmed")]);
    let run = world.action().input("fail-on", "high").run().complete();
    assert_eq!(run.entry(&rounding())["severity"], "medium");
}

#[test]
fn a_rejected_finding_never_takes_its_true_twin_with_it() {
    let world = World::new();
    let wrong = blocking().on(AFTER, &rounding().quote).severity("critical");
    world.model.finds(&[&wrong, &rounding()]);
    world.model.judges(&[(&wrong, "rejected"), (&rounding(), "confirmed")]);
    world.model.merges(&rounding(), &wrong.mark);
    world.action().run().complete();
    world.assert_posted(&[&rounding()]);
}

#[test]
fn a_confirmed_finding_on_unchanged_code_is_listed() {
    let world = World::new();
    let on_context = rounding().on(AFTER, "shelf.level == 0");
    world.model.finds(&[&on_context]);
    world.model.judges(&[(&on_context, "confirmed")]);
    world.action().run().complete();
    world.assert_posted(&[]);
    assert!(world.is_listed(&on_context));
}

#[test]
fn verification_can_be_switched_off() {
    let world = World::new();
    world.model.finds(&[&bypass()]);
    world.action().input("verify", "false").run().complete();
    world.assert_posted(&[&bypass()]);
    assert!(world.model.asked("verify.").is_empty());
}

#[test]
fn triage_picks_the_agents_and_all_run_if_it_fails() {
    let picked = Reply::json(json!({"agents": ["errors", "security"]}));
    for (reply, agents) in [(picked, &["errors", "security"][..]), (Reply::broken(Ending::Refusal), &AGENTS)] {
        let world = World::new();
        world.model.on("triage.", [reply]);
        world.action().input("triage", "true").run().complete();
        assert_eq!(world.model.agents(), agents);
    }
}

#[test]
fn a_quick_review_asks_fewer_agents() {
    let world = World::new();
    world.action().input("depth", "quick").run().complete();
    assert!((1..AGENTS.len()).contains(&world.model.readers_of(&bypass().quote).len()));
}
