//! Audits: what each one reads, the ledger, and an audit spread over processes or jobs.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::harness::git::{WorkTree, files_below};
use crate::harness::job::Job;
use crate::harness::sample::{CONFIG, HEADER};
use crate::harness::*;

const FILES: [&str; 4] = ["lib/a.rs", "lib/b.rs", "lib/c.rs", "lib/d.rs"];

/// A repository with one rule, and one breach of it in each of its files.
struct Audited {
    world: World,
    clone: WorkTree,
    home: PathBuf,
    defects: Vec<Defect>,
}

impl Audited {
    fn new() -> Self {
        let mut base = vec![file("rules.mdl", rule("no-rotation", "severity: error"))];
        base.extend(FILES.map(|path| file(path, module(path, 1).0)));
        let world = World::with(&base, &[]);
        let audited = Self {
            clone: world.clone_branch(),
            home: world.folder("home"),
            defects: FILES.map(|path| module(path, 1).1.remove(0)).into(),
            world,
        };
        audited.find_all();
        audited
    }

    fn find_all(&self) {
        let defects = self.defects.clone();
        self.world.model.finds(&[]);
        self.world.model.answer("review.no-rotation", move |prompt| {
            Reply::findings(
                &defects
                    .iter()
                    .filter(|defect| prompt.text.contains(&defect.quote) && prompt.text.contains(&defect.file))
                    .collect::<Vec<_>>(),
            )
        });
    }

    fn job(&self, args: &[&str]) -> Job<'_> {
        self.world.model.forget();
        self.world.cli(args).within(&self.clone.path).env("HOME", self.home.to_str().unwrap())
    }

    #[track_caller]
    fn audit(&self, flags: &[&str]) -> Run {
        self.job(&[&["audit", "--format", "json"], flags].concat()).run().exits(0)
    }

    fn commit(&self, path: &str, text: &str) {
        self.clone.write(path, text);
        self.clone.commit_all();
    }

    fn push_down(&self, path: &str) {
        self.commit(path, &format!("{HEADER}{}", self.clone.read(path)));
    }

    /// The files that the last command showed under a rule.
    fn read_under(&self, rule: &str) -> Vec<&str> {
        let prompts = self.world.model.asked(&format!("review.{rule}."));
        FILES.into_iter().filter(|path| prompts.iter().any(|prompt| prompt.text.contains(path))).collect()
    }

    fn unresolved(&self, flags: &[&str]) -> Vec<String> {
        let run = self.job(&[&["unresolved", "--format", "json"], flags].concat()).without_model().run().exits(0);
        run.report().as_array().unwrap().iter().map(|issue| issue["file"].as_str().unwrap().into()).collect()
    }

    fn mark(&self, number: usize, status: &str) {
        let path = &stores(&self.clone.path)[0];
        let text = fs::read_to_string(path).unwrap();
        fs::write(path, text.replace(&format!("-{number} - unresolved"), &format!("-{number} - {status}"))).unwrap();
    }
}

fn rule(id: &str, field: &str) -> String {
    format!("```mdl\nrule {id}: Title\n  Flag every rotation.\n  files: lib/*.rs\n  {field}\n```\n")
}

fn stores(root: &Path) -> Vec<PathBuf> {
    if root.join(".agents").exists() { files_below(&root.join(".agents")) } else { Vec::new() }
}

/// The ledger's files, without the time of the run.
fn ledger(root: &Path) -> String {
    let texts = stores(root).into_iter().map(|path| fs::read_to_string(path).unwrap()).collect::<String>();
    texts.lines().filter(|line| !line.starts_with("createdAt")).collect::<Vec<_>>().join("\n")
}

fn copy(from: &Path, to: &Path) {
    for path in files_below(from) {
        git::write(&to.join(path.strip_prefix(from).unwrap()), fs::read(&path).unwrap());
    }
}

#[test]
fn the_whole_tree_is_read_first_and_then_only_what_changed() {
    let it = Audited::new();
    let first = it.audit(&["--max-groups", "0", "--chunk", "3"]);
    assert!(
        first.stderr.contains("base:       full") && first.stderr.contains("02 no-rotation (1 file, full)"),
        "{first}"
    );
    assert_eq!(it.unresolved(&[]), FILES);
    assert_eq!(it.unresolved(&["--path", "**/b.rs", "--rule", "no-rotation"]), ["lib/b.rs"]);

    it.push_down("lib/b.rs");
    it.audit(&[]);
    assert_eq!(it.read_under("no-rotation"), ["lib/b.rs"]);
    assert_eq!(it.unresolved(&[]), FILES, "a breach that is found again is recorded once");

    let idle = it.job(&["audit", "--format", "json"]).without_model().run().exits(0);
    assert!(idle.report()["status"] == "skipped" && !idle.claims_clean());
}

