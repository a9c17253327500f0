//! On later runs nothing is said twice, lost or paid for again, and the rounds converge.

use crate::harness::sample::{AFTER, AGENTS, HEADER, STOCK, faulty_file};
use crate::harness::*;

fn reviewed(defects: &[&Defect]) -> World {
    let world = World::new();
    world.review(defects);
    world.assert_posted(defects);
    world
}

/// Pushes a new file, and returns its defect.
fn push_file(world: &World, path: &str) -> Defect {
    let (edit, defect) = faulty_file(path);
    world.push(&[edit]);
    defect
}

#[test]
fn the_same_head_costs_nothing_and_its_findings_stay_open() {
    let world = reviewed(&[&rounding(), &layering()]);
    let run = world.action().input("fail-on", "high").run().exits(3);
    world.assert_posted(&[&rounding(), &layering()]);
    assert!(world.model.asked("").is_empty() && world.reviews().len() == 1 && !run.claims_clean());
}

#[test]
fn a_push_is_read_alone_and_only_what_is_new_is_posted() {
    let world = reviewed(&[&rounding()]);
    let (first_head, new) = (world.head(), push_file(&world, "src/mixer.rs"));
    world.model.finds(&[&rounding(), &new]);
    world.action().run().complete();
    world.assert_posted(&[&rounding(), &new]);
    assert_eq!(world.reviews().into_iter().map(|review| review.commit).collect::<Vec<_>>(), [first_head, world.head()]);
    assert_eq!(world.model.readers_of(&new.quote), AGENTS);
    assert!(world.model.readers_of(&blocking().quote).is_empty(), "reviewed code was read again");
}

#[test]
fn silence_closes_no_finding_and_its_line_is_followed() {
    let world = reviewed(&[&rounding()]);
    world.push(&[file(STOCK, format!("{HEADER}{AFTER}"))]);
    world.model.finds(&[]);
    let run = world.action().run().complete();
    let entry = run.entry(&rounding());
    assert_eq!((&entry["outcome"], &entry["line"]), (&json!("carried"), &json!(rounding().shifted(3).line)));
    assert!(world.reviews().len() == 1 && !world.claims_clean() && !run.claims_clean());
}

#[test]
fn a_finding_closes_when_its_code_changed_and_is_judged_fixed() {
    for (state, open) in [("fixed", false), ("open", true), ("uncertain", true)] {
        let world = reviewed(&[&rounding()]);
        world.push(&[file(STOCK, AFTER.replace("items / 12", "items.div_ceil(12)"))]);
        world.model.finds(&[]);
        world.model.checks(&[(&rounding(), state)]);
        let run = world.action().token(CONTENTS_WRITE).run().complete();
        let seen = (run.is_open(&rounding()), world.claims_clean(), world.thread_on(&rounding()).resolved);
        assert_eq!(seen, (open, !open, !open), "judged {state}");
    }
}

#[test]
fn a_writers_dismissal_is_final_and_a_strangers_changes_nothing() {
    let world = reviewed(&[&rounding(), &bypass()]);
    world.github.reply(MAINTAINER, world.thread_on(&rounding()).id(), "/review dismiss we ship full crates only");
    world.github.reply(STRANGER, world.thread_on(&bypass()).id(), "/review dismiss");
    let run = world.action().input("full", "true").run().complete();
    assert!(!run.is_open(&rounding()) && run.is_open(&bypass()));
    world.assert_posted(&[&rounding(), &bypass()]);
}

#[test]
fn resolving_a_thread_neither_closes_nor_repeats_its_finding() {
    let world = reviewed(&[&rounding()]);
    world.github.resolve(world.thread_on(&rounding()).id());
    assert!(world.action().input("full", "true").run().complete().is_open(&rounding()));
    world.assert_posted(&[&rounding()]);
}

#[test]
fn full_or_another_model_reads_everything_again_and_repeats_nothing() {
    let world = reviewed(&[&rounding()]);
    for (input, value) in [("full", "true"), ("model", "claude-opus-5-6")] {
        world.model.forget();
        world.action().input(input, value).run().complete();
        assert_eq!(world.model.readers_of(&blocking().quote), AGENTS, "{input}");
        world.assert_posted(&[&rounding()]);
    }
}

