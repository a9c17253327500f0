//! Suggestions in each language, and the related code that each agent's prompt holds.

use crate::harness::sample::{AGENTS, word};
use crate::harness::*;

/// Whether a fix of the line that holds `old` is posted as a suggestion.
fn offered(cases: &[(&str, &str, &str)]) -> Vec<bool> {
    let files: Vec<Edit> = cases.iter().map(|(path, text, _)| file(path, *text)).collect();
    let defect = |(path, text, fix): &(&str, &str, &str)| {
        let mark = word(path);
        let issue = format!("The {mark} of {} is {}.", word((path, 1)), word((path, 2)));
        let defect = Defect::new(&mark, "errors", "GEN-LOGIC-001", &issue, &issue).on(text, "old").in_file(path);
        let line = defect.line;
        defect.with("suggestion", *fix).with("end_line", line)
    };
    let defects: Vec<Defect> = cases.iter().map(defect).collect();
    let world = World::only(&[], &files);
    world.model.finds(&Vec::from_iter(&defects));
    world.model.judges(&Vec::from_iter(defects.iter().map(|defect| (defect, "confirmed"))));
    world.action().run().complete();
    defects.iter().map(|defect| world.thread_on(defect).opening().body.contains("```suggestion")).collect()
}

#[test]
fn a_suggestion_must_parse_wherever_there_is_a_grammar() {
    let files = [
        ("A.java", "class A {\n  void a() {\n    old(1);\n  }\n}\n"),
        ("a.kt", "fun a() {\n    old(1);\n}\n"),
        ("a.c", "void a(void) {\n    old(1);\n}\n"),
        ("a.h", "class SHOP_API A {\n  void a() {\n    old(1);\n  }\n};\n"),
        ("A.cs", "class A {\n  void B() {\n    old(1);\n  }\n}\n"),
        ("a.rb", "def a\n    old(1);\nend\n"),
        ("a.php", "<?php\nfunction a() {\n    old(1);\n}\n"),
        ("a.swift", "func a() {\n    old(1);\n}\n"),
    ];
    for (fix, script_fix, expected) in [("    fresh(2);", "fresh \"$1\"", true), ("    fresh(2;", "fresh \"$1", false)]
    {
        let mut cases = Vec::from(files.map(|(path, text)| (path, text, fix)));
        cases.push(("bin/deploy", "#!/bin/sh\nold 1\n", script_fix));
        assert_eq!(offered(&cases), [expected; 9], "{fix}");
    }
}

#[test]
fn without_a_grammar_the_other_checks_decide_on_a_suggestion() {
    let text = "function a()\n  old(1)\nend\n";
    assert_eq!(offered(&[("a.lua", text, "  fresh(2)"), ("b.lua", text, "fresh(2)")]), [true, false]);
}

fn ledger_world(others: &[Edit]) -> World {
    let ledger = |body: &str| {
        file("shop/Ledger.java", format!("class Ledger {{\n  public void settleAll() {{\n    {body}\n  }}\n}}\n"))
    };
    World::only(&[&[ledger("")], others].concat(), &[ledger("Cards.chargeCard(text(\"cart.title\"));")])
}

#[test]
fn every_agent_sees_the_definition_and_one_sees_what_only_it_needs() {
    let world = ledger_world(&[
        file("shop/Cards.java", "class Cards {\n  static void chargeCard(String why) {\n    the_callee();\n  }\n}\n"),
        file("shop/Draft.java", "class Draft {\n  public void settleAll() {\n    the_sibling();\n  }\n}\n"),
        file("messages.properties", "cart.title=The translation\n"),
        file("pom.xml", "<arg>-Werror</arg>\n"),
    ]);
    world.action().run().complete();
    assert_eq!(world.model.readers_of("the_callee"), AGENTS);
    for (text, agent) in [("the_sibling", "toolkit"), ("The translation", "architecture"), ("-Werror", "tests")] {
        assert_eq!(world.model.readers_of(text), [agent]);
    }
    world.model.forget();
    world.action().input("depth", "quick").run().complete();
    assert!(world.model.saw("the_callee") && world.model.saw("The translation"));
}

#[test]
fn related_code_holds_no_secret_and_nothing_excluded() {
    let world = ledger_world(&[
        file("shop/Cards.java", "class Cards {\n  static void chargeCard(String why) {\n    the_callee();\n  }\n}\n"),
        file("app.properties", "cart.title=Cart\ndb.password=plain words\n"),
    ]);
    world.action().input("exclude", "**/Cards.java").run().complete();
    assert!(world.model.saw("db.password=") && !world.model.saw("plain words") && !world.model.saw("the_callee"));
}

#[test]
fn long_instructions_make_shards_smaller_so_that_no_prompt_passes_50000_tokens() {
    let lines =
        |count: usize| (0..count).map(|line| format!("Line {line} says nothing much at all.\n")).collect::<String>();
    let change = ["a.cfg", "b.cfg", "c.cfg"].map(|path| file(path, lines(1200)));
    let world = World::only(&[file("AGENTS.md", lines(2000))], &change);
    assert!(world.action().run().complete().claims_clean());
    let longest = world.model.asked("review.").iter().map(|prompt| prompt.tokens()).max().unwrap();
    assert!((30_000..=50_000).contains(&longest), "{longest}");
}

#[test]
fn a_spare_end_and_broken_json_are_not_suggested() {
    let (ruby, json) = ("def a\n  old(1)\nend\n", "{\n  \"old(1)\": 1,\n  \"b\": 2\n}\n");
    let cases = [
        ("a.rb", ruby, "  fresh(2)\nend"),
        ("b.rb", ruby, "  if ready\n    old(1)\n  end"),
        ("a.json", json, "  \"a\": 2"),
        ("b.json", json, "  \"a\": 2,"),
    ];
    assert_eq!(offered(&cases), [false, true, false, true]);
}
