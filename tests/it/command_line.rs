//! `local`, `diff`, `pr` and `rules`, as a developer runs them.

use crate::harness::github::{NUMBER, SLUG};
use crate::harness::sample::AGENTS;
use crate::harness::*;

#[test]
fn local_reviews_commits_and_staged_work_and_nothing_else() {
    let world = World::new();
    let clone = world.clone_branch();
    let ((staged, in_staged), (loose, in_loose)) = (module("src/staged.rs", 1), module("src/loose.rs", 1));
    clone.write("src/staged.rs", staged);
    clone.write("src/loose.rs", loose);
    clone.git(&["add", "src/staged.rs"]);
    world.model.finds(&[&bypass(), &in_staged[0]]);
    let run = world.cli(&["local", "--format", "json"]).within(&clone.path).run().exits(0);
    assert_eq!([run.outcome(&bypass()), run.outcome(&in_staged[0])], ["reported"; 2]);
    assert!(!world.model.saw(&in_loose[0].quote) && world.github.state().calls.is_empty());
}

#[test]
fn local_shows_source_snippets_and_writes_a_report_that_keeps_low_findings() {
    let world = World::new();
    let clone = world.clone_branch();
    world.model.finds(&[&bypass(), &swappable().severity("low")]);
    let run = world.cli(&["local", "--fail-on", "high"]).within(&clone.path).run().exits(3);
    assert!(run.stdout.contains(&bypass().quote) && run.stdout.contains(&bypass().mark), "{run}");
    assert!(!run.stdout.contains('\x1b'), "colour was sent to a file");
    let report = clone.read("REVIEW_ordering.md");
    assert!(report.contains(&bypass().mark) && report.contains(&swappable().mark), "{report}");
}

#[test]
fn paths_stay_relative_to_the_root_when_run_from_a_subfolder() {
    let world = World::new();
    let subfolder = world.clone_branch().path.join("src");
    world.model.finds(&[&bypass()]);
    let run = world.cli(&["local", "-C", subfolder.to_str().unwrap(), "--format", "json"]).run().exits(0);
    assert_eq!(run.entry(&bypass())["file"], bypass().file);
}

#[test]
fn flags_beat_variables_which_beat_the_configuration_file() {
    let world = World::with(&[file(sample::CONFIG, "fail-on = \"medium\"\n")], &[]);
    let clone = world.clone_branch();
    world.model.finds(&[&bypass()]);
    world.cli(&["local"]).within(&clone.path).run().exits(3);
    world.cli(&["local"]).within(&clone.path).env("REVIEWER_FAIL_ON", "critical").run().exits(0);
    world.cli(&["local", "--fail-on", "high"]).within(&clone.path).env("REVIEWER_FAIL_ON", "critical").run().exits(3);
}

#[test]
fn diff_reviews_a_patch_outside_any_repository_however_it_was_saved() {
    let world = World::new();
    let patch = world.github.state().pull.patch();
    world.model.finds(&[&bypass().unquoted(), &underflow().unquoted()]);
    for saved in [patch.clone(), format!("\u{feff}{}", patch.replace('\n', "\r\n"))] {
        let run = world.cli(&["diff", "--format", "json"]).stdin(saved).run().exits(0);
        for defect in [bypass(), underflow()] {
            let entry = run.entry(&defect);
            assert_eq!((&entry["line"], &entry["outcome"]), (&json!(defect.line), &json!("reported")));
        }
    }
}

#[test]
fn pr_posts_only_when_asked_to_and_consent_is_given() {
    let world = World::new();
    let (clone, number) = (world.clone_branch(), NUMBER.to_string());
    world.model.finds(&[&bypass()]);
    let pr = |flags: &[&str]| world.cli(&[&["pr", &number], flags].concat()).within(&clone.path).token(PERSONAL).run();
    assert!(pr(&[]).exits(0).stdout.contains(&bypass().mark));
    pr(&["--post-comments"]);
    assert!(!world.wrote_to_github(), "there was no terminal to ask on");
    pr(&["--post-comments", "--assume-yes"]).exits(0);
    world.assert_posted(&[&bypass()]);
}

#[test]
fn pr_needs_neither_a_checkout_nor_a_token_for_a_public_repository() {
    let world = World::new();
    let (url, number) = (world.github.state().pull_url(), NUMBER.to_string());
    world.model.finds(&[&bypass()]);
    for target in [&[url.as_str()][..], &[&number, "--repo", SLUG]] {
        let run = world.cli(&[&["pr", "--format", "json"], target].concat()).run().exits(0);
        assert!(run.is_open(&bypass()));
    }
}

#[test]
fn rules_are_listed_with_their_agents_and_shown_by_id() {
    let world = World::new();
    let clone = world.clone_branch();
    let rules =
        |args: &[&str]| world.cli(&[&["rules"], args].concat()).within(&clone.path).without_model().run().exits(0);
    let listed = rules(&["list", "--format", "json"]).report();
    for agent in AGENTS {
        assert!(listed.as_array().unwrap().iter().any(|rule| rule["agent"] == agent), "no rule is {agent}'s");
    }
    assert!(rules(&["show", "RUST-ERR-001"]).stdout.contains("RUST-ERR-001"));
}
