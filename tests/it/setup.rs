//! `init`, `doctor` and `completions`, as a newcomer runs them.

use std::fs;
use std::os::unix::fs::symlink as link;

use crate::harness::git::{WorkTree, files_below};
use crate::harness::github::SLUG;
use crate::harness::sample::CONFIG;
use crate::harness::*;

const WORKFLOW: &str = ".github/workflows/reviewer.yml";

fn init(world: &World, clone: &WorkTree, flags: &[&str]) -> Run {
    world.cli(&[&["init"], flags].concat()).without_model().within(&clone.path).run()
}

fn doctor(world: &World, clone: &WorkTree) -> Run {
    world.cli(&["doctor", "--format", "json", "--repo", SLUG]).token(PERSONAL).within(&clone.path).run()
}

/// The details of the checks that failed, each after its name.
fn failures(run: &Run) -> Vec<String> {
    let checks = run.report().as_array().unwrap().clone();
    let failed = checks.into_iter().filter(|check| check["state"] == "failed");
    failed.map(|check| format!("{}: {}", check["name"].as_str().unwrap(), check["detail"].as_str().unwrap())).collect()
}

#[test]
fn what_init_writes_passes_doctor_with_one_small_request_and_no_write() {
    let world = World::new();
    let clone = world.clone_branch();
    let run = world.cli(&["init"]).within(&clone.path.join("src")).run().exits(0);
    assert!(run.stdout.contains("gh secret set ANTHROPIC_API_KEY"), "{run}");
    let run = doctor(&world, &clone).exits(0);
    let checks = run.report().as_array().unwrap().clone();
    let passed: Vec<_> = checks.iter().filter(|check| check["state"] == "ok").map(|check| &check["name"]).collect();
    assert_eq!(passed, ["configuration", "rules", "workflow", "token", "permissions", "model"], "{run}");
    let asked = world.model.asked("");
    assert!(asked.len() == 1 && asked[0].tokens() < 300 && !world.wrote_to_github());
}

#[test]
fn every_commented_setting_that_init_offers_is_valid() {
    let world = World::new();
    let clone = world.clone_branch();
    init(&world, &clone, &[]).exits(0);
    let offered = regex::Regex::new(r"(?m)^# ([a-z-]+ = )").unwrap();
    let settings = clone.read(CONFIG);
    assert!(offered.is_match(&settings));
    clone.write(CONFIG, &*offered.replace_all(&settings, "$1"));
    doctor(&world, &clone).exits(0);
}

#[test]
fn init_fits_the_provider_and_the_exclusions_to_the_repository() {
    let other = "jobs: {a: {env: {KEY: '${{ secrets.OPENAI_API_KEY }}'}}}\n";
    let world = World::with(&[file(".github/workflows/ci.yml", other), file("vendor/zlib/inflate.c", "int a;\n")], &[]);
    let clone = world.clone_branch();
    init(&world, &clone, &[]).exits(0);
    assert!(clone.read(WORKFLOW).contains("provider: openai\n          api-key: ${{ secrets.OPENAI_API_KEY }}\n"));
    assert!(clone.read(CONFIG).contains("exclude = [\"/vendor/\"]"));
    let run = init(&world, &clone, &["--provider", "none", "--force"]).exits(0);
    assert!(run.stdout.contains("No secret") && !clone.read(WORKFLOW).contains("secrets."), "{run}");
}

#[test]
fn init_overwrites_only_when_forced() {
    let world = World::with(&[file(CONFIG, "drafts = true\n"), file(WORKFLOW, "# mine\n")], &[]);
    let clone = world.clone_branch();
    assert!(init(&world, &clone, &[]).exits(0).stdout.contains("--force"));
    assert_eq!([clone.read(CONFIG), clone.read(WORKFLOW)], ["drafts = true\n", "# mine\n"]);
    clone.write(CONFIG, "not toml");
    init(&world, &clone, &["--force"]).exits(0);
    assert!(clone.read(CONFIG).contains("exclude") && clone.read(WORKFLOW).contains("ready_for_review"));
}

