//! One agent reads first, six are told what it found, and the verifier traces each defect once.

use std::time::Duration;

use crate::harness::sample::{AFTER, STOCK};
use crate::harness::*;

fn twin_of_rounding() -> Defect {
    rounding().by("design", "RUST-API-001").saying("Really.")
}

fn verdicts(world: &World, verdicts: Value) {
    world.model.on("verify.", [Reply::json(json!({ "verdicts": verdicts }))]);
}

#[test]
fn six_agents_are_told_what_the_first_found() {
    let world = World::new();
    world.model.finds(&[&rounding(), &bypass()]);
    world.action().run().complete();
    let told = ["architecture", "async", "design", "security", "tests", "toolkit"];
    assert_eq!(world.model.readers_of(&rounding().issue), told);
    assert!(world.model.readers_of(&bypass().issue).is_empty());
}

#[test]
fn if_the_first_reader_fails_the_others_read_untold() {
    let world = World::new();
    world.model.finds(&[&bypass()]);
    world.model.on("review.errors.", [Reply::broken(Ending::Refusal)]);
    world.action().run().expect(1, "partial");
    world.assert_posted(&[&bypass()]);
    assert!(!world.model.saw("Already found"));
}

#[test]
fn the_first_wave_is_verified_while_the_second_reads() {
    let world = World::new();
    world.model.finds(&[&rounding()]);
    let slow_look = Reply::read_files(&[STOCK]).after(Duration::from_secs(2));
    world.model.on("review.security.", [slow_look, Reply::findings(&[&bypass()])]);
    world.action().run().complete();
    let tasks: Vec<String> = world.model.asked("").into_iter().map(|prompt| prompt.task).collect();
    let last = |task: &str| tasks.iter().rposition(|each| each == task).unwrap();
    assert!(last("verify.1") < last("review.security.1") && last("review.security.1") < last("verify.2"), "{tasks:?}");
    assert!(!world.model.asked("verify.2")[0].text.contains(&rounding().mark));
}

#[test]
fn a_late_twin_gets_a_verdict_only_if_the_early_one_does_not_settle_it() {
    for (verdict, severity, tasks) in [("confirmed", "high", 1), ("confirmed", "low", 2), ("rejected", "high", 2)] {
        let world = World::new();
        world.model.finds(&[&rounding(), &twin_of_rounding()]);
        let ruling =
            |verdict, severity| json!({"verdicts": [{"finding": "F1", "verdict": verdict, "severity": severity}]});
        world.model.on("verify.", [ruling(verdict, severity), ruling("confirmed", "high")].map(Reply::json));
        world.action().run().complete();
        assert_eq!((world.model.asked("verify.").len(), world.threads().len()), (tasks, 1), "{verdict} {severity}");
    }
}

#[test]
fn a_twin_that_the_verifier_names_shares_a_verdict_but_never_a_rejection() {
    for (verdict, posted, marked) in [("confirmed", 1, false), ("advice", 0, false), ("rejected", 1, true)] {
        let world = World::new();
        world.model.finds(&[&bypass(), &blocking()]);
        verdicts(&world, json!([{"finding": "F1", "verdict": verdict}, {"finding": "F2", "same_as": "F1"}]));
        world.action().run().complete();
        assert_eq!((world.threads().len(), world.published().contains("Not verified")), (posted, marked), "{verdict}");
    }
}

#[test]
fn the_verifier_sees_the_code_that_a_finding_cites_unless_it_is_excluded() {
    let elsewhere =
        [file("src/dock/load.rs", "fn load() {\n    quokka();\n}\n"), file("private/a.rs", "fn pangolin() {}\n")];
    let world = World::with(&elsewhere, &[]);
    world.model.finds(&[&rounding().saying("See `load.rs:2`, private/a.rs:1 and gone.rs:9.")]);
    world.action().input("exclude", "private/").run().complete();
    assert!(world.model.asked("verify.1")[0].text.contains("quokka()") && !world.model.saw("pangolin"));
}

