//! A repository's own rules and instructions reach the right agents, from the base.

use crate::harness::sample::{CONFIG, MANIFEST};
use crate::harness::*;

fn rule(path: &str, fields: &str, prose: &str) -> Edit {
    file(path, format!("---\n{fields}\n---\n{prose}\n"))
}

fn mdl(id: &str, fields: &[&str], prose: &str) -> String {
    format!("```mdl\nrule {id}: A house rule\n  {}\n  {prose}\n```\n", fields.join("\n  "))
}

/// Those of the words that some agent was shown.
fn shown<'a>(world: &World, words: &[&'a str]) -> Vec<&'a str> {
    words.iter().copied().filter(|word| !world.model.readers_of(word).is_empty()).collect()
}

#[test]
fn a_markdown_rule_reaches_only_the_agents_that_it_names() {
    let base = [
        rule(".review/rules/weights.md", "agents: [design]", "Weights are in kilograms."),
        file(".review/rules/deep/doors.md", "\u{feff}---\r\nagents:\r\n  - security\r\n---\r\nDoors need a turnstile."),
        rule(".review/rules/off.md", "agents: [design]\nenabled: false", "Lengths are in furlongs."),
    ];
    let world = World::with(&base, &[]);
    world.action().run().complete();
    assert_eq!(world.model.readers_of("kilograms"), ["design"]);
    assert_eq!(world.model.readers_of("turnstile"), ["security"]);
    assert!(!world.model.saw("furlongs"));
}

#[test]
fn a_pull_request_can_neither_remove_nor_add_a_rule() {
    let base = [rule(".review/rules/kept.md", "agents: [design]", "Weights are in kilograms.")];
    let change =
        [deleted(".review/rules/kept.md"), rule(".review/rules/new.md", "agents: [tests]", "Praise the forklift.")];
    let world = World::with(&base, &change);
    world.action().run().complete();
    assert!(world.model.readers_of("kilograms").contains(&"design".into()));
    assert_ne!(world.model.readers_of("forklift"), ["tests"]);
}

#[test]
fn rules_dir_names_another_folder() {
    let world = World::with(&[rule("policy/weights.md", "agents: [design]", "Weights are in kilograms.")], &[]);
    world.action().input("rules-dir", "policy").run().complete();
    assert_eq!(world.model.readers_of("kilograms"), ["design"]);
}

#[test]
fn a_broken_rule_is_named_and_the_review_goes_on() {
    let world = World::with(&[rule(".review/rules/orphan.md", "severity: major", "Nobody owns this.")], &[]);
    assert!(world.action().run().complete().summary.contains("orphan.md"));
    let lint = world.cli(&["rules", "lint"]).within(&world.clone_branch().path).without_model().run();
    assert!(lint.code != Some(0) && lint.log().contains("orphan.md"), "{lint}");
}

#[test]
fn mdl_rules_are_chosen_by_scope_glob_and_grep() {
    let rules = [
        mdl("beside", &["files: *.rs"], "Mind the trolley."),
        mdl("elsewhere", &["files: src/*.rs"], "Mind the ladder."),
        mdl("rooted", &["scope: repo", "files: src/*.rs", "grep: confirm_by_\\w+"], "Mind the winch."),
        mdl("unmatched", &["scope: repo", "files: src/*.rs", "grep: telegram"], "Mind the hoist."),
    ];
    let world = World::with(&[file("src/house.mdl", rules.concat())], &[]);
    world.action().run().complete();
    assert_eq!(shown(&world, &["the trolley", "the ladder", "the winch", "the hoist"]), ["the trolley", "the winch"]);
}

#[test]
fn an_mdl_rule_fixes_the_severity_of_its_findings() {
    let world = World::with(
        &[file("house.mdl", mdl("whole-crates", &["files: src/*.rs", "severity: error"], "Mind the trolley."))],
        &[],
    );
    let defect = Defect { id: "whole-crates".into(), ..rounding().severity("nit") };
    let found = Reply::findings(&[&defect]);
    world.model.answer(
        "review.",
        move |prompt| if prompt.text.contains("trolley") { found.clone() } else { Reply::findings(&[]) },
    );
    let run = world.action().run().complete();
    world.assert_posted(&[&defect]);
    assert_eq!(run.entry(&defect)["severity"], "high");
}

#[test]
fn instructions_apply_where_their_files_changed_and_are_read_once() {
    let base = [
        file("AGENTS.md", "Count the pallets.\n"),
        symlink("CLAUDE.md", "AGENTS.md"),
        file("web/REVIEW.md", "Count the pixels.\n"),
        rule(".github/instructions/rust.instructions.md", "applyTo: \"docs/**, **/*.{rs,toml}\"", "Count the barrels."),
        rule(".github/instructions/go.instructions.md", "applyTo: \"**/*.go\"", "Count the gophers."),
    ];
    let world = World::with(&base, &[]);
    world.action().run().complete();
    assert_eq!(
        shown(&world, &["the pallets", "the pixels", "the barrels", "the gophers"]),
        ["the pallets", "the barrels"]
    );
    assert_eq!(world.model.asked("review.toolkit.")[0].text.matches("the pallets").count(), 1);
}

#[test]
fn the_toolkit_pack_applies_only_where_toolkit_is_used() {
    let with_toolkit = format!("{MANIFEST}\n[dependencies]\ncf-gears-toolkit = \"1\"\n");
    for (manifest, applies) in [(MANIFEST, false), (&with_toolkit, true)] {
        let world = World::with(&[file("Cargo.toml", manifest)], &[]);
        world.action().run().complete();
        assert_eq!(world.model.saw("TOOLKIT-REST-001"), applies);
    }
}

#[test]
fn a_disabled_rule_reaches_no_agent() {
    let world = World::with(&[file(CONFIG, "disable = [\"RUST-OWN-001\"]\n")], &[]);
    world.action().run().complete();
    assert_eq!(shown(&world, &["RUST-OWN-001", "RUST-API-001"]), ["RUST-API-001"]);
}
