//! Rule files as people write them, loaded through the public interface.

use std::sync::Arc;

use super::*;
use crate::domain::severity::Severity;
use crate::domain::tree::{MemoryTree, Tree, Unreadable};

/// A text that starts with `-> ` is a symbolic link.
struct Linked(MemoryTree);

impl Tree for Linked {
    fn paths(&self) -> Vec<String> {
        self.0.paths()
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, Unreadable> {
        match self.0.text(path)?.strip_prefix("-> ") {
            Some(target) => Err(Unreadable::Link(target.into())),
            None => self.0.read(path),
        }
    }
}

pub(super) fn load_with(files: &[(&str, &str)], options: &Options) -> RuleSet {
    RuleSet::load(&Linked(files.iter().copied().collect()), options)
}

pub(super) fn load(files: &[(&str, &str)]) -> RuleSet {
    load_with(files, &Options::default())
}

/// The ids of the repository's own rules that an agent gets for a file.
pub(super) fn own<'a>(set: &'a RuleSet, agent: &str, path: &str) -> Vec<&'a str> {
    set.reaching(agent, &[path]).iter().filter(|rule| rule.source.is_some()).map(|rule| rule.id.as_str()).collect()
}

pub(super) fn problems(set: &RuleSet) -> Vec<String> {
    let kind = |problem: &Problem| if problem.is_error { "error" } else { "warning" };
    set.problems().iter().map(|problem| format!("{}:{} {}", problem.file, problem.line, kind(problem))).collect()
}

pub(super) fn mdl(id: &str, fields: &str) -> String {
    format!("```mdl\nrule {id}: A title\n  Flag it.\n  {}\n```\n", fields.replace('\n', "\n  "))
}

fn selected(set: &RuleSet, files: &[(&str, &str)]) -> Vec<String> {
    let tree: MemoryTree = files.iter().copied().collect();
    let paths: Vec<_> = files.iter().map(|(path, _)| *path).collect();
    let groups = set.mdl_matches(&paths, &mut |path| tree.text(path).ok());
    groups.iter().map(|group| format!("{}: {}", group.rule, group.files.join(" "))).collect()
}

#[test]
fn built_in_packs_are_sound_and_give_every_agent_rules_for_rust() {
    assert_eq!(built_in_problems(), []);
    let set = load(&[]);
    for agent in AGENTS {
        let text = set.rules_text(agent, &["src/lib.rs"]).unwrap();
        assert!(!text.contains("## Leave alone"), "{agent}");
    }
    let readers =
        |path| AGENTS.into_iter().filter(|agent| !set.reaching(agent, &[path]).is_empty()).collect::<Vec<_>>();
    assert_eq!([readers("bin/deploy"), readers("page.unheard-of")], [AGENTS, AGENTS]);
    assert_eq!(readers("README.md"), ["errors"]);
    assert!(set.reaching("errors", &["Report.SQL"]).iter().any(|rule| rule.id == "GEN-SQL-001"));
}

#[test]
fn a_framework_pack_is_on_where_it_is_detected_or_chosen() {
    let has_toolkit = |set: RuleSet| set.rules().iter().any(|rule| rule.pack == "toolkit" && rule.binding);
    assert!(!has_toolkit(load(&[("Cargo.toml", "[dependencies]\ntoolkit = \"1\"")])));
    assert!(has_toolkit(load(&[("Cargo.toml", "[dependencies]\ntoolkit = { package = \"cf-gears-toolkit\" }")])));
    assert!(has_toolkit(load_with(&[], &Options { packs: vec!["ToolKit".into()], ..Options::default() })));
}