#[test]
fn a_new_or_edited_rule_gets_one_full_pass() {
    let it = Audited::new();
    it.audit(&[]);
    it.commit("more.mdl", &rule("second", ""));
    it.audit(&[]);
    assert_eq!((it.read_under("second"), it.read_under("no-rotation")), (FILES.into(), vec![]));
    it.commit("more.mdl", &rule("second", "And every shift."));
    it.audit(&[]);
    assert_eq!(it.read_under("second"), FILES);
    it.push_down("lib/a.rs");
    it.audit(&[]);
    assert_eq!(it.read_under("second"), ["lib/a.rs"]);
}

#[test]
fn a_pr_only_audit_is_no_full_pass_and_a_second_audit_of_its_commit_loses_nothing() {
    let it = Audited::new();
    it.push_down("lib/c.rs");
    it.audit(&["--pr-only"]);
    assert_eq!(it.read_under("no-rotation"), ["lib/c.rs"]);
    it.mark(1, "ignored");
    it.audit(&[]);
    assert_eq!(it.read_under("no-rotation"), FILES);
    it.world.model.finds(&[]);
    it.audit(&["--full"]);
    assert_eq!(it.unresolved(&[]), ["lib/a.rs", "lib/b.rs", "lib/d.rs"]);
    assert!(ledger(&it.clone.path).contains("ignored - no-rotation - lib/c.rs"));
}

#[test]
fn after_a_squash_the_delta_starts_where_the_store_landed() {
    let it = Audited::new();
    it.audit(&[]);
    it.clone.git(&["reset", "--soft", "HEAD~"]);
    it.clone.commit_all();
    it.push_down("lib/d.rs");
    it.audit(&[]);
    assert_eq!(it.read_under("no-rotation"), ["lib/d.rs"]);
}

#[test]
fn sarif_holds_every_unresolved_issue_at_its_present_line() {
    let it = Audited::new();
    let alerts = || -> Vec<(Value, Value)> {
        let sarif = it.job(&["audit", "--format", "sarif"]).run().exits(0).report();
        let line = |result: &Value| result["locations"][0]["physicalLocation"]["region"]["startLine"].clone();
        let results = sarif["runs"][0]["results"].as_array().unwrap().iter();
        results.map(|result| (result["partialFingerprints"].clone(), line(result))).collect()
    };
    let mut expected = alerts();
    it.mark(4, "resolved");
    it.push_down("lib/a.rs");
    it.world.model.finds(&[]);
    expected.truncate(3);
    expected[0].1 = json!(6);
    assert_eq!(alerts(), expected);
}

#[test]
fn an_unfinished_audit_writes_no_ledger_and_resumes_without_paying_twice() {
    let it = Audited::new();
    it.world.model.on("review.no-rotation.2", [Reply::text("I cannot say.")]);
    it.job(&["audit"]).run().exits(1);
    assert!(stores(&it.clone.path).is_empty());
    let mode = fs::metadata(it.home.join(".cache/reviewer")).unwrap().permissions().mode();
    assert_eq!(mode & 0o077, 0, "the work directory is private");

    it.find_all();
    it.audit(&["--dry-run"]);
    assert_eq!(it.read_under("no-rotation"), ["lib/b.rs"]);
    assert!(stores(&it.clone.path).is_empty());
    it.audit(&[]);
    assert!(it.world.model.asked("").is_empty());
    assert_eq!(it.unresolved(&[]), FILES);
}

#[test]
fn only_committed_and_wanted_text_reaches_the_model() {
    let it = Audited::new();
    let token = format!("ghp_{}", "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8cF0iL3oR5");
    it.clone.write(CONFIG, "exclude = ['lib/a.rs']");
    it.commit("lib/b.rs", &format!("const TOKEN: &str = \"{token}\";\n"));
    it.clone.write("lib/c.rs", "// half a thought\n");
    let run = it.audit(&[]);
    assert!(run.stderr.contains("uncommitted") && run.coverage()["lib/a.rs"] == "excluded");
    assert_eq!(it.read_under("no-rotation"), FILES[1..]);
    assert!(!it.world.model.saw(&token) && !it.world.model.saw("half a thought"));
}

#[test]
fn a_rule_about_the_whole_change_is_one_task() {
    let it = Audited::new();
    it.commit("rules.mdl", &rule("together", "unit: pr"));
    for flags in [&["--max-groups", "9"][..], &["--full", "--max-groups", "0", "--chunk", "1"]] {
        it.audit(flags);
        assert_eq!((it.world.model.asked("review.").len(), it.read_under("together")), (1, FILES.into()));
    }
}

