//! Bad input gets one message with its cause and a remedy, the right exit code, and nothing posted.

use crate::harness::sample::CONFIG;
use crate::harness::*;

/// `cause` and `remedy` are words that the message must hold, in any case.
#[track_caller]
fn assert_refused(world: &World, run: Run, cause: &str, remedy: &str) {
    let run = run.exits(64);
    let log = run.log().to_lowercase();
    assert!(log.contains(&cause.to_lowercase()) && log.contains(&remedy.to_lowercase()), "{run}");
    let errors = log.lines().filter(|line| line.trim_start_matches(':').starts_with("error"));
    assert_eq!(errors.count(), 1, "{run}");
    assert!(!world.wrote_to_github() && !run.claims_clean(), "{run}");
}

#[test]
fn an_unknown_key_is_named_with_the_one_that_was_meant() {
    let world = World::with(&[file(CONFIG, "min-severty = \"high\"\n")], &[]);
    assert_refused(&world, world.action().run(), "min-severty", "min-severity");
}

#[test]
fn a_configuration_file_that_is_not_toml_is_named() {
    let world = World::with(&[file(CONFIG, "fail-on: high\n")], &[]);
    assert_refused(&world, world.action().run(), &format!("{CONFIG}:1:"), "TOML");
}

#[test]
fn a_bad_value_is_named_with_what_is_expected() {
    let world = World::new();
    let cases = [
        ("max-inline", "plenty", "number"),
        ("max-total-tokens", "-5", "number"),
        ("max-cost", "NaN", "dollars"),
        ("deadline", "soon", "10m"),
        ("min-severity", "dire", "critical"),
        ("provider", "oracle", "anthropic"),
        ("full", "perhaps", "true"),
    ];
    for (name, value, remedy) in cases {
        assert_refused(&world, world.action().checkout(Checkout::Absent).input(name, value).run(), name, remedy);
    }
    assert!(world.model.asked("").is_empty());
}

#[test]
fn a_missing_event_file_is_named() {
    let world = World::new();
    let path = world.folder("events").join("gone.json");
    let run = world.action().env("GITHUB_EVENT_PATH", path.to_str().unwrap()).run();
    assert_refused(&world, run, "gone.json", "GITHUB_EVENT_PATH");
}

#[test]
fn an_unknown_pull_request_is_named() {
    let world = World::new();
    let run = world.action().event(Event::WorkflowDispatch).input("pr-number", "9041").run();
    assert_refused(&world, run, "9041", "check");
}

#[test]
fn a_dispatch_without_a_number_asks_for_one() {
    let world = World::new();
    assert_refused(&world, world.action().event(Event::WorkflowDispatch).run(), "workflow_dispatch", "pr-number");
}

#[test]
fn a_rejected_model_key_stops_the_run_at_once() {
    let world = World::new();
    assert_refused(&world, world.action().input("api-key", "sk-test-revoked").run(), "key", "api-key");
    assert!(world.model.asked("").len() <= sample::AGENTS.len(), "the key was tried again");
}

#[test]
fn a_rejected_github_token_is_named() {
    let world = World::new();
    assert_refused(&world, world.action().input("github-token", "ghs_test_expired").run(), "token", "github-token");
}

#[test]
fn a_named_provider_needs_its_key() {
    let world = World::new();
    assert_refused(&world, world.action().input("api-key", "").run(), "anthropic", "api-key");
}

#[test]
fn text_that_is_no_patch_is_refused() {
    let world = World::new();
    assert_refused(&world, world.cli(&["diff"]).stdin("Dear depot,\nplease send crates.\n").run(), "patch", "git diff");
}

#[test]
fn a_folder_that_is_no_repository_is_refused() {
    let world = World::new();
    assert_refused(&world, world.cli(&["local"]).run(), "repository", "-C");
}

#[test]
fn an_unknown_flag_is_bad_usage_and_help_is_not() {
    let world = World::new();
    assert_refused(&world, world.cli(&["local", "--gently"]).run(), "--gently", "--help");
    world.cli(&["--help"]).run().exits(0);
}