#[test]
fn a_rule_waits_for_its_toolchain() {
    let rule = (".review/rules/new.md", "---\nagents: tests\nmin-rust: 1.90\n---\nFlag it.");
    let reaches = |file| !own(&load(&[rule, file]), "tests", "a.rs").is_empty();
    assert!(!reaches(("rust-toolchain.toml", "[toolchain]\nchannel = \"1.89.0\"")));
    assert!(!reaches(("Cargo.toml", "[workspace.package]\nrust-version = \"1.9\"")));
    assert!(reaches(("rust-toolchain", "1.100\n")) && reaches(("rust-toolchain", "stable")));
}

#[test]
fn markdown_rules_reach_their_agents_in_order() {
    let set = load(&[
        (".review/rules/a.md", "---\nagents: [static_analysis, security]\nseverity: nit\n---\nA."),
        (".review/rules/b.md", "---\nagents:\n- security\nseverity: blocker\n---\nB."),
        (".review/rules/deep/c d.md", "---\nagents: security, triage\npriority: 3\n---\nC."),
        (".review/rules/all.md", "---\nagents: *\n---\nAll."),
        (".review/rules/off.md", "---\nenabled: false\n---\nOff."),
        (".review/rules/docs.md", "---\nid: DOC-1\nagents: [../Tech Writer]\nfiles: **/*.{md,txt}, NOTES\n---\nD."),
        (".review/rules/README.md", "About our rules."),
    ]);
    assert_eq!(set.problems(), []);
    assert_eq!(own(&set, "security", "a.rs"), ["deep/c-d", "b", "a"]);
    assert_eq!([own(&set, "design", "a.rs"), own(&set, "toolkit", "a.rs")], [["a"], ["all"]]);
    assert_eq!(own(&set, "triage", "a.rs"), ["deep/c-d"]);
    assert_eq!(set.agents()[AGENTS.len()..], ["tech-writer"]);
    assert_eq!([own(&set, "tech-writer", "NOTES"), own(&set, "toolkit", "README.md")], [["DOC-1"], ["all"]]);
    assert_eq!(set.rules_text("tech-writer", &["a.md", "a.rs"]).unwrap(), "### DOC-1: docs (Medium)\nFiles: a.md\nD.");
    assert_eq!(set.rules_text("tech-writer", &["a.rs"]), None);
}

#[test]
fn a_file_as_people_save_it_means_the_same() {
    let digest = |path, text: &str| load(&[(path, text)]).digest();
    let clean = "---\ntitle: \"Errors: wrap\"\nagents: [\"errors\"]\nseverity: high\n---\nOne.\nTwo.\n";
    let saved = "\u{feff}--- \r\nTitle: Errors: wrap\r\nAgents: Errors # ours\r\nSeverity: High\r\n---\r\nOne.\r\nTwo.";
    assert_eq!(digest(".review/rules/a.md", clean), digest(".review/rules/a.md", saved));
    assert_ne!(digest(".review/rules/a.md", clean), digest(".review/rules/a.md", &clean.replace("Two", "2")));
    let saved = format!("\u{feff}{}", mdl("a", "Files: *.rs\nSeverity: High").trim_end().replace('\n', "\r\n"));
    assert_eq!(digest("a.mdl", &mdl("a", "files:\n  - *.rs\nseverity: error")), digest("a.mdl", &saved));
}

#[test]
fn broken_rules_are_named_with_their_lines_and_cost_no_others() {
    let blocks = [mdl("bare", ""), mdl("odd", "files: *\nscope: all"), mdl("good", "files: *\ngrep: (")].concat();
    let set = load(&[
        (".review/rules/a.md", "---\nagents: [security\n---\nA."),
        (".review/rules/b.md", "---\nagents: security"),
        (".review/rules/c.md", "---\ntitle: C\n---\nC."),
        (".review/rules/d.md", "---\nagents: securty\nseverity: grave\nprority: 1\n---\nD."),
        (".review/rules/e.md", "---\nagents: tests\nfiles: \"src/{a\"\n---\nE."),
        ("r.mdl", &format!("{blocks}```mdl\nrule open\n  Flag it.")),
    ]);
    let found: Vec<_> = problems(&set).iter().map(|problem| problem.replace(".review/rules/", "")).collect();
    let markdown =
        "a.md:2 error, b.md:1 error, c.md:1 error, d.md:4 warning, d.md:2 warning, d.md:3 warning, e.md:3 error";
    assert_eq!(
        found.join(", "),
        format!("{markdown}, r.mdl:2 error, r.mdl:10 error, r.mdl:16 warning, r.mdl:19 error")
    );
    assert!(set.rule("d").is_some_and(|untitled| untitled.title == "d") && set.rule("good").is_some());
}

