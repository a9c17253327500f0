//! Which change `local` and `diff` read, and what they and `finalize` may write.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use crate::harness::git::{WorkTree, files_below};
use crate::harness::sample::{AFTER, CONFIG, STOCK};
use crate::harness::*;

const CODE: &str = "pub fn one() -> u32 {\n    1\n}\n";
const REPORT: &str = "REVIEW_ordering.md";
const PRIVATE_PATCH: &str = "--- /dev/null\n+++ b/private/rates.rs\n@@ -0,0 +1 @@\n+fn pangolin() {}\n";

fn clone() -> (World, WorkTree) {
    let world = World::new();
    let clone = world.clone_branch();
    (world, clone)
}

fn local(world: &World, clone: &WorkTree, flags: &[&str]) -> Run {
    world.cli(&[&["local", "--format", "json"], flags].concat()).within(&clone.path).without_model().run()
}

fn paths(run: &Run) -> Vec<String> {
    run.coverage().into_keys().collect()
}

fn notes(run: &Run) -> String {
    run.report()["notes"].to_string()
}

fn contents(folder: &Path) -> Vec<Vec<u8>> {
    files_below(folder).iter().map(|path| fs::read(path).unwrap()).collect()
}

#[test]
fn the_base_is_the_nearest_trunk_and_is_named() {
    let (world, clone) = clone();
    clone.git(&["update-ref", "refs/remotes/upstream/main", "origin/main"]);
    clone.git(&["update-ref", "refs/remotes/origin/main", "HEAD"]);
    clone.write("src/one.rs", CODE);
    clone.commit_all();
    let run = local(&world, &clone, &[]).exits(0);
    assert_eq!(paths(&run), ["src/one.rs"]);
    assert!(notes(&run).contains("Compared with origin/main"), "{run}");

    // Unpushed commits on the trunk itself are still compared with the remote.
    clone.git(&["checkout", "--quiet", "-B", "main"]);
    assert_eq!(paths(&local(&world, &clone, &[]).exits(0)), ["src/one.rs"]);
}

#[test]
fn a_trunk_that_is_being_merged_in_is_no_part_of_the_change() {
    let (world, clone) = clone();
    let before = paths(&local(&world, &clone, &[]));
    clone.git(&["checkout", "--quiet", "main"]);
    clone.write("src/theirs.rs", CODE);
    clone.commit_all();
    clone.git(&["checkout", "--quiet", "ordering"]);
    clone.git(&["merge", "--quiet", "--no-commit", "main"]);
    assert_eq!(paths(&local(&world, &clone, &[]).exits(0)), before);
}

#[test]
fn unstaged_work_is_named_or_with_the_flag_read() {
    let (world, clone) = clone();
    clone.write(".git/info/exclude", "ignored.rs\n");
    for path in ["src/loose.rs", "ignored.rs"] {
        clone.write(path, CODE);
    }
    clone.write(STOCK, format!("{AFTER}{CODE}"));
    let before = contents(&clone.path.join(".git"));

    let said = notes(&local(&world, &clone, &["--work-dir", "work", "--sarif-file", "out.sarif"]).exits(0));
    assert!(said.contains("1 unstaged file (src/stock.rs) and 1 untracked file (src/loose.rs)"), "{said}");

    let run = local(&world, &clone, &["--worktree", "--base", "HEAD"]).exits(0);
    assert_eq!(paths(&run), ["src/loose.rs", STOCK]);
    assert!(contents(&clone.path.join(".git")) == before);
    local(&world, &clone, &["--worktree", "origin/main"]).exits(64);
}

#[test]
fn files_on_disk_are_read_as_git_would_store_them() {
    let (world, clone) = clone();
    clone.git(&["config", "core.autocrlf", "true"]);
    clone.write(STOCK, format!("{AFTER}{CODE}").replace('\n', "\r\n"));
    let run = local(&world, &clone, &["--worktree", "--base", "HEAD"]).exits(0);
    assert_eq!(run.report()["coverage"]["changed_lines"], CODE.lines().count());

    clone.write(".git/info/attributes", "vault.rs filter=crypt\n");
    clone.write("vault.rs", "fn pangolin() {}\n");
    let run = world.cli(&["local", "--worktree"]).within(&clone.path).run();
    assert!(!world.model.saw("pangolin") && !run.claims_clean() && run.stdout.contains("vault.rs"), "{run}");
}