#[test]
fn init_says_when_the_workflow_that_it_keeps_hears_no_commands() {
    let world = World::with(&[file(WORKFLOW, include_str!("../../examples/workflows/basic.yml"))], &[]);
    let clone = world.clone_branch();
    let warns = |flags| init(&world, &clone, flags).exits(0).stdout.contains("`/review` does nothing");
    assert!(warns(&[]));
    assert!(!warns(&["--force"]) && !warns(&[]));
}

#[test]
fn init_adds_no_second_workflow() {
    let world = World::new();
    let clone = world.clone_branch();
    init(&world, &clone, &[]).exits(0);
    fs::rename(clone.path.join(WORKFLOW), clone.path.join(".github/workflows/mine.yaml")).unwrap();
    assert!(init(&world, &clone, &["--force"]).exits(0).stdout.contains("mine.yaml"));
    assert!(!clone.path.join(WORKFLOW).exists());
}

#[test]
fn init_never_writes_through_a_link() {
    let world = World::new();
    for linked in [".github", ".github/workflows", CONFIG] {
        let (clone, outside) = (world.clone_branch(), world.folder("outside"));
        fs::create_dir_all(clone.path.join(linked).parent().unwrap()).unwrap();
        link(if linked == CONFIG { outside.join("new") } else { outside.clone() }, clone.path.join(linked)).unwrap();
        let run = init(&world, &clone, &["--force"]).exits(64);
        assert!(run.stderr.contains(&format!("{linked} is a symbolic link")), "{run}");
        assert!(files_below(&outside).is_empty() && !clone.path.join(WORKFLOW).exists());
    }
}

#[test]
fn init_needs_a_repository() {
    let run = World::new().cli(&["init"]).run().exits(64);
    assert!(run.stderr.contains("repository"), "{run}");
}

#[test]
fn the_skill_goes_where_the_agent_looks_and_comes_alone() {
    let world = World::new();
    let clone = world.clone_branch();
    init(&world, &clone, &["--skill"]).exits(0);
    assert!(clone.read(".agents/skills/reviewer/SKILL.md").starts_with("---\nname: reviewer\n"));
    clone.write("CLAUDE.md", "Be brief.\n");
    init(&world, &clone, &["--skill"]).exits(0);
    assert!(clone.path.join(".claude/skills/reviewer/SKILL.md").exists() && !clone.path.join(WORKFLOW).exists());
}

#[test]
fn doctor_names_every_failure_with_its_remedy() {
    let world = World::new();
    let clone = world.clone_branch();
    init(&world, &clone, &[]).exits(0);
    clone.write(WORKFLOW, clone.read(WORKFLOW).replace("pull-requests: write", "pull-requests: read"));
    clone.write(CONFIG, "min-severty = 'high'\n");
    clone.write(".review/rules/broken.md", "---\nseverity: dire\n---\nNo.\n");
    world.model.on("", [Reply::failure(Failure::BadKey)]);
    let job = world.cli(&["doctor", "--format", "json", "--repo", SLUG]).env("GITHUB_TOKEN", "ghp_revoked_0123456789");
    let run = job.within(&clone.path).run().exits(1);
    let failures = failures(&run);
    for (name, remedy) in [
        ("configuration", "did you mean `min-severity`"),
        ("rules", "broken.md"),
        ("workflow", "give it `pull-requests: write`"),
        ("token", "give a valid one"),
        ("model", "check api-key"),
    ] {
        assert!(failures.iter().any(|failure| failure.starts_with(name) && failure.contains(remedy)), "{name}\n{run}");
    }
    assert!(!run.log().contains("ghp_revoked"));
}