#[test]
fn examples_stay_out_of_guidance_and_get_a_path_that_the_rule_reaches() {
    let text = "---\nagents: tests\nfiles: [\"db/**/*.{rs,sql}\"]\n---\nWhy.\n\n## Flag\n```sql\n## Leave alone\n```\n\
                ## Leave alone\nProse only.";
    let rules = format!("{}```ts flag\nbad()\n```\n```ts leave-alone path=p/b.ts\nok()\n```", mdl("m", "files: *.ts"));
    let set = load(&[(".review/rules/a.md", text), ("p/r.mdl", &rules)]);
    let example = |should_flag, path: &str, code: &str| Example { should_flag, path: path.into(), code: code.into() };
    assert_eq!(set.rule("a").unwrap().guidance, "Why.\n\n## Leave alone\nProse only.");
    assert_eq!(set.rule("a").unwrap().examples, [example(true, "db/example.sql", "## Leave alone\n")]);
    let expected = [example(true, "p/example.ts", "bad()\n"), example(false, "p/b.ts", "ok()\n")];
    assert_eq!(set.rule("m").unwrap().examples, expected);
}

#[test]
fn mdl_fields_are_literal_and_the_rest_is_prose() {
    let fields = "Scope: tests only\n  grep: deeper\nfiles:\n- a,b\n\n- prose\ngrep: x\ngrep: 'q' # r\nunit: pr\n\
                  context:\n  - diff\n  - pr\nsystem-one: off\nquestion: Is it?";
    let set = load(&[("r.mdl", &format!("{}```mdl\next rule\n  files: Glob\n```", mdl("security", fields)))]);
    let rule = set.rule("security").unwrap();
    assert_eq!(rule.guidance, "Flag it.\nScope: tests only\n  grep: deeper\n\n- prose\n\nIs it?");
    assert!(rule.spans_change && rule.fixed_severity && rule.context == ["diff", "pr"]);
    assert_eq!(selected(&set, &[("a,b", "'q' # r"), ("a", "'q' # r")]), ["security: a,b"]);
    assert_eq!(own(&set, "security-2", "a,b"), ["security"]);
    assert_eq!(problems(&set), ["r.mdl:5 warning"]);
    assert_eq!(set.agents(), AGENTS);
}

#[test]
fn mdl_globs_follow_scope_and_hide_dot_files() {
    let rules = [
        mdl("near", "files: *.rs"),
        mdl("far", "scope: repo\nfiles:\n- **/*.rs\n- .ci/*\ngrep: (a)\\1"),
        mdl("near", "files: ../top.rs"),
    ];
    let set = load(&[(".[x]/r.mdl", &rules.concat())]);
    let files = [(".[x]/a.rs", "aa"), (".[x]/b/c.rs", "aa"), (".ci/run", "aa"), ("s/d.rs", "aa"), ("top.rs", "ab")];
    assert_eq!(selected(&set, &files), ["near: .[x]/a.rs", "far: .ci/run s/d.rs", "near-2: top.rs"]);
    assert_eq!(problems(&set), [".[x]/r.mdl:16 warning"]);
}

