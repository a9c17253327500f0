//! What later steps get: outputs, the step summary, `findings.json` and SARIF.

use crate::harness::github::NUMBER;
use crate::harness::sample::{AFTER, HEADER, STOCK, faulty_file};
use crate::harness::*;

/// The path, line and fingerprint of each result, sorted.
fn results(sarif: &Value) -> Vec<(String, u64, String)> {
    let read = |result: &Value| {
        let place = &result["locations"][0]["physicalLocation"];
        let fingerprint = result["partialFingerprints"]["primaryLocationLineHash"].as_str()?;
        Some((
            place["artifactLocation"]["uri"].as_str()?.into(),
            place["region"]["startLine"].as_u64().unwrap_or(1),
            fingerprint.into(),
        ))
    };
    let results = sarif["runs"][0]["results"].as_array().unwrap().iter();
    let mut results: Vec<_> =
        results.map(|result| read(result).unwrap_or_else(|| panic!("incomplete: {result}"))).collect();
    results.sort();
    results
}

#[test]
fn the_outputs_describe_the_run() {
    let world = World::new();
    world.github.comment(MAINTAINER, &rounding(), &rounding().comment);
    world.model.finds(&[&rounding(), &bypass()]);
    let run = world.action().run().complete();
    let expected = [
        ("findings", "2".into()),
        ("posted", "1".into()),
        ("head-sha", world.head()),
        ("ref", format!("refs/pull/{NUMBER}/head")),
        ("findings-file", "reviewer-findings.json".into()),
        ("sarif-file", "reviewer.sarif".into()),
        ("tokens", world.model.bill().tokens().to_string()),
    ];
    for (name, value) in expected {
        assert_eq!(run.output(name), value, "the output {name}");
    }
    assert!(run.output("review-url").ends_with(&format!("#pullrequestreview-{}", world.reviews()[0].id)));
    assert!(run.output("cost").parse::<f64>().unwrap() > 0.0);
}

#[test]
fn an_empty_input_means_its_default() {
    let world = World::new();
    world.model.finds(&[&bypass()]);
    let names = "pr-number command max-total-tokens max-cost deadline min-severity max-inline fail-on verify full \
                 dry-run work-dir sarif-file upload-sarif mode drafts exclude instance model-headers ca-file";
    names.split(' ').fold(world.action(), |action, name| action.input(name, "")).run().complete();
    world.assert_posted(&[&bypass()]);
}

#[test]
fn findings_json_accounts_for_the_finding_and_every_line() {
    let world = World::new();
    world.model.finds(&[&bypass()]);
    let run = world.action().run().complete();
    let (report, entry) = (run.report(), run.entry(&bypass()));
    assert_eq!(report["schema_version"], 1);
    let fields = ["id", "agent", "file", "line", "side", "severity", "outcome"].map(|field| entry[field].clone());
    assert_eq!(json!(fields), json!([bypass().id, "security", STOCK, bypass().line, "RIGHT", "high", "posted"]));
    let changed = AFTER.lines().count() + 2 - sample::BEFORE.lines().count();
    assert_eq!(report["coverage"]["changed_lines"], changed);
    assert_eq!(report["coverage"]["reviewed_lines"], changed);
}

#[test]
fn the_summary_names_open_findings_and_files_not_reviewed() {
    let world = World::with(&[], &[file("docs/floor.png", *b"\x89PNG\0\0")]);
    world.model.finds(&[&bypass()]);
    let run = world.action().run().complete();
    assert!(run.summary.contains(&bypass().mark) && run.summary.contains("floor.png"), "{}", run.summary);
}

#[test]
fn fail_on_fails_the_step_at_its_severity_and_still_posts() {
    let world = World::new();
    world.model.finds(&[&bypass()]);
    world.action().input("fail-on", "High").run().expect(3, "complete");
    world.assert_posted(&[&bypass()]);
    world.action().input("fail-on", "critical").run().exits(0);
}

#[test]
fn sarif_holds_what_code_scanning_requires_and_is_not_uploaded_unasked() {
    let world = World::new();
    world.model.finds(&[&bypass(), &underflow(), &layering()]);
    let run = world.action().input("sarif-file", "reports/review.sarif").run().complete();
    let sarif = run.sarif();
    assert_eq!((run.output("sarif-file"), results(&sarif).len()), ("reports/review.sarif", 3));
    assert!(sarif["version"] == "2.1.0" && sarif["$schema"].is_string());
    for rule in sarif["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap() {
        for field in ["shortDescription", "fullDescription", "help"] {
            assert!(rule[field]["text"].as_str().is_some_and(|text| !text.is_empty()), "{field} of {rule}");
        }
    }
    assert!(world.github.state().uploads.is_empty());
}

#[test]
fn a_fingerprint_depends_on_neither_line_nor_wording() {
    let fingerprint = |text: String, defect: Defect| {
        let world = World::only(&[], &[file(STOCK, text)]);
        world.model.finds(&[&defect]);
        results(&world.action().run().complete().sarif()).remove(0).2
    };
    let moved = bypass().shifted(3).saying("It was always so.");
    assert_eq!(fingerprint(AFTER.into(), bypass()), fingerprint(format!("{HEADER}{AFTER}"), moved));
}

#[test]
fn an_upload_targets_the_head_and_keeps_earlier_alerts_open() {
    let world = World::new();
    world.review(&[&bypass()]);
    let (added, defect) = faulty_file("src/mixer.rs");
    world.push(&[file(STOCK, format!("{HEADER}{AFTER}")), added]);
    world.model.finds(&[&defect]);
    world.action().input("upload-sarif", "true").run().complete();
    let upload = world.github.state().uploads.remove(0);
    assert_eq!((upload.commit, upload.reference), (world.head(), format!("refs/pull/{NUMBER}/head")));
    let places: Vec<_> = results(&upload.sarif).into_iter().map(|(path, line, _)| (path, Some(line as u32))).collect();
    assert_eq!(places, [(defect.file, defect.line), (STOCK.into(), bypass().shifted(3).line)]);
}

#[test]
fn built_in_checks_have_a_sarif_category_of_their_own() {
    let world = World::new();
    let category = |run: Run| {
        run.sarif()["runs"][0]["automationDetails"]["id"].as_str().unwrap().rsplit_once('/').unwrap().0.to_string()
    };
    assert_ne!(category(world.action().without_model().run()), category(world.action().run()));
}
