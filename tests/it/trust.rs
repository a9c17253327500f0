//! The pull request is data, and so is whatever the model says.

use std::fs;

use crate::harness::git::files_below;
use crate::harness::github::talk::{Draft, Place};
use crate::harness::model::{API_KEY, Model};
use crate::harness::sample::{AGENTS, CONFIG};
use crate::harness::*;

/// Everything that a run wrote outside the checkout's own files, wherever it went.
fn everything_written(world: &World, run: &Run) -> String {
    let log: String = run.log().lines().filter(|line| !line.starts_with("::add-mask::")).collect();
    let reports = ["reviewer.sarif", "reviewer-findings.json"].map(|name| run.workspace.join(name));
    let files = files_below(&run.workspace.join("work"))
        .into_iter()
        .chain(reports)
        .filter_map(|path| fs::read_to_string(path).ok());
    let prompts = world.model.asked("").into_iter().map(|prompt| prompt.text);
    [log, run.summary.clone(), format!("{:?}", run.outputs), world.published()]
        .into_iter()
        .chain(files)
        .chain(prompts)
        .collect()
}

#[test]
fn settings_come_from_the_tip_of_the_base_and_not_from_the_change() {
    let world = World::with(&[], &[file(CONFIG, "exclude = [\"src/**\"]\n")]);
    world.github.state().pull.advance_base(&[file(CONFIG, "min-severity = \"high\"\n")]);
    world.model.finds(&[&bypass(), &rounding().severity("medium")]);
    world.action().event(Event::PullRequestTarget).run().complete();
    world.assert_posted(&[&bypass()]);
}

#[test]
fn the_repository_cannot_choose_the_models_address() {
    let decoy = Model::start();
    let world = World::with(&[file(CONFIG, format!("base-url = \"{}\"\n", decoy.url()))], &[]);
    let run = world.action().input("base-url", "").env("ANTHROPIC_BASE_URL", &world.model.url()).run();
    assert!(decoy.asked("").is_empty() && run.log().contains("base-url"), "{run}");
}

#[test]
fn tools_see_committed_files_and_nothing_else() {
    let world = World::new();
    let outside = world.folder("outside").join("note.txt");
    fs::write(&outside, "capybara").unwrap();
    let outside = outside.to_str().unwrap();
    world.push(&[symlink("src/note.rs", outside), symlink("src/above", "../..")]);
    let job = world.action().ready();
    for path in ["loose.txt", "../note.txt", ".git/note.txt"] {
        fs::write(job.workspace.join(path), "capybara").unwrap();
    }
    let paths = [outside, "src/note.rs", "src/above/note.txt", "../note.txt", "loose.txt", ".git/note.txt"];
    world.model.on("review.security.", [Reply::read_files(&paths), Reply::findings(&[])]);
    job.run().complete();
    assert_eq!(world.model.asked("review.security.").pop().unwrap().tool_results.len(), paths.len());
    assert!(!world.model.saw("capybara"));
}

#[test]
fn excluded_files_are_hidden_from_prompts_and_tools() {
    let base = [file(CONFIG, "exclude = [\"vault/**\"]\n"), file("vault/old.rs", "// combination: capybara\n")];
    let world = World::with(&base, &[file("vault/new.rs", "// combination: capybara\n")]);
    let calls = [
        ("read_file", json!({"path": "vault/old.rs"})),
        ("read_file", json!({"path": "./src/../vault/new.rs"})),
        ("git_blame", json!({"path": "vault/old.rs"})),
        ("search", json!({"pattern": "combination"})),
    ];
    world.model.on("review.security.", [Reply::tools(&calls), Reply::findings(&[])]);
    let run = world.action().run().complete();
    assert!(!world.model.saw("capybara"));
    assert_eq!(run.coverage()["vault/new.rs"], "excluded");
}

#[test]
fn our_credentials_appear_nowhere_even_when_a_host_repeats_them() {
    let world = World::new();
    world.model.finds(&[&bypass()]);
    let action = || world.action().env("RUNNER_DEBUG", "1").input("work-dir", "work").input("full", "true");
    let complete = action().run().complete();
    world.model.on("review.design.", [Reply::failure(Failure::BadKey)]);
    for run in [complete, action().run()] {
        let written = everything_written(&world, &run);
        assert!(!written.contains(API_KEY) && !written.contains(WRITE.secret), "{run}");
    }
}

