//! Nothing that is excluded or secret reaches a model, by any way.

use crate::harness::github::NUMBER;
use crate::harness::github::SLUG;
use crate::harness::*;

const PRIVATE: &str = "fn pangolin() -> u32 {\n    7\n}\n\nfn second() {}\n\nfn third() {}\n\nfn fourth() {}\n";

fn looks_everywhere(world: &World, path: &str) {
    let tools =
        ["read_file", "git_blame", "git_log", "pr_files", "pr_comments"].map(|tool| (tool, json!({"path": path})));
    let searching = Reply::tools(&[("search", json!({"pattern": "."})), ("pr_comments", json!({}))]);
    world.model.on("review.security.", [Reply::tools(&tools), searching, Reply::findings(&[])]);
}

#[test]
fn passwords_that_look_like_words_are_masked_in_prompts_and_tools() {
    let files = [
        file(".env.production", "DB_PASSWORD=Winter2026!\n"),
        file("app.yml", "user: quokka\npassword: purple-teapot\n"),
    ];
    for world in [World::with(&files, &[]), World::with(&[], &files)] {
        for path in [".env.production", "app.yml"] {
            looks_everywhere(&world, path);
            world.action().input("full", "true").run().complete();
        }
        assert!(world.model.saw("user: quokka") && !world.model.saw("Winter2026") && !world.model.saw("purple-teapot"));
    }
}

#[test]
fn of_a_file_renamed_out_of_an_excluded_folder_only_the_new_lines_are_shown() {
    let renamed = [deleted("private/rates.rs"), file("src/rates.rs", PRIVATE.replace("    7", "    quokka()"))];
    let world = World::with(&[file("private/rates.rs", PRIVATE)], &renamed);
    looks_everywhere(&world, "src/rates.rs");
    world.action().input("exclude", "private/").run().complete();
    assert!(world.model.saw("quokka()") && !world.model.saw("pangolin"));
}

#[test]
fn a_thread_on_an_excluded_file_is_shown_to_no_model() {
    let world = World::with(&[], &[file("private/rates.rs", PRIVATE)]);
    world.github.comment(
        MAINTAINER,
        &rounding().in_file("private/rates.rs").on(PRIVATE, "pangolin"),
        "Why is `pangolin` seven?",
    );
    world.model.finds(&[&rounding()]);
    looks_everywhere(&world, "private/rates.rs");
    world.action().input("exclude", "private/").run().complete();
    world.cli(&["check", &NUMBER.to_string(), "--repo", SLUG, "--exclude", "private/"]).token(PERSONAL).run().exits(0);
    assert!(!world.model.asked("check.").is_empty() && !world.model.saw("pangolin"));
}

#[test]
fn a_token_in_an_instruction_file_is_masked() {
    let token = format!("ghp_{}", "aB3dE6gH9jK2".repeat(3));
    let world = World::with(&[file("AGENTS.md", format!("Flag every quokka. Use GH_TOKEN={token} in tests.\n"))], &[]);
    world.action().run().complete();
    assert!(world.model.saw("every quokka") && !world.model.saw(&token));
}

#[test]
fn prompts_that_are_written_cannot_be_sent_under_a_wider_exclude() {
    let world = World::new();
    let clone = world.clone_branch();
    let work = world.cli(&["prepare", "--local"]).within(&clone.path).run().exits(0).work_dir();
    world.cli(&["work", work.to_str().unwrap(), "--exclude", "src/"]).within(&clone.path).run().exits(64);
    assert!(world.model.asked("").is_empty());
}

#[test]
fn a_hunk_that_begins_inside_a_block_of_secrets_is_masked() {
    let entries: String = (0..12).map(|number| format!("  entry{number}: teapot{number}\n")).collect();
    let secret = format!("kind: Secret\nstringData:\n{entries}type: quokka\n");
    let world = World::with(
        &[file("deploy/a.yml", secret.as_str())],
        &[file("deploy/a.yml", secret.replace("teapot10", "teapot-b"))],
    );
    world.action().run().complete();
    assert!(world.model.saw("entry10") && world.model.saw("type: quokka") && !world.model.saw("teapot"));
}

#[test]
fn a_credential_file_stays_masked_under_a_new_name() {
    let values = "DB_PASSWORD=teapot\nA=1\nB=2\nC=3\nD=4\nE=5\nF=6\n";
    let renamed = [deleted(".env.prod"), file("settings.txt", format!("{values}QUOKKA=7\n"))];
    let world = World::with(&[file(".env.prod", values)], &renamed);
    looks_everywhere(&world, "settings.txt");
    world.action().run().complete();
    assert!(world.model.saw("QUOKKA") && !world.model.saw("teapot"));
}