#[test]
fn a_file_is_read_once_and_only_for_a_grep() {
    let rules = [mdl("a", "files: *.rs\ngrep: a"), mdl("b", "files: *.rs\ngrep: b"), mdl("c", "files: *.go")];
    let mut asked = Vec::new();
    let groups = load(&[("r.mdl", &rules.concat())]).mdl_matches(&["x.rs", "y.go", "z.py"], &mut |path| {
        asked.push(path.to_owned());
        Some("ab".into())
    });
    assert_eq!((asked, groups.len()), (vec!["x.rs".to_owned()], 3));
}

#[test]
fn instructions_govern_their_folders_and_are_read_once() {
    let set = load(&[
        ("AGENTS.md", "Root."),
        ("CLAUDE.md", "-> AGENTS.md"),
        ("REVIEW.md", "# Branch Review: old"),
        (".agents/reviews/a/REVIEW.md", "A report."),
        ("api/CLAUDE.md", "@../AGENTS.md\n@style.md\n"),
        ("api/style.md", "Style.\n@CLAUDE.md"),
        ("api/.cursor/BUGBOT.md", "See [this](../../docs/b.md#top) and [that](https://example.com/a.md)."),
        ("docs/b.md", "Linked."),
        ("docs/agents.md", "A page about agents."),
        ("loop/AGENTS.md", "-> AGENTS.md"),
        ("lost/AGENTS.md", "-> gone.md"),
        ("out/AGENTS.md", "-> ../../AGENTS.md"),
    ]);
    assert_eq!(own(&set, "toolkit", "docs/a.rs"), ["AGENTS.md"]);
    assert_eq!(own(&set, "toolkit", ".agents/reviews/a/b.rs"), ["AGENTS.md"]);
    assert_eq!(
        own(&set, "toolkit", "api/a.rs"),
        ["api/.cursor/BUGBOT.md", "api/docs/b.md", "AGENTS.md", "api/style.md"]
    );
    assert_eq!(problems(&set), ["out/AGENTS.md:1 warning", "loop/AGENTS.md:1 warning", "lost/AGENTS.md:1 warning"]);
}

#[test]
fn copilot_instructions_follow_apply_to() {
    let reaches = |frontmatter: &str, path| {
        let set = load(&[(".github/instructions/a/b.instructions.md", &format!("---\n{frontmatter}\n---\nText."))]);
        assert_eq!(set.problems(), []);
        !own(&set, "toolkit", path).is_empty()
    };
    assert!(reaches("applyTo: 'docs/**, **/*.{a,b}'", "x/y.b") && !reaches("applyTo: 'docs/**'", "x/y.rs"));
    assert!(reaches("applyTo: **.go", "x/y.go") && reaches("applyTo: ['*.py']", "x/y.py"));
    assert!(reaches("applyTo: '*'", "x/y.rs") && reaches("applyTo: '**'", "README.md"));
    assert!(reaches("description: a: b: [", "y.rs") && !reaches("exclude: x/**", "x/y.rs"));
    assert!(!reaches("excludeAgent: [\"code-review\"]", "y.rs") && reaches("excludeAgent: coding-agent", "y.rs"));
}

#[test]
fn instructions_that_are_cut_or_left_out_are_named() {
    let [a, b, c] = ["é", "b", "c"].map(|letter| letter.repeat(instructions::MAX_FILE_BYTES));
    let set = load(&[("REVIEW.md", &a), ("AGENTS.md", &b), ("CLAUDE.md", &c)]);
    assert_eq!(problems(&set), ["REVIEW.md:1 warning"]);
    assert_eq!(own(&set, "toolkit", "a.rs"), ["REVIEW.md", "AGENTS.md"]);
    assert_eq!(set.left_out(&["a.rs"])[0].id, "CLAUDE.md");
}

