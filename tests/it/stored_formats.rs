//! What earlier releases stored must open whole. Add a fixture for each new format version, and never edit one.

use std::fs;
use std::path::{Path, PathBuf};

use crate::harness::git::files_below;
use crate::harness::github::people::ACTIONS;
use crate::harness::github::{NUMBER, SLUG};
use crate::harness::sample::faulty_file;
use crate::harness::*;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

fn copy(name: &str, to: &Path) {
    for path in files_below(&fixture(name)) {
        git::write(&to.join(path.strip_prefix(fixture(name)).unwrap()), fs::read(&path).unwrap());
    }
}

/// The review holds one open and one dismissed finding, and has spent some money.
#[test]
fn markers_of_version_1_open() {
    let world = World::new();
    let text = |name| fs::read_to_string(fixture("marker-v1").join(name)).unwrap();
    world.github.comment(ACTIONS, &rounding(), &text("comment.md"));
    world.github.state().post_review(ACTIONS, &text("review.md"), Vec::new()).unwrap();

    let run = world.action().input("full", "true").input("max-cost-per-pr", "0.01").run().expect(2, "over-budget");
    assert!(run.log().contains("leaves $0.00"), "{}", run.summary);

    world.model.finds(&[&bypass()]);
    let run = world.action().input("full", "true").run().complete();
    assert_eq!(run.outcome(&rounding()), "carried");
    assert!(run.entry(&rounding())["url"].is_string(), "the thread is not known as the finding's");
    assert!(!run.is_open(&bypass()) && world.threads_on(&bypass()).is_empty());
}

#[test]
fn a_work_directory_of_version_1_finalizes_with_its_answers() {
    let world = World::new();
    let work = world.folder("work");
    copy("work-v1", &work);
    let run = world.cli(&["finalize", work.to_str().unwrap(), "--format", "json"]).without_model().run().exits(0);
    assert_eq!(run.report()["status"], "complete");
    assert!(!run.stderr.contains("Wrote"), "the work directory chose where a report goes: {}", run.stderr);
    assert_eq!(
        (run.outcome(&rounding()), &run.entry(&rounding())["verdict"]),
        ("reported".into(), &json!("confirmed"))
    );
}

#[test]
fn a_work_directory_of_version_1_that_shows_related_code_keeps_its_answers() {
    let world = World::new();
    let work = world.folder("work");
    copy("work-v1-related", &work);
    assert!(fs::read_to_string(work.join("tasks/review.errors.1.md")).unwrap().contains("# Related code"));
    let run = world.cli(&["finalize", work.to_str().unwrap(), "--format", "json"]).without_model().run().exits(0);
    assert_eq!(run.report()["status"], "complete");
}

/// The pull request of `work-v1-pull`: one finding is open, one dismissed and one raised by a reader. Gives the defect
/// of its latest push, which is not reviewed yet.
fn discuss(world: &World) -> Defect {
    world.review(&[&rounding(), &bypass()]);
    let dismissal = world.github.reply(MAINTAINER, world.thread_on(&bypass()).id(), "/review dismiss it is a kiosk");
    world.action().event(Event::ReviewComment(dismissal)).run().exits(0);
    world.github.comment(READER, &swappable(), &swappable().comment);
    world.github.say(AUTHOR, "Thanks, I will look.");
    let (edit, defect) = faulty_file("src/mix.rs");
    world.push(&[edit]);
    defect
}

#[test]
fn a_pull_requests_work_directory_of_version_1_is_posted_with_its_conversation() {
    let world = World::new();
    let (latest, work) = (discuss(&world), world.folder("work"));
    copy("work-v1-pull", &work);
    let (work, number) = (work.to_str().unwrap(), NUMBER.to_string());
    let posting = ["finalize", work, "--pr", &number, "--repo", SLUG, "--post-comments", "-y", "--format", "json"];
    // 1.0.0 checked a finding only when its own file changed, so this task is new.
    world.cli(&posting).token(WRITE).without_model().run().exits(4);
    fs::write(Path::new(work).join("out/check.1.json"), "{}").unwrap();
    let run = world.cli(&posting).token(WRITE).without_model().run().exits(0);

    let outcomes = [&rounding(), &swappable(), &latest].map(|defect| run.outcome(defect));
    assert_eq!(outcomes, ["carried", "duplicate", "posted"]);
    assert!(!run.is_open(&bypass()));
    world.assert_posted(&[&rounding(), &bypass(), &latest]);
}

/// Markers, ledgers and code scanning all know a finding by its fingerprint.
#[test]
fn fingerprints_stay_as_they_were_released() {
    let world = World::with(&[], &[file("src/twice.rs", "fn one() {\n    pay();\n}\nfn two() {\n    pay();\n}\n")]);
    let on_a_twin_line = Defect { line: Some(5), quote: "pay();".into(), ..untested().in_file("src/twice.rs") };
    let defects = [&rounding(), &underflow(), &layering(), &on_a_twin_line];
    world.model.finds(&defects);
    let run = world.action().run().complete();
    let fingerprints = defects.map(|defect| run.entry(defect)["fingerprint"].clone());
    assert_eq!(fingerprints, ["eeb059a818afb906", "f97d47be2eb49d8b", "2209aaa548a7e68b", "28c086dc06a52fdb"]);
}

#[test]
fn a_ledger_of_version_1_lists_what_is_unresolved() {
    let world = World::new();
    let clone = world.clone_branch();
    copy("ledger-v1", &clone.path.join(".agents/reviews/sample"));
    let listed = world.cli(&["unresolved"]).within(&clone.path).without_model().run().exits(0).stdout;
    assert!(listed.contains(&rounding().mark) && !listed.contains(&bypass().mark), "{listed}");
}
