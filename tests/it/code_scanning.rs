//! What code scanning makes of our SARIF: an alert's grade, its help, and which tool it belongs to.

use crate::harness::sample::STOCK;
use crate::harness::*;

/// The rule of the result on a defect.
fn rule_of(sarif: &Value, defect: &Defect) -> Value {
    let run = &sarif["runs"][0];
    let is_on_defect = |result: &&Value| result["message"]["text"].as_str().unwrap().contains(&defect.mark);
    let result = run["results"].as_array().unwrap().iter().find(is_on_defect).unwrap();
    let rules = run["tool"]["driver"]["rules"].as_array().unwrap();
    rules.iter().find(|rule| rule["id"] == result["ruleId"]).unwrap().clone()
}

#[test]
fn security_findings_of_one_rule_each_keep_their_severity() {
    let grades = [
        ("critical", "RUST-SEC-001", "9.5"),
        ("high", "RUST-SEC-001/high", "8.0"),
        ("medium", "RUST-SEC-001/medium", "5.5"),
        ("low", "RUST-SEC-001/low", "2.0"),
    ];
    let (text, defects) = module("src/mixers.rs", grades.len());
    let world = World::only(&[], &[file("src/mixers.rs", text)]);
    let graded = |(defect, (severity, ..)): (Defect, (&'static str, _, _))| Defect {
        id: "RUST-SEC-001".into(),
        agent: "security".into(),
        ..defect.severity(severity)
    };
    let defects: Vec<Defect> = defects.into_iter().zip(grades).map(graded).collect();
    world.model.finds(&defects.iter().collect::<Vec<_>>());
    let sarif = world.action().run().complete().sarif();
    for (defect, (_, id, score)) in defects.iter().zip(grades) {
        let rule = rule_of(&sarif, defect);
        assert_eq!(json!([rule["id"], rule["properties"]["security-severity"]]), json!([id, score]));
    }
}

#[test]
fn help_is_for_people_and_holds_nothing_of_the_prompt() {
    let rule =
        "---\nagents: [errors]\ntitle: Crates are counted whole\n---\nFlag any division that drops a remainder.\n";
    let world = World::with(&[file(".review/rules/whole-crates.md", rule)], &[]);
    let defect = Defect { id: "whole-crates".into(), ..rounding() };
    world.model.finds(&[&defect]);
    let sarif = world.action().run().complete().sarif();
    let rule = rule_of(&sarif, &defect);
    for words in ["Crates are counted whole.", "/review dismiss", "reviewer:ignore whole-crates", "rules show"] {
        assert!(rule["help"]["text"].as_str().unwrap().contains(words), "{rule}");
    }
    assert!(rule["id"] == "whole-crates" && rule["properties"]["security-severity"].is_null(), "{rule}");
    assert!(world.model.saw("drops a remainder") && !sarif.to_string().contains("drops a remainder"));
}

#[test]
fn an_audit_is_a_tool_of_its_own() {
    let rule = format!("```mdl\nrule no-halves: No halves\n  Flag half crates.\n  files: {STOCK}\n```\n");
    let world = World::with(&[file("rules.mdl", rule)], &[]);
    let uploading = || world.action().input("upload-sarif", "true");
    uploading().event(Event::Push).checkout(Checkout::Full).input("command", "audit").run().complete();
    uploading().run().complete();
    let series = |upload: &github::Upload| {
        let run = &upload.sarif["runs"][0];
        json!([run["tool"]["driver"]["name"], run["automationDetails"]["id"]])
    };
    let uploads: Vec<Value> = world.github.state().uploads.iter().map(series).collect();
    assert_eq!(uploads, [json!(["reviewer-audit", "reviewer-audit/"]), json!(["reviewer", "reviewer/"])]);
}

#[test]
fn a_forbidden_upload_is_a_warning_that_names_its_own_permission() {
    let world = World::new();
    let run = world.action().token(READ_ONLY).input("upload-sarif", "true").run().complete();
    let warning = run.commands().into_iter().find(|line| line.starts_with("::warning::SARIF")).unwrap();
    assert!(warning.contains("security-events: write") && !warning.contains("pull-requests"), "{warning}");
}