#[test]
fn one_commit_is_read_against_its_first_parent_or_nothing() {
    let (world, clone) = clone();
    let branch = paths(&local(&world, &clone, &[]));
    clone.git(&["checkout", "--quiet", "main"]);
    clone.git(&["merge", "--quiet", "--no-ff", "-m", "Merge", "ordering"]);
    clone.write("src/staged.rs", CODE);
    clone.git(&["add", "src"]);
    assert_eq!(paths(&local(&world, &clone, &["--commit", "HEAD"]).exits(0)), branch);

    let root = clone.git(&["rev-list", "--max-parents=0", "HEAD"]);
    let files = clone.git(&["ls-tree", "-r", "--name-only", root.trim()]);
    assert_eq!(paths(&local(&world, &clone, &["--commit", root.trim()]).exits(0)), Vec::from_iter(files.lines()));

    let work = world.cli(&["prepare", "--local", "--commit", "HEAD"]).within(&clone.path).run().exits(0).work_dir();
    assert!(work.join("files").join(STOCK).exists() && !work.join("files/src/staged.rs").exists());
    world.cli(&["prepare", "--audit", "--worktree"]).within(&clone.path).run().exits(64);

    let shallow = WorkTree { path: world.folder("shallow") };
    shallow.git(&["clone", "--quiet", "--depth=1", &format!("file://{}", clone.path.display()), "."]);
    assert!(local(&world, &shallow, &["--commit", "HEAD"]).exits(64).stderr.contains("--deepen"));
}

#[test]
fn a_hook_reads_what_is_about_to_be_committed() {
    let world = World::new();
    let (repo, hooks) = (WorkTree { path: world.folder("repo") }, world.folder("hooks"));
    let (hook, output) = (hooks.join("pre-commit"), hooks.join("output"));
    let command = format!("'{}' local --base HEAD --provider none --format json", env!("CARGO_BIN_EXE_reviewer"));
    fs::write(&hook, format!("#!/bin/sh\ncd src && {command} > '{}'\n", output.display())).unwrap();
    fs::set_permissions(&hook, fs::Permissions::from_mode(0o755)).unwrap();
    let commit = |repo: &WorkTree, flags: &[&str]| -> Vec<Value> {
        repo.git(&[&["commit", "--quiet", "-m", "Carry on"], flags].concat());
        let report: Value = serde_json::from_slice(&fs::read(&output).unwrap()).unwrap();
        report["coverage"]["files"].as_array().unwrap().iter().map(|file| file["path"].clone()).collect()
    };
    let edit = |repo: &WorkTree, text: &str| {
        ["src/a.rs", "src/b.rs"].iter().for_each(|path| repo.write(path, format!("// {text}\n")))
    };
    repo.git(&["init", "--quiet", "--template="]);
    repo.git(&["config", "core.hooksPath", hooks.to_str().unwrap()]);
    edit(&repo, "first");
    repo.git(&["add", "src"]);
    assert_eq!(commit(&repo, &[]), ["src/a.rs", "src/b.rs"]);

    let linked = WorkTree { path: world.folder("linked") };
    repo.git(&["worktree", "add", "--quiet", "-b", "topic", linked.path.to_str().unwrap()]);
    for repo in [&repo, &linked] {
        edit(repo, "second");
        assert_eq!(commit(repo, &["-a"]), ["src/a.rs", "src/b.rs"]);
        edit(repo, "third");
        repo.git(&["add", "src/a.rs"]);
        assert_eq!(commit(repo, &["src/b.rs"]), ["src/b.rs"]);
    }
}

