//! What earlier releases stored must open whole. Add a fixture for each new format version, and never edit one.

use std::fs;
use std::path::{Path, PathBuf};

use crate::harness::git::files_below;
use crate::harness::github::people::ACTIONS;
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
    assert!(run.summary.contains("leaves $0.00"), "{}", run.summary);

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
    assert_eq!(
        (run.outcome(&rounding()), &run.entry(&rounding())["verdict"]),
        ("reported".into(), &json!("confirmed"))
    );
}

#[test]
fn a_ledger_of_version_1_lists_what_is_unresolved() {
    let world = World::new();
    let clone = world.clone_branch();
    copy("ledger-v1", &clone.path.join(".agents/reviews/sample"));
    let listed = world.cli(&["unresolved"]).within(&clone.path).without_model().run().exits(0).stdout;
    assert!(listed.contains(&rounding().mark) && !listed.contains(&bypass().mark), "{listed}");
}