#[test]
fn a_partial_or_built_in_run_does_not_count_as_a_review() {
    let world = World::new();
    world.action().without_model().run().expect(0, "limited");
    world.model.finds(&[&rounding()]);
    world.model.on("review.security.", [Reply::broken(Ending::Refusal)]);
    world.action().run().expect(1, "partial");
    world.review(&[&rounding(), &bypass()]);
    world.assert_posted(&[&rounding(), &bypass()]);
}

#[test]
fn a_late_medium_on_reviewed_code_is_listed_and_a_late_high_is_posted() {
    let world = reviewed(&[]);
    push_file(&world, "src/mixer.rs");
    let medium = blocking().severity("medium");
    world.review(&[&medium, &bypass()]);
    world.assert_posted(&[&bypass()]);
    assert!(world.is_listed(&medium));
}

#[test]
fn from_the_sixth_round_a_medium_is_listed() {
    let world = World::new();
    for round in 1..=6 {
        let medium = push_file(&world, &format!("src/round{round}.rs")).severity("medium");
        world.model.finds(&[&medium]);
        let run = world.action().checkout(Checkout::Absent).run().complete();
        assert_eq!(run.outcome(&medium), if round < 6 { "posted" } else { "listed" }, "round {round}");
    }
    assert!(world.body().contains("round"), "the body does not say why: {}", world.body());
}

#[test]
fn a_lost_review_body_means_a_full_review_without_repeats() {
    let world = reviewed(&[&rounding()]);
    world.github.state().talk.reviews[0].body = "Edited away.".into();
    world.action().run().complete();
    assert_eq!(world.model.agents(), AGENTS);
    world.assert_posted(&[&rounding()]);
}

#[test]
fn a_finding_follows_its_function_into_another_file() {
    let world = reviewed(&[&rounding()]);
    let function = "/// How many crates an order fills.\npub fn crates_for(items: u32) -> u32 {\n    items / 12\n}\n\n";
    let moved = reworded(rounding()).in_file("src/crates.rs").on(function, "items / 12");
    world.push(&[file(STOCK, AFTER.replace(function, "")), file(&moved.file, function)]);
    world.model.finds(&[&moved]);
    let run = world.action().run().complete();
    world.assert_posted(&[&rounding()]);
    let entry = run.entry(&rounding());
    assert_eq!([&entry["file"], &entry["line"], &entry["open"]], [&json!(moved.file), &json!(3), &json!(true)]);
}

#[test]
fn a_built_in_finding_is_not_repeated_when_its_file_is_renamed() {
    let text = "pub fn restock() -> u32 {\n    todo!()\n}\n";
    let world = World::only(&[], &[file("src/first.rs", text)]);
    world.action().without_model().run().expect(0, "limited");
    world.push(&[deleted("src/first.rs"), file("src/second.rs", text)]);
    let run = world.action().without_model().run().expect(0, "limited");
    assert_eq!((world.threads().len(), run.output("findings")), (1, "1"));
}

#[test]
fn the_same_mistake_made_again_elsewhere_is_a_finding_of_its_own() {
    let world = reviewed(&[&rounding()]);
    let copy = "pub fn trays_for(items: u32) -> u32 {\n    items / 12\n}\n\n";
    world.push(&[file(STOCK, AFTER.replace("pub struct", &format!("{copy}pub struct"))), file("src/trays.rs", copy)]);
    let above = Defect { line: Some(4), ..rounding() };
    world.model.finds(&[&above, &rounding().in_file("src/trays.rs").on(copy, "items / 12")]);
    for full in ["false", "true"] {
        let run = world.action().input("full", full).run().complete();
        assert_eq!((world.threads().len(), run.output("findings")), (3, "3"), "{run}");
    }
}

#[test]
fn a_fix_that_only_a_partial_run_saw_cannot_be_reverted_unnoticed() {
    let world = reviewed(&[&rounding()]);
    world.push(&[file(STOCK, AFTER.replace("items / 12", "items.div_ceil(12)"))]);
    world.model.finds(&[]);
    world.model.checks(&[(&rounding(), "fixed")]);
    world.model.on("review.tests.", [Reply::broken(Ending::Refusal)]);
    assert!(!world.action().run().expect(1, "partial").is_open(&rounding()));
    world.push(&[file(STOCK, AFTER)]);
    world.model.finds(&[&rounding()]);
    assert!(world.action().run().complete().is_open(&rounding()));
}

fn reworded(defect: Defect) -> Defect {
    let text = "Partial loads vanish because the quotient is floored.";
    Defect { issue: text.into(), comment: text.into(), ..defect }
}