#[test]
fn doctor_reads_any_workflow_without_a_panic() {
    let world = World::new();
    let clone = world.clone_branch();
    init(&world, &clone, &[]).exits(0);
    let written = clone.read(WORKFLOW);
    clone.write(WORKFLOW, format!("\u{feff}{}", written.replace('\n', "\r\n")));
    assert!(doctor(&world, &clone).exits(0).stdout.contains("may post"));
    clone.write(WORKFLOW, format!("{written}  : [\n"));
    assert!(failures(&doctor(&world, &clone).exits(1))[0].contains("correct its YAML"));
}

#[test]
fn doctor_finds_the_slips_with_which_a_workflow_would_not_review() {
    let world = World::new();
    let clone = world.clone_branch();
    init(&world, &clone, &[]).exits(0);
    let written = clone.read(WORKFLOW);
    for (right, wrong, remedy) in [
        ("provider: anthropic", "provider: antropic", "`provider`"),
        ("provider: anthropic", "provider: anthropic\n          max-costs: 2", "did you mean `max-cost`"),
        ("api-key: ", "# api-key: ", "give it the input `api-key`"),
        ("  pull_request:", "  pull-request:", "write `pull_request`"),
        ("runs-on: ubuntu", "runs-on: macos", "no Linux containers"),
    ] {
        clone.write(WORKFLOW, written.replace(right, wrong));
        let failures = failures(&doctor(&world, &clone).exits(1));
        assert!(failures.len() == 1 && failures[0].contains(remedy), "{failures:?}");
    }
    let exported = written.replace("api-key: ", "# api-key: ").replace("steps:\n", "steps:\n      - run: ./sign-in\n");
    clone.write(WORKFLOW, exported);
    doctor(&world, &clone).exits(0);
}

#[test]
fn an_estimate_refuses_a_cap_that_the_run_could_not_keep() {
    let world = World::new();
    let args = ["local", "--estimate", "--model", "claude-sonet-5-6", "--max-cost", "1"];
    let run = world.cli(&args).within(&world.clone_branch().path).run().exits(64);
    assert!(run.stderr.contains("did you mean `claude-sonnet-5-6`"), "{run}");
}

#[test]
fn an_estimate_and_a_hand_off_name_the_work_that_they_leave_out() {
    let world = World::new();
    let clone = world.clone_branch();
    clone.write("unstaged.rs", "fn new() {}\n");
    for command in [["local", "--estimate"], ["prepare", "--local"]] {
        assert!(world.cli(&command).within(&clone.path).run().exits(0).stderr.contains("--worktree"));
    }
}

#[test]
fn doctor_only_warns_of_what_a_review_can_do_without() {
    let world = World::new();
    let run = world.cli(&["doctor"]).without_model().run().exits(0);
    assert!(run.stdout.contains("only built-in checks") && run.stdout.contains("0 failures"), "{run}");
    assert!(run.stdout.contains("no git repository"), "{run}");
    world.cli(&["doctor", "--provider", "openai"]).without_model().run().exits(1);
}

#[test]
fn doctor_estimates_each_agent_and_spends_nothing() {
    let world = World::new();
    let run = world.cli(&["doctor", "--estimate"]).within(&world.clone_branch().path).run().exits(0);
    assert!(sample::AGENTS.iter().all(|agent| run.stdout.contains(agent)) && run.stdout.contains('$'), "{run}");
    let quick = world.cli(&["doctor", "--estimate", "--depth", "quick"]).within(&world.clone_branch().path).run();
    assert!(quick.stdout.contains("errors") && !quick.stdout.contains("security"), "{quick}");
    assert!(world.model.asked("").is_empty() && world.github.state().calls.is_empty());
}

#[test]
fn completions_know_the_commands_and_the_settings() {
    let world = World::new();
    for shell in ["bash", "zsh", "fish"] {
        let script = world.cli(&["completions", shell]).run().exits(0).stdout;
        assert!(script.contains("finalize") && script.contains("max-cost-per-pr"), "{shell}");
    }
}