#[test]
fn only_an_untouched_report_is_replaced_and_none_is_reviewed() {
    let (world, clone) = clone();
    let before = paths(&local(&world, &clone, &[]));
    let first = clone.read(REPORT);
    local(&world, &clone, &["--base", "HEAD"]).exits(0);
    assert_eq!(clone.read(REPORT), first, "a skipped run replaced the report");

    clone.write("REVIEW_GUIDE.md", "# How we review\n");
    clone.git(&["add", "--all"]);
    assert_eq!(paths(&local(&world, &clone, &[])), [&["REVIEW_GUIDE.md".to_owned()], &before[..]].concat());
    assert_ne!(clone.read(REPORT), first);

    for edited in [format!("{first}Ask Jo.\n"), first.replacen("Branch:", "Twig:", 1), "# Branch Review: old\n".into()]
    {
        clone.write(REPORT, &edited);
        local(&world, &clone, &[]).exits(0);
        assert_eq!(clone.read(REPORT), edited);
    }
    assert!(clone.read("REVIEW_ordering.2.md").starts_with("# Branch Review"));
    assert!(!clone.path.join("REVIEW_ordering.3.md").exists());
}

#[test]
fn a_work_directory_has_no_say_in_what_is_written() {
    let (world, clone) = clone();
    let elsewhere = world.folder("elsewhere");
    let work = world.cli(&["prepare", "--local"]).within(&clone.path).run().exits(0).work_dir();
    let command = |name: &str| world.cli(&[name, work.to_str().unwrap()]).within(&clone.path).run();
    let mut plan: Value = serde_json::from_slice(&fs::read(work.join("plan.json")).unwrap()).unwrap();
    plan["plan"]["settings"]["sarif-file"] = json!(elsewhere.join("planted"));
    fs::write(work.join("plan.json"), plan.to_string()).unwrap();
    command("work").exits(0);
    clone.write(CONFIG, "sarif-file = 'asked-for.sarif'\n");
    command("finalize").exits(0);
    assert!(clone.path.join("asked-for.sarif").exists());

    for name in ["set-aside", "out/verify.1.json", "files/src/other.rs"] {
        symlink(&elsewhere, work.join(name)).unwrap();
        assert!(command("finalize").exits(64).stderr.contains("symbolic link"));
        fs::remove_file(work.join(name)).unwrap();
    }
    assert!(files_below(&elsewhere).is_empty());
}

#[test]
fn exclude_holds_for_a_patch_with_relative_paths() {
    let world = World::with(&[file(CONFIG, "exclude = ['/src/stock.rs']\n")], &[]);
    let clone = world.clone_branch();
    let patch = clone.git(&["-C", "src", "diff", "--relative", "--color=always", "origin/main"]);
    for folder in ["src", "."] {
        let run = world.cli(&["diff", "--format", "json"]).within(&clone.path.join(folder)).stdin(&*patch).run();
        assert_eq!(run.exits(0).coverage()[STOCK], "excluded");
    }
    assert!(!world.model.saw(&bypass().quote));
}

#[test]
fn exclude_is_obeyed_or_the_run_refused_wherever_the_settings_are() {
    let world = World::new();
    let (init, add): (&[&str], &[&str]) = (&["init", "--quiet"], &["add", "."]);
    let cases: [(&[&[&str]], i32); 6] = [
        (&[], 0),
        (&[&["init", "--quiet", "--object-format=sha256"]], 64),
        (
            &[init, &["config", "core.repositoryFormatVersion", "1"], &["config", "extensions.refStorage", "reftable"]],
            64,
        ),
        (&[init, add, &["update-index", "--split-index"]], 64),
        (&[init, add, &["commit", "--quiet", "-m", "Begin"], &["sparse-checkout", "set", "src"]], 0),
        (&[init, &["config", "core.excludesFile", "ignored"]], 0),
    ];
    for (commands, code) in cases {
        let folder = WorkTree { path: world.folder("repo") };
        folder.write(CONFIG, "exclude = ['private/']\n");
        folder.write("ignored", "reviewer.toml\n");
        commands.iter().for_each(|command| drop(folder.git(command)));
        world.cli(&["diff"]).within(&folder.path).stdin(PRIVATE_PATCH).run().exits(code);
        assert!(!world.model.saw("pangolin"), "{commands:?}");
    }
}

#[test]
fn json_on_standard_output_commands_nothing_and_loses_nothing() {
    let (world, clone) = clone();
    let name = "src/##[error]\u{202e}.rs";
    clone.write(name, CODE);
    let run = local(&world, &clone, &["--worktree"]).exits(0);
    assert!(run.commands().is_empty() && run.stdout.is_ascii() && run.coverage().contains_key(name), "{run}");
}
