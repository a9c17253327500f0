//! Settings that steer the model and the rules.

use crate::harness::sample::{AGENTS, CONFIG};
use crate::harness::*;

#[test]
fn effort_reaches_every_agent_in_each_protocol() {
    let protocols = [
        (Wire::Messages, "/output_config/effort"),
        (Wire::Responses, "/reasoning/effort"),
        (Wire::Chat, "/reasoning_effort"),
    ];
    for (wire, field) in protocols {
        let world = World::new();
        world.model.state().chat_only = wire == Wire::Chat;
        let action = if wire == Wire::Messages { world.action() } else { world.action().openai() };
        action.checkout(Checkout::Absent).input("effort", "LOW").run().complete();
        assert_eq!(world.model.agents(), AGENTS);
        assert!(
            world.model.asked("").iter().all(|prompt| prompt.body.pointer(field) == Some(&json!("low"))),
            "{wire:?}"
        );
    }
}

#[test]
fn no_more_tasks_run_at_once_than_concurrency_allows() {
    let world = World::new();
    // The first answer lets the others start, and none of theirs ever comes.
    world.model.on("review.", [Reply::findings(&[]), Reply::stalled()]);
    world.action().input("concurrency", "2").input("deadline", "6s").run().expect(1, "partial");
    assert_eq!(world.model.asked("").len(), 1 + 2);
}

#[test]
fn packs_switches_on_a_pack_that_is_not_detected() {
    let world = World::new();
    world.action().input("packs", "toolkit").run().complete();
    assert_eq!(world.model.readers_of("TOOLKIT-REST-001"), ["toolkit"]);
}

#[test]
fn severities_overrule_the_agent_and_the_verifier() {
    let world =
        World::with(&[file(CONFIG, "[severities]\nRUST-ERR-001 = \"low\"\nrust-sec-001 = \"Critical\"\n")], &[]);
    world.model.finds(&[&rounding(), &bypass()]);
    world.model.judges(&[(&rounding(), "confirmed"), (&bypass(), "confirmed")]);
    let run = world.action().run().complete();
    assert_eq!([&run.entry(&rounding())["severity"], &run.entry(&bypass())["severity"]], ["low", "critical"]);
    world.assert_posted(&[&bypass()]);
}
