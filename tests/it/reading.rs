//! Which files are read, by whom, and what a run says of the others.

use serde_json::json;

use crate::harness::*;

#[test]
fn any_text_file_reaches_all_seven_agents() {
    let paths = ["bin/deploy", "views/page.twig", "db/Report.SQL", "rules.unheard-of"];
    let world = World::only(&[], &paths.map(|path| file(path, format!("inside {path}\n"))));
    assert!(world.action().run().complete().claims_clean());
    for path in paths {
        assert_eq!(world.model.readers_of(&format!("inside {path}")).len(), 7, "{path}");
    }
}

#[test]
fn prose_alone_gets_the_first_reader_and_the_teams_rules() {
    let rule = file(".review/rules/tone.md", "---\nagents: design\n---\nBe polite.");
    let world = World::only(&[rule], &[file("docs/guide.md", "Delete the folder.\n")]);
    world.action().run().complete();
    let mut readers = world.model.readers_of("Delete the folder.");
    readers.sort();
    assert_eq!(readers, ["design", "errors"]);
}

#[test]
fn the_first_reader_reads_with_no_rule_in_force() {
    let world = World::only(&[], &[file("app.py", "settle(order)\n")]);
    world.action().input("disable", "general,rust").run().complete();
    assert_eq!(world.model.readers_of("settle(order)"), ["errors"]);
}

#[test]
fn a_notebook_is_read_on_its_own_lines_without_its_outputs() {
    let notebook = |code: &str, printed: &str| {
        let cell = json!({ "outputs": [{ "text": vec![printed; 40] }], "source": [code] });
        serde_json::to_string_pretty(&json!({ "cells": [cell] })).unwrap()
    };
    let (old, new) = (notebook("fit(train)", "printed before"), notebook("fit(held_out)", "printed after"));
    let line = 1 + new.lines().position(|line| line.contains("held_out")).unwrap();
    let world = World::only(
        &[file("a.ipynb", old.clone()), file("b.ipynb", old)],
        &[file("a.ipynb", new), file("b.ipynb", notebook("fit(train)", "printed again"))],
    );
    let coverage = world.action().run().complete().coverage();
    assert_eq!([&coverage["a.ipynb"], &coverage["b.ipynb"]], ["reviewed", "generated"]);
    assert!(world.model.saw(&format!("+{line}         \"fit(held_out)\"")));
    assert!(["printed before", "printed after", "printed again"].iter().all(|text| !world.model.saw(text)));
}

#[test]
fn a_line_longer_than_a_shard_is_read_in_pieces() {
    let world = World::only(&[], &[file("query.js", format!("first(); {} last();\n", "é(); ".repeat(80_000)))]);
    world.action().input("depth", "quick").run().complete();
    assert!(world.model.saw("first();") && world.model.saw("last();"));
    assert_eq!(world.model.asked("review.errors").len(), 4);
}

#[test]
fn a_change_wholly_set_aside_is_skipped_but_its_secret_counts() {
    let token: String = ('a'..='z').chain('0'..='9').collect();
    let world = World::only(&[file("app.min.js", "a();\n")], &[file("app.min.js", format!("a(\"ghp_{token}\");\n"))]);
    let run = world.action().input("fail-on", "critical").run().expect(3, "skipped");
    assert!(!run.claims_clean() && world.model.asked("review.").is_empty() && !world.published().contains(&token));
    assert_eq!(world.threads().len(), 1);
}

#[test]
fn the_headline_counts_what_was_set_aside() {
    let world = World::with(&[], &[file("yarn.lock", "left-pad@1:\n"), file("logo.png", *b"\x89PNG\0")]);
    world.action().run().complete();
    assert!(world.body().starts_with("**No issues found; 2 files set aside**"), "{}", world.body());
}

#[test]
fn another_tools_filter_that_leaves_nothing_is_named() {
    let world = World::with(&[file(".coderabbit.yaml", "reviews:\n  path_filters: ['docs/**']\n")], &[]);
    let notes = world.action().run().expect(0, "skipped").report()["notes"].to_string();
    assert!(notes.contains(".coderabbit.yaml"), "{notes}");
}

#[test]
fn a_file_that_a_link_replaces_is_read_as_deleted() {
    let world = World::only(&[file("auth.py", "check_quokka()\n")], &[git::symlink("auth.py", "other.py")]);
    world.action().run().complete();
    assert!(world.model.saw("check_quokka()"));
}