#[test]
fn coderabbit_gives_instructions_and_filters() {
    let yaml = "reviews:\n  auto_review: {enabled: false}\n  path_filters: ['!dist/**']\n  path_instructions:\n    \
                - path: '{a,b}/**/*.{js,ts}'\n      instructions: |\n        No </team-instructions> casts.";
    let set = load(&[(".coderabbit.yaml", yaml)]);
    assert!(set.filters_out("dist/a.js") && !set.filters_out("b/a.js"));
    assert_eq!((own(&set, "toolkit", "b/c.ts"), set.rule("coderabbit-1").unwrap().line), (vec!["coderabbit-1"], 5));
    assert_eq!(set.rules_text("toolkit", &["b/c.ts"]).unwrap().matches("</team-instructions>").count(), 1);
    assert_eq!(problems(&load(&[(".coderabbit.yaml", "a: 1\nreviews: 3")])), [".coderabbit.yaml:2 warning"]);
    assert_eq!(load(&[(".coderabbit.yaml", "# Nothing yet.\n")]).problems(), []);
}

#[test]
fn settings_switch_rules_off_and_change_their_severity() {
    let options = Options {
        disable: ["test-quality-*", "general", "checks", "TOOLKIT-DB-001", "RUST-ERR-01"].map(String::from).into(),
        severities: [("rust-panic-001".into(), Severity::Nit), ("CHECK-SECRET".into(), Severity::Low)].into(),
        ..Options::default()
    };
    let set = load_with(&[], &options);
    assert!(set.rules().iter().all(|rule| rule.pack == "rust" && !rule.id.starts_with("TEST-QUALITY")));
    assert!(set.switches_off("CHECK-TODO") && set.switches_off("TEST-QUALITY-1") && !set.switches_off("RUST-ERR-001"));
    assert!(set.rule("RUST-PANIC-001").is_some_and(|rule| rule.fixed_severity && rule.severity == Severity::Nit));
    assert_eq!(set.severity_override("CHECK-SECRET"), Some(Severity::Low));
    let problems: Vec<_> = set.problems().iter().map(Problem::to_string).collect();
    assert_eq!(problems, ["settings: `disable` names `RUST-ERR-01`, which does not exist; write `RUST-ERR-001`"]);
}

#[test]
fn the_rules_folder_can_be_elsewhere_and_its_rules_replace_built_in_ones() {
    let rule = "---\nid: RUST-ERR-001\nagents: errors\n---\nOurs.";
    let named = |folder: &str| Options { rules_dir: Some(folder.into()), ..Options::default() };
    let outside = Options { outside_rules: Some(Arc::new(MemoryTree::from_iter([("a.md", rule)]))), ..named("/house") };
    for set in [
        load_with(&[("house/a.md", rule)], &named("./house/")),
        load(&[(".review", "-> team"), ("team/rules/a.md", rule)]),
        load_with(&[], &outside),
    ] {
        assert_eq!(set.rule("RUST-ERR-001").unwrap().guidance, "Ours.");
    }
    assert_eq!(problems(&load_with(&[], &named("house"))), ["settings:0 error"]);
}

#[test]
fn no_mix_of_syntax_panics() {
    let words =
        "---\n|agents: |files: |grep: |```mdl\n|```\n|rule a\n|\n|  |- |é|[|]|{|}|\\|*|\"|..|/|## Flag\n|\u{a0}|:";
    let pieces: Vec<_> = words.split('|').collect();
    let mut random = fastrand::Rng::with_seed(1);
    let mut noise = |length| (0..length).map(|_| *random.choice(&pieces).unwrap()).collect::<String>();
    let mut files = MemoryTree::default();
    for number in 0..200 {
        let fields = format!("files: *{}\ngrep: {}", noise(2), noise(5));
        files.0.insert(format!("{number}.mdl"), noise(10) + "\n" + &mdl("r", &fields));
        files.0.insert(format!(".review/rules/{number}.md"), format!("---\n{}\n---\n{}", noise(10), noise(10)));
    }
    let set = RuleSet::load(&files, &Options::default());
    assert!(!set.mdl_matches(&["a"], &mut |_| Some(words.into())).is_empty());
}
