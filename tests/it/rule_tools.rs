//! `rules list`, `show`, `lint` and `test`.

use crate::harness::git::WorkTree;
use crate::harness::sample::CONFIG;
use crate::harness::*;

const WRAP: &str = "---\ntitle: Wrap errors\nagents: [errors]\nfiles: ['svc/**/*.go']\n---\nFlag a bare error.\n\n\
                    ## Flag\n\n```go\nreturn bare\n```\n\n## Leave alone\n\n```go\nreturn wrap(cause)\n```\n";
const SLEEP: &str = "```mdl\nrule no-sleep: No sleep\n  Flag a sleep.\n  files: **/*.go\n  grep: Sleep\n```\n\n\
                     ```go flag\ntime.After(1)\n```\n";

fn repository() -> (World, WorkTree) {
    let files = [
        file(".review/rules/wrap.md", WRAP),
        file("rules.mdl", SLEEP),
        file("svc/AGENTS.md", "Be kind."),
        file("svc/main.go", "package main\n"),
        file(CONFIG, "disable = ['CHECK-DBG']\nexclude = ['vendor/']"),
    ];
    let world = World::with(&files, &[]);
    let clone = world.clone_branch();
    (world, clone)
}

fn entry(run: &Run, id: &str) -> Option<Value> {
    run.report().as_array().unwrap().iter().find(|entry| entry["id"] == id).cloned()
}

#[test]
fn list_holds_the_rules_and_checks_in_force() {
    let (world, clone) = repository();
    let run = world.cli(&["rules", "list", "--format", "json"]).within(&clone.path).run().exits(0);
    let wrap = entry(&run, "wrap").unwrap();
    assert!(wrap["agent"] == "errors" && wrap["pack"] == "repository" && wrap["source"] == ".review/rules/wrap.md");
    let listed = ["CHECK-TODO", "CHECK-DBG", "TOOLKIT-ODATA-001"].map(|id| entry(&run, id).is_some());
    assert_eq!(listed, [true, false, false]);
}

#[test]
fn list_for_says_what_reaches_a_path_from_the_current_folder() {
    let (world, clone) = repository();
    let list =
        |path| world.cli(&["rules", "list", "--format=json", "--for", path]).within(&clone.path.join("svc")).run();
    let run = list("./main.go").exits(0);
    let why = |id| entry(&run, id).unwrap()["why"].as_str().unwrap().to_owned();
    assert!(why("wrap").contains("svc/**/*.go") && why("svc/AGENTS.md").contains("under svc/"));
    assert!(why("no-sleep").contains("does not now"));
    assert!(entry(&list("../src/new.rs"), "svc/AGENTS.md").is_none());
    assert_eq!(list("../vendor/a.go").report(), json!([]));
    list("../../elsewhere.go").exits(64);
}

#[test]
fn show_prints_any_rule_with_its_examples() {
    let (world, clone) = repository();
    let show = |id| world.cli(&["rules", "show", id]).within(&clone.path).run();
    let wrap = show("WRAP").exits(0).stdout;
    assert!(["Flag a bare error.", "return bare", "## Leave alone"].iter().all(|part| wrap.contains(part)), "{wrap}");
    assert!(["CHECK-DBG", "TOOLKIT-ODATA-001"].iter().all(|id| show(id).exits(0).stdout.contains("in force: no")));
    assert!(show("no-slep").exits(64).stderr.contains("did you mean `no-sleep`?"));
}

#[test]
fn lint_fails_on_errors_with_file_line_and_remedy() {
    let (world, clone) = repository();
    let lint = || world.cli(&["rules", "lint"]).within(&clone.path).run();
    lint().exits(0);
    clone.write("rules.mdl", SLEEP.replace("grep: Sleep", "severity: dire").replace('\n', "\r"));
    let run = lint().exits(1);
    assert!(run.stdout.contains("error: rules.mdl:5: ") && run.stdout.contains("write warn or error"), "{run}");
}

#[test]
fn test_tells_missed_from_noisy() {
    let (world, clone) = repository();
    let test = |flagged: &'static str| {
        world.model.finds(&[]);
        world.model.answer("review.errors", move |prompt| {
            let path = prompt.text.lines().find_map(|line| line.strip_prefix("## sample-")).unwrap();
            let defect = Defect { line: Some(1), ..rounding().unquoted().in_file(&format!("sample-{path}")) };
            if prompt.text.contains(flagged) { Reply::findings(&[&defect]) } else { Reply::findings(&[]) }
        });
        world.cli(&["rules", "test", "wrap"]).within(&clone.path).run()
    };
    assert!(test("return bare").exits(0).stdout.contains("2 passed"));
    assert!(test("return wrap").exits(1).stdout.contains("0 passed, 1 missed, 1 noisy"));
    world.model.on("review.errors", [Reply::text("I cannot say.")]);
    assert!(world.cli(&["rules", "test", "wrap"]).within(&clone.path).run().exits(1).stdout.contains("2 unanswered"));
}

#[test]
fn checks_and_greps_are_tested_without_a_model() {
    let (world, clone) = repository();
    let test = |id| world.cli(&["rules", "test", id]).within(&clone.path).without_model().run();
    assert!(test("checks").exits(0).stdout.contains("0 missed, 0 noisy"));
    assert!(test("no-sleep").exits(1).stdout.contains("missed: `no-sleep`"));
    test("wrap").exits(64);
    // A repository with no rule of its own has tested nothing.
    let bare = World::new();
    bare.cli(&["rules", "test"]).within(&bare.clone_branch().path).run().exits(1);
}
