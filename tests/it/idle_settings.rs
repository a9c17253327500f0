//! No setting is passed over in silence, and no `exclude` is misread.

use crate::harness::sample::CONFIG;
use crate::harness::*;

const PRIVATE: &str = "pub const PANGOLIN: u8 = 1;\n";

#[test]
fn exclude_is_obeyed_in_each_way_that_lists_are_written() {
    let world = World::with(&[], &[file("private/terms.rs", PRIVATE)]);
    for typed in [r#"["/private/"]"#, "- 'private/' # ours"] {
        let run = world.action().input("exclude", typed).input("dry-run", "true").run().complete();
        assert!(!world.model.saw("PANGOLIN") && !run.summary.contains("no file matches"), "{run}");
    }
}

#[test]
fn an_exclude_that_cannot_be_understood_is_refused() {
    let world = World::with(&[], &[file("private/terms.rs", PRIVATE)]);
    for (name, typed) in [("exclude", r"private\terms.rs"), ("exclude", "private/ docs/"), ("excludes", "private/")] {
        let run = world.action().input(name, typed).run();
        assert!(run.code == Some(64) && run.log().contains("`exclude`"), "{run}");
    }
    for (path, text) in [(CONFIG, "exclude = ['priv\u{fffd}/']"), (".github/Reviewer.yml", "exclude: [private/]")] {
        let run = World::with(&[file(path, text)], &[]).action().run();
        assert!(run.code == Some(64) && run.log().contains(path), "{run}");
    }
}

#[test]
fn lint_doctor_and_the_summary_name_what_has_no_effect() {
    let base = [
        file(CONFIG, "exclude = ['/privat/']"),
        file("reviewer.toml", "fail-on = 'high'"),
        file(".review/rules/a.md", "---\nagents: tests\nfiles: scr/*.rs\nowner: wendy\n---\nFlag it."),
    ];
    let world = World::with(&base, &[]);
    let clone = world.clone_branch();
    let log = |words: &[&str]| world.cli(words).within(&clone.path).without_model().run().log();
    for output in [world.action().run().complete().summary, log(&["rules", "lint"]), log(&["doctor"])] {
        for named in ["/privat/", "reviewer.toml is not read", "scr/", "owner"] {
            assert!(output.contains(named), "{named}: {output}");
        }
    }
}
