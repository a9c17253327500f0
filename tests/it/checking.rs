//! Which comments `check` assesses, and by which ids.

use crate::harness::github::{NUMBER, SLUG};
use crate::harness::*;

/// What `check` says of each comment, when a person runs it.
fn check(world: &World) -> Vec<Value> {
    let args = ["check", &NUMBER.to_string(), "--repo", SLUG, "--format", "json"];
    world.cli(&args).token(PERSONAL).run().exits(0).report()["comments"].as_array().unwrap().clone()
}

#[test]
fn commands_and_our_own_bodies_and_answers_are_left_out() {
    let world = World::new();
    world.review(&[&rounding()]);
    world.github.say(READER, "Why a fax? Try /review on it.");
    world.github.say(MAINTAINER, "/review what of quokkas?");
    world.github.comment(MAINTAINER, &bypass(), "/review are quokkas safe here?");
    world.model.on("ask.", [Reply::json(json!({"reply": "Pangolins are."}))]);
    world.action().input("full", "true").run().complete();
    assert!(world.published().contains("Pangolins"));
    world.github.say(AUTHOR, "This leaks the handle.\n/review");

    world.model.forget();
    let comments = check(&world);
    let said: Vec<_> = comments.iter().map(|entry| entry["comment"].as_str().unwrap()).collect();
    assert!(said.len() == 3 && said[2].contains("leaks the handle"), "{said:?}");
    assert!(said[0].contains(&rounding().mark) && said[1].contains("Why a fax"), "{said:?}");
    assert!(!world.model.saw("quokkas") && !world.model.saw("Pangolins"));
}

#[test]
fn comments_are_numbered_across_tasks_and_a_task_decides_only_its_own() {
    let world = World::new();
    for number in 1..=10 {
        world.github.say(READER, &format!("Remark {number}."));
    }
    let checks = json!({"checks": [{"item": "C1", "state": "fixed"}, {"item": "C10", "state": "open"}]});
    world.model.on("check.", [Reply::json(checks)]);
    let comments = check(&world);
    let states = [0, 1, 8, 9].map(|index| comments[index]["state"].clone());
    assert_eq!(states, ["fixed", "uncertain", "uncertain", "open"]);
}
