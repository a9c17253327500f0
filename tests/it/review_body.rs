//! What the body of a review says once later runs have edited it.

use crate::harness::sample::STOCK;
use crate::harness::*;

fn dismiss(world: &World, defect: &Defect) {
    world.told(&format!("/review dismiss {STOCK}:{}", defect.line.unwrap())).1.run().complete();
}

fn cost_line(world: &World) -> String {
    world.body().trim_end().lines().last().unwrap().into()
}

#[test]
fn a_dismissed_finding_was_still_found() {
    let world = World::new();
    world.review(&[&rounding()]);
    let assert_counted = || {
        let status = world.github.state().project.statuses.last().unwrap()["description"].clone();
        assert_eq!(status, "No open findings (1 dismissed)");
        assert!(world.body().starts_with("**No open findings (1 dismissed)**"), "{}", world.body());
    };
    dismiss(&world, &rounding());
    assert_counted();
    // The agents find it again.
    world.action().input("full", "true").run().complete();
    assert_counted();
}

#[test]
fn the_cost_of_a_review_outlasts_edits_and_the_total_grows_with_a_question() {
    let world = World::new();
    world.review(&[&rounding(), &bypass()]);
    let first = cost_line(&world);
    dismiss(&world, &rounding());
    assert!(first.contains("tokens, cost $") && cost_line(&world) == first, "{}", world.body());

    world.model.on("ask.", [Reply::json(json!({"reply": "A dozen fit."}))]);
    world.told("/review why twelve?").1.run().complete();
    let asked = cost_line(&world);
    assert!(asked.starts_with(first.trim_end_matches(".</sub>")) && asked.contains("so far"), "{asked}");
    dismiss(&world, &bypass());
    assert_eq!(cost_line(&world), asked);
}

#[test]
fn findings_stand_in_one_order_whichever_agents_ran() {
    let world = World::new();
    let (above, below) = (rounding().by("design", "RUST-API-001"), bypass().by("errors", "RUST-ERR-001"));
    world.model.finds(&[&above, &below, &blocking()]);
    world.action().input("max-inline", "0").run().complete();
    let is_in_order = || world.body().find(&above.mark).unwrap() < world.body().find(&below.mark).unwrap();
    assert!(is_in_order(), "{}", world.body());
    dismiss(&world, &blocking());
    assert!(is_in_order(), "{}", world.body());
}

#[test]
fn the_headline_counts_only_what_the_review_shows() {
    let world = World::new();
    let slight = swappable().severity("low");
    world.review(&[&rounding(), &bypass(), &slight]);
    assert!(world.body().starts_with("**2 open findings (2 high)**"), "{}", world.body());
    dismiss(&world, &rounding());
    assert!(world.body().starts_with("**1 open finding (1 high)**") && !world.body().contains(&slight.mark));
    dismiss(&world, &bypass());
    assert!(world.body().starts_with("**No open findings at or above the threshold (2 dismissed)**"));
}