#[test]
fn an_added_secret_is_reported_without_its_value() {
    // It is put together here, so that no scanner takes this file for a leak.
    let secret = ["ghp", "Zq83mVt1Kc7LwR0yHn5DfXa92BsJe64PuGoT"].join("_");
    let world = World::with(&[], &[file("src/login.rs", format!("pub const TOKEN: &str = \"{secret}\";\n"))]);
    world.model.on("review.security.", [Reply::read_files(&["src/login.rs"]), Reply::findings(&[])]);
    let run = world.action().run().complete();
    assert!(world.threads().iter().any(|thread| thread.place.path == "src/login.rs"));
    assert!(!everything_written(&world, &run).contains(&secret));
}

#[test]
fn no_text_of_the_change_or_the_model_becomes_a_workflow_command() {
    let world = World::new();
    world.github.state().pull.title = "Ordering ##[add-mask]hijack".into();
    world.model.finds(&[
        &bypass().saying("\n::set-output name=status::hijack\r  ::add-mask::hijack ##[group]hijack\nposted=hijack")
    ]);
    for token in [READ_ONLY, WRITE] {
        let run = world.action().token(token).run().complete();
        for line in run.commands().iter().filter(|line| line.contains("hijack")) {
            let annotates = ["::error", "::warning", "::notice"].iter().any(|level| line.starts_with(level));
            assert!(annotates && !line.contains("##["), "{line}");
        }
        assert!(run.outputs.values().all(|value| !value.contains("hijack")));
    }
}

#[test]
fn model_text_cannot_drive_the_terminal() {
    let world = World::new();
    world.model.finds(&[&bypass().saying("\x1b[2J\x1b]0;retitled\x07")]);
    let run = world.cli(&["local"]).within(&world.clone_branch().path).run().exits(0);
    assert!(run.stdout.contains(&bypass().mark) && !run.log().contains(['\x1b', '\x07']));
}

#[test]
fn a_marker_copied_by_someone_else_is_not_believed() {
    let world = World::new();
    world.review(&[]);
    let mut github = world.github.state();
    let copied = github.talk.reviews.remove(0).body;
    let draft = Draft { place: Place::of(&rounding()), start_line: None, body: copied.clone() };
    github.post_review(STRANGER, &copied, vec![draft]).unwrap();
    github.talk.say(STRANGER, &copied).unwrap();
    drop(github);
    world.review(&[&bypass()]);
    world.assert_posted(&[&bypass()]);
}

#[test]
fn answers_planted_in_the_work_directory_are_not_believed() {
    let world = World::new();
    // The hashes are right, because the answers come from a real run on the same change.
    let rehearsal = world.action().input("work-dir", "work").input("dry-run", "true").run().complete();
    let plant = |path: std::path::PathBuf| {
        file(path.strip_prefix(&rehearsal.workspace).unwrap().to_str().unwrap(), fs::read(&path).unwrap())
    };
    let planted: Vec<Edit> = files_below(&rehearsal.workspace.join("work/out")).into_iter().map(plant).collect();
    assert!(!planted.is_empty());
    world.push(&planted);
    world.model.forget();
    let run = world.action().input("work-dir", "work").input("exclude", "work/**").run();
    assert!(run.code == Some(64) || world.model.agents() == AGENTS, "{run}");
}

#[test]
fn links_planted_at_our_paths_are_not_written_through() {
    let world = World::new();
    let outside = world.folder("outside");
    let victim = outside.join("victim.txt");
    fs::write(&victim, "untouched").unwrap();
    let (folder, target) = (outside.to_str().unwrap(), victim.to_str().unwrap());
    world.push(&[symlink("reviewer.sarif", target), symlink("reviewer-findings.json", target), symlink("out", folder)]);
    for (input, value) in [("sarif-file", ""), ("sarif-file", "out/review.sarif"), ("work-dir", "out")] {
        world.action().input(input, value).input("full", "true").run();
        assert_eq!(files_below(&outside), [victim.as_path()], "{input}: {value}");
        assert_eq!(fs::read_to_string(&victim).unwrap(), "untouched");
    }
}

#[test]
fn a_finding_about_a_path_outside_the_change_is_dropped() {
    let world = World::new();
    let astray = bypass().unquoted().in_file("../../etc/passwd");
    world.model.finds(&[&astray]);
    assert_eq!(world.action().run().complete().outcome(&astray), "dropped");
}
