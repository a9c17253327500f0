//! `reviewer eval`, with a scripted model. This tests the counting, and says nothing about quality.

use std::path::PathBuf;

use crate::harness::job::Job;
use crate::harness::*;

struct Cases {
    world: World,
    folder: PathBuf,
}

impl Cases {
    /// The sample change, with one known defect, which a later commit fixes.
    fn new() -> Self {
        let world = World::new();
        let (folder, known) = (world.folder("eval"), rounding());
        let base = world.github.state().pull.base.clone();
        let head = world.head();
        world.push(&[file(sample::STOCK, sample::AFTER.replace(&known.quote, "mended_by_the_fix()"))]);
        git::git(&folder, &["clone", "-q", "--bare", &world.github.state().pull.origin.url(), "clones/harbour/depot"]);
        let defect = json!({ "file": known.file, "line_start": known.line, "line_end": known.line, "issue": "Labelled.", "severity": "High", "fixed_by": world.head() });
        let case =
            json!({ "id": "one", "repo": "harbour/depot", "base_sha": base, "head_sha": head, "defects": [defect] });
        git::write(&folder.join("cases.jsonl"), format!("\u{feff}{case}\r\n\r\n"));
        Self { world, folder }
    }

    fn eval(&self, command: &str, more: &[&str]) -> Job<'_> {
        let args = [&["eval", command, "cases.jsonl", "runs", "--clones", "clones", "--format", "json"], more].concat();
        self.world.cli(&args).within(&self.folder)
    }
}

#[test]
fn a_review_is_judged_against_labels_that_its_agents_never_saw() {
    let cases = Cases::new();
    let model = &cases.world.model;
    model.finds(&[&rounding(), &bypass()]);
    cases.eval("review", &[]).run().exits(0);
    assert!(!model.saw("Labelled.") && !model.saw("mended_by_the_fix"));

    model.answer("judge.", |prompt| {
        let id = |defect: Defect| prompt.block("finding", &defect.mark);
        Reply::json(json!({ "judgements": [
            { "finding": id(rounding()), "true": true, "worth": true, "defects": ["D1"] },
            { "finding": id(bypass()), "true": true, "worth": false, "defects": [] },
        ] }))
    });
    let total = &cases.eval("score", &[]).run().exits(0).report()["total"];
    let figures = ["defects", "found", "said_twice", "posted", "posted_true", "posted_worth_a_comment"];
    assert_eq!(figures.map(|name| total[name].as_u64().unwrap()), [1, 1, 0, 2, 2, 1]);
}

#[test]
fn outside_agents_get_the_code_without_its_later_history() {
    let cases = Cases::new();
    let run = cases.eval("review", &[]).without_model().run().exits(4);
    assert!(run.stdout.trim().ends_with("review.errors.1.md") && run.stdout.lines().count() == 1, "{}", run.stdout);
    git::write(&cases.folder.join("runs/one/out/review.errors.1.json"), "[]");
    assert_eq!(cases.eval("review", &[]).without_model().run().exits(4).stdout.lines().count(), 6);
    let repo = cases.folder.join("runs/one/repo");
    assert_eq!(std::fs::read_to_string(repo.join(sample::STOCK)).unwrap(), sample::AFTER);
    assert!(!repo.join(".git").exists());
}

#[test]
fn a_check_that_calls_everything_fixed_is_caught() {
    let cases = Cases::new();
    cases.world.model.on("check.", [Reply::json(json!({ "checks": [{ "item": "C1", "state": "fixed" }] }))]);
    let score = cases.eval("check", &[]).run().exits(0).report();
    assert_eq!(["verdicts", "right", "open_called_fixed"].map(|name| score[name].as_u64().unwrap()), [2, 1, 1]);
    let shows_the_fix = cases.world.model.asked("check.").into_iter().map(|prompt| prompt.text.contains("mended_by"));
    assert_eq!(shows_the_fix.collect::<Vec<_>>(), [true, false]);
}

#[test]
fn the_verifier_is_scored_on_labelled_findings() {
    let cases = Cases::new();
    let label = |defect: Defect, sound: bool| json!({ "case": "one", "file": defect.file, "line": defect.line, "severity": "High", "issue": defect.issue, "true": sound, "worth": sound });
    git::write(&cases.folder.join("found.jsonl"), format!("{}\n{}", label(rounding(), true), label(bypass(), false)));
    cases.world.model.judges(&[(&rounding(), "advice"), (&bypass(), "rejected")]);
    let score = cases.eval("verify", &["--findings", "found.jsonl"]).run().exits(0).report();
    assert_eq!(
        ["worth_a_comment", "worth_kept", "false", "false_rejected"].map(|name| score[name].as_u64().unwrap()),
        [1, 0, 1, 1]
    );
}

#[test]
fn the_matcher_is_scored_by_tier_and_a_bad_line_is_named() {
    let world = World::new();
    let folder = world.folder("pairs");
    let pair = |other: Defect| json!({ "tier": "t", "a": { "text": rounding().comment }, "b": { "text": other.comment }, "same": true });
    git::write(&folder.join("good"), format!("{}\n{}\n", pair(rounding()), pair(bypass())));
    git::write(&folder.join("bad"), format!("{}\n[]\n", pair(rounding())));
    let run = |name| world.cli(&["eval", "dedup", name, "--format", "json"]).within(&folder).run();
    let tier = &run("good").exits(0).report()["t"];
    assert_eq!((&tier["precision"], &tier["recall"], &tier["pairs"]), (&json!(1.0), &json!(0.5), &json!(2)));
    assert!(run("bad").exits(64).stderr.contains("line 2"));
}

#[test]
fn a_plain_pass_is_scored_like_a_review_and_by_severity() {
    let cases = Cases::new();
    let model = &cases.world.model;
    model.on("plain.", [Reply::findings(&[&rounding().severity("low")])]);
    cases.eval("plain", &[]).run().exits(0);
    assert!(model.asked("").len() == 1 && model.saw(&rounding().quote) && !model.saw("RUST-ERR-001"));

    let judgement = json!({ "finding": "F1", "true": true, "worth": false, "defects": ["D1"] });
    model.on("judge.", [Reply::json(json!({ "judgements": [judgement] }))]);
    let total = &cases.eval("score", &[]).run().exits(0).report()["total"];
    assert_eq!(total["by_severity"], json!({ "high": { "defects": 1, "found": 1, "found_and_posted": 0 } }));
}