#[test]
fn finalize_finds_the_pending_audit() {
    let it = Audited::new();
    it.job(&["prepare", "--local", "--chunk", "2"]).run().exits(64);
    it.job(&["prepare", "--audit", "--slug", "../out"]).run().exits(64);
    let work = it.job(&["prepare", "--audit", "--slug", "weekly"]).without_model().run().exits(0).work_dir();
    it.job(&["finalize"]).run().exits(4);
    it.job(&["work", work.to_str().unwrap()]).run().exits(0);
    it.job(&["finalize", "--slug", "other"]).run().exits(64);
    it.job(&["finalize", "--slug", "weekly"]).without_model().run().exits(0);
    it.mark(1, "resolved");
    let statuses = &stores(&it.clone.path)[0];
    fs::write(statuses, fs::read_to_string(statuses).unwrap().replace('\n', "\r")).unwrap();
    it.job(&["finalize"]).run().exits(64);
    it.job(&["finalize", "--all", "--force"]).run().exits(0);
    assert_eq!(it.unresolved(&[]), FILES[1..]);
    it.push_down("lib/a.rs");
    it.job(&["audit", "--slug", "weekly"]).run().exits(64);
}

#[test]
fn shards_in_separate_folders_and_clones_give_the_ledger_of_a_single_audit() {
    let it = Audited::new();
    let [first, last] = [(); 2].map(|()| it.world.clone_branch());
    let cli = |clone: &WorkTree, args: &[&str]| it.world.cli(args).within(&clone.path).run().exits(0);
    let (prepared, gathered) = (cli(&first, &["prepare", "--audit"]).work_dir(), it.world.folder("gathered"));
    copy(&prepared, &gathered);
    for shard in ["1/3", "2/3", "3/3"] {
        let own = it.world.folder("shard");
        copy(&prepared, &own);
        cli(&it.world.clone_branch(), &["work", own.to_str().unwrap(), "--shard", shard]);
        copy(&own.join("out"), &gathered.join("out"));
    }
    cli(&last, &["work", gathered.to_str().unwrap()]);
    cli(&last, &["finalize", gathered.to_str().unwrap()]);
    assert_eq!(it.world.model.asked("review.").len(), FILES.len());

    it.audit(&[]);
    assert_eq!(ledger(&last.path), ledger(&it.clone.path));
    assert!(ledger(&last.path).contains("4 error(s)") && stores(&first.path).is_empty());
}

#[test]
fn the_action_audits_in_one_job_or_in_several() {
    let it = Audited::new();
    let action = |command| it.world.action().event(Event::Push).input("command", command);
    let single = action("audit").input("upload-sarif", "true").run().complete();
    assert!(single.output("findings") == "4" && single.summary.contains("lib/a.rs"));
    assert_eq!(it.world.github.state().uploads[0].reference, "refs/heads/main");

    let artifact = it.world.folder("artifact");
    let job = |command, shard| {
        let job = action(command).input("work-dir", "work").input("shard", shard).ready();
        copy(&artifact, &job.workspace.join("work"));
        let run = job.run();
        copy(&run.workspace.join("work"), &artifact);
        run
    };
    job("prepare", "").expect(0, "waiting");
    job("work", "3/2").expect(64, "failed");
    job("work", "1/2").expect(0, "waiting");
    job("finalize", "").expect(1, "failed");
    job("work", "").expect(0, "waiting");
    let last = job("finalize", "").complete();
    assert_eq!((ledger(&last.workspace), last.sarif()), (ledger(&single.workspace), single.sarif()));
}

#[test]
fn a_pull_request_is_never_audited_under_its_own_rules() {
    let it = Audited::new();
    for command in ["audit", "prepare"] {
        it.world.action().input("command", command).input("work-dir", "work").run().expect(64, "failed");
    }
    assert!(it.world.model.asked("").is_empty());
}

#[test]
fn one_severity_has_one_word_in_the_report_the_tally_and_the_list() {
    for word in ["critical", "high", "medium", "low"] {
        let audited = Audited::new();
        let flags = ["--severities", &format!("no-rotation={word}")];
        let run = audited.audit(&flags);
        assert!(run.stderr.contains(&format!("Recorded 4 issues (4 {word})")), "{run}");
        assert!(audited.job(&["unresolved"]).run().exits(0).stdout.starts_with(&format!("{word} ")));
        let listed = audited.job(&["unresolved", "--format", "json"]).run().exits(0).report();
        audited.commit("lib/e.rs", "fn harmless() {}\n");
        let carried = audited.audit(&flags).report();
        for entry in [&run.report()["findings"][0], &listed[0], &carried["findings"][0]] {
            assert_eq!(entry["severity"], word);
        }
    }
}
