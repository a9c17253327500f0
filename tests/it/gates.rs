//! `fail-on` tells the truth: a finding closes when it is fixed, suppressed or switched off, and not otherwise.

use crate::harness::sample::{AFTER, STOCK, faulty_file};
use crate::harness::*;

const UNFINISHED: &str = "pub fn pay() -> u32 {\n    todo!()\n}\n";

fn gate(world: &World) -> Run {
    world.action().input("fail-on", "high").run()
}

fn with_an_open_finding() -> World {
    let world = World::new();
    world.review(&[&rounding()]);
    world
}

#[test]
fn a_fix_in_another_file_closes_a_finding_and_the_check_is_shown_it() {
    let world = with_an_open_finding();
    world.push(&[file("src/caller.rs", "fn round_up_first() {}\n")]);
    world.model.finds(&[]);
    world.model.checks(&[(&rounding(), "fixed")]);
    gate(&world).complete();
    assert!(world.model.asked("check.")[0].text.contains("round_up_first"));
}

#[test]
fn one_head_is_checked_once_unless_the_check_failed() {
    let world = with_an_open_finding();
    world.push(&[faulty_file("src/mix.rs").0]);
    world.model.on("check.", [Reply::text("No idea.")]);
    gate(&world).exits(3);
    world.model.on("check.", [Reply::text("{}")]);
    for expected in [1, 0] {
        world.model.forget();
        gate(&world).exits(3);
        assert_eq!(world.model.asked("").len(), expected);
    }
}

#[test]
fn a_finding_closes_when_its_rule_or_its_file_is_switched_off() {
    for (input, value) in [("disable", rounding().id.as_str()), ("disable", "rust"), ("exclude", STOCK)] {
        let world = with_an_open_finding();
        let run = world.action().input("fail-on", "high").input(input, value).run().exits(0);
        assert!(!run.is_open(&rounding()), "{input}: {value}");
    }
}

#[test]
fn a_finding_closes_when_its_rule_is_deleted() {
    let rule = ".review/rules/dozens.md";
    let world = World::with(&[file(rule, "---\nagents: [errors]\n---\nFlag division by twelve.\n")], &[]);
    world.review(&[&rounding().by("errors", "dozens")]);
    world.github.state().pull.advance_base(&[deleted(rule)]);
    world.model.finds(&[]);
    gate(&world).complete();
}

#[test]
fn a_suppression_counts_only_from_someone_who_may_write_and_is_always_named() {
    for (author, exit, note) in [(MAINTAINER, 0, "This change suppresses"), (STRANGER, 3, "does not count")] {
        let world = with_an_open_finding();
        world.github.state().pull.author = author.into();
        let comment = format!("// reviewer:ignore {} whole crates only", rounding().id);
        let suppressed = AFTER.replace("    items / 12", &format!("    {comment}\n    items / 12"));
        world.push(&[file(STOCK, suppressed)]);
        world.model.finds(&[&rounding().shifted(1)]);
        assert!(gate(&world).exits(exit).summary.contains(note), "{author}");
    }
}

#[test]
fn a_file_that_cannot_be_read_fixes_nothing() {
    let world = World::only(&[], &[file("src/pay.rs", UNFINISHED)]);
    gate(&world).exits(3);
    world.push(&[file("src/pay.rs", format!("{UNFINISHED}// \0\n"))]);
    let run = gate(&world);
    assert!(run.code != Some(0) && run.output("findings") == "1", "{run}");
    world.push(&[file("src/pay.rs", "pub fn pay() -> u32 {\n    1\n}\n")]);
    gate(&world).complete();
}

#[test]
fn a_skipped_push_keeps_the_gate_shut_until_the_finding_is_dismissed() {
    let world = with_an_open_finding();
    world.push(&[faulty_file("src/mix.rs").0]);
    let skipped = || world.action().input("fail-on", "high").input("mode", "first-push").run();
    assert_eq!(skipped().expect(3, "skipped").outcome(&rounding()), "carried");
    world.github.reply(MAINTAINER, world.thread_on(&rounding()).id(), "/review dismiss");
    skipped().expect(0, "skipped");
    assert!(world.model.asked("").is_empty());
}

#[test]
fn another_defect_under_the_same_rule_and_line_is_posted_if_a_model_tells_them_apart() {
    let (issue, comment) = ("Negative weights wrap.", "A negative weight wraps and orders a warehouse of pallets.");
    let other = Defect { mark: "wrap".into(), issue: issue.into(), comment: comment.into(), ..rounding() };
    for (ruling, threads) in [("{}", 1), (r#"{"duplicates": []}"#, 2)] {
        let world = with_an_open_finding();
        world.model.finds(&[&other]);
        world.model.on("merge.", [Reply::text(ruling)]);
        world.action().input("full", "true").run().complete();
        assert_eq!(world.threads().len(), threads, "{ruling}");
    }
}

#[test]
fn a_stranger_cannot_slip_a_line_under_a_suppression() {
    let old = "pub fn pay() {\n    // reviewer:ignore CHECK-TODO planned\n    todo!()\n}\n";
    for (new, exit) in [("todo!(\"now\");\n    todo!()", 3), ("todo!(\"later\")", 0)] {
        let world = World::only(&[file("src/pay.rs", old)], &[file("src/pay.rs", old.replace("todo!()", new))]);
        world.github.state().pull.author = STRANGER.into();
        gate(&world).exits(exit);
    }
}

#[test]
fn an_open_finding_of_a_check_takes_the_severity_that_the_settings_now_give() {
    let world = World::only(&[], &[file("src/pay.rs", UNFINISHED)]);
    gate(&world).exits(3);
    world.action().input("fail-on", "high").input("severities", "CHECK-TODO=low").run().complete();
}

#[test]
fn a_file_that_grows_too_large_to_parse_fixes_nothing() {
    let world = World::only(&[], &[file("src/pay.rs", UNFINISHED)]);
    let gate = || world.action().without_model().input("fail-on", "high").run();
    gate().exits(3);
    world.push(&[file("src/pay.rs", format!("{UNFINISHED}// {}\n", "-".repeat(1 << 20)))]);
    gate().exits(3);
}