#[test]
fn a_comment_is_made_of_the_issue_and_the_fix_and_reports_say_each_once() {
    let world = World::new();
    let Defect { file, line, issue, .. } = rounding();
    let finding = json!({"file": file, "line": line, "issue": issue, "fix": "Use `div_ceil`.", "severity": "high"});
    world.model.on("review.errors.", [Reply::json(json!({"findings": [finding]}))]);
    world.action().run().complete();
    assert!(world.published().contains(&format!("{issue} Use `div_ceil`.")));

    let report = world.cli(&["local", "--format", "markdown"]).within(&world.clone_branch().path).run().exits(0).stdout;
    assert!(report.contains("**Fix:** Use `div_ceil`.") && !report.contains("**Why:**"), "{report}");
}

#[test]
fn a_confirmed_low_is_folded_into_the_body_and_stays_there() {
    let world = World::new();
    let low = rounding().severity("low");
    world.model.finds(&[&low, &swappable()]);
    world.model.judges(&[(&low, "confirmed"), (&swappable(), "advice")]);
    assert_eq!(world.action().run().complete().outcome(&low), "listed");
    world.assert_posted(&[]);
    let places = ["Minor defects", &low.mark, "Advice"].map(|text| world.body().find(text).unwrap());
    assert!(places.is_sorted(), "{}", world.body());

    world.push(&[file("src/more.rs", "pub fn more() {}\n")]);
    world.review(&[]);
    assert!(world.body().contains("Minor defects") && !world.body().contains("Still open"), "{}", world.body());
}

#[test]
fn a_listed_low_that_turns_out_serious_is_posted() {
    let world = World::new();
    let low = rounding().severity("low");
    world.model.finds(&[&low]);
    world.model.judges(&[(&low, "confirmed")]);
    world.action().run().complete();

    world.push(&[file(STOCK, format!("{AFTER}pub fn more() {{}}\n"))]);
    world.review(&[&rounding()]);
    world.assert_posted(&[&rounding()]);
}

#[test]
fn a_raised_bar_keeps_lows_out_of_the_body() {
    let world = World::new();
    let low = rounding().severity("low");
    world.model.finds(&[&low]);
    world.model.judges(&[(&low, "confirmed")]);
    assert_eq!(world.action().input("min-severity", "high").run().complete().outcome(&low), "reported");
    assert!(!world.is_listed(&low));
}

#[test]
fn a_twin_with_a_verdict_of_its_own_keeps_it() {
    let world = World::new();
    world.model.finds(&[&bypass(), &blocking()]);
    let twin = json!({"finding": "F2", "same_as": "F1", "verdict": "confirmed", "severity": "critical"});
    verdicts(&world, json!([{"finding": "F1", "verdict": "advice", "correction": "Quokka."}, twin]));
    world.action().run().complete();
    assert!(world.threads().len() == 1 && !world.published().contains("Quokka"));
}

#[test]
fn a_late_twin_on_a_changed_line_is_posted_in_place_of_an_early_one_beside_it() {
    let world = World::new();
    let (early, late) = (bypass().by("errors", "RUST-ERR-001"), bypass().saying("Really."));
    let beside = early.on(AFTER, "shelf.level == 0");
    world.model.finds(&[&beside, &late]);
    verdicts(&world, json!([{"finding": "F1", "verdict": "confirmed", "severity": "high"}]));
    world.model.on("merge.", [Reply::json(json!({"duplicates": [{"finding": "F2", "same_as": "F1"}]}))]);
    world.action().run().complete();
    world.assert_posted(&[&late]);
}

#[test]
fn a_finding_about_no_file_is_not_listed_as_found() {
    let world = World::new();
    world.model.finds(&[&rounding().unquoted().in_file("nowhere.py")]);
    world.action().run().complete();
    assert!(world.model.readers_of(&rounding().issue).is_empty());
}
