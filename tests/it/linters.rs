//! Linters' results as part of the one review.

use crate::harness::git::write;
use crate::harness::job::Action;
use crate::harness::sample::{AFTER, AGENTS, BEFORE, HEADER, STOCK};
use crate::harness::*;

const REPORT: &str = "reports/lint.json";

fn report(defects: &[&Defect]) -> String {
    let entry = |defect: &&Defect| {
        let location =
            json!({"path": format!("/runner/depot/{}", defect.file), "range": {"start": {"line": defect.line}}});
        json!({"message": defect.issue, "location": location, "severity": "ERROR", "code": {"value": format!("no-{}", defect.mark)}})
    };
    json!({"diagnostics": Vec::from_iter(defects.iter().map(entry))}).to_string()
}

fn linted(action: Action, defects: &[&Defect]) -> Run {
    let job = action.input("lint-results", "reports/*.json").ready();
    write(&job.workspace.join(REPORT), report(defects));
    job.run()
}

#[test]
fn results_on_changed_lines_are_posted_unverified_and_the_agents_are_told() {
    let world = World::new();
    let old = blocking().on(AFTER, "shelf.level == 0");
    let run = linted(world.action(), &[&bypass(), &old]).complete();
    world.assert_posted(&[&bypass()]);
    assert_eq!((run.entry(&bypass())["agent"].as_str(), run.output("findings")), (Some("lint"), "1"));
    assert_eq!(world.model.readers_of(&bypass().issue), AGENTS);
    assert!(!world.model.saw(&old.mark) && world.model.asked("verify.").is_empty());
}

#[test]
fn line_numbers_of_the_trial_merge_are_carried_to_the_head() {
    let world = World::new();
    world.github.state().pull.advance_base(&[file(STOCK, format!("{HEADER}{BEFORE}"))]);
    linted(world.action().without_model(), &[&bypass().shifted(3)]).expect(0, "limited");
    world.assert_posted(&[&bypass()]);
}

#[test]
fn a_result_stays_open_until_the_linter_has_seen_the_file_and_is_silent() {
    let world = World::new();
    let strict = || world.action().without_model().input("fail-on", "high");
    linted(strict(), &[&bypass()]).exits(3);
    linted(strict(), &[&bypass()]).exits(3);
    // No results at all, a glob that matches none, and results for the default branch.
    strict().run().exits(3);
    assert!(strict().input("lint-results", "reports/*").run().exits(3).log().contains("No file matches"));
    linted(strict().event(Event::IssueComment(world.github.say(MAINTAINER, "/review"))), &[]).exits(3);
    linted(strict(), &[]).expect(0, "limited");
    world.assert_posted(&[&bypass()]);
}

#[test]
fn what_a_linter_and_an_agent_both_found_is_said_once_on_later_pushes_too() {
    let world = World::new();
    let result = Defect::new("truncation", "lint", "", "Possible truncation.", "").on(AFTER, "items / 12");
    world.model.finds(&[&rounding()]);
    world.model.judges(&[(&rounding(), "confirmed")]);
    world.model.merges(&result, &rounding().mark);
    let lower = || world.action().input("severities", "no-truncation=medium");
    assert_eq!(linted(lower(), &[&result]).complete().output("findings"), "1");
    world.push(&[file("NOTES.md", "Notes\n")]);
    world.model.finds(&[]);
    assert_eq!(linted(lower(), &[&result]).complete().output("findings"), "1");
    world.assert_posted(&[&rounding()]);
}

#[test]
fn results_that_the_change_brings_along_are_not_believed() {
    let world = World::with(&[], &[file(REPORT, report(&[&bypass()]))]);
    let run = world.action().without_model().input("lint-results", "reports/*").run().expect(0, "limited");
    assert!(run.output("findings") == "0" && world.body().contains("is part of the change"));
}

#[test]
fn a_missing_or_broken_file_is_refused_before_anything_is_spent() {
    let world = World::new();
    for content in [None, Some("{\"runs\": [")] {
        let job = world.action().input("lint-results", REPORT).ready();
        content.inspect(|content| write(&job.workspace.join(REPORT), content));
        assert!(job.run().exits(64).log().contains(REPORT));
    }
    assert!(world.model.asked("").is_empty());
    let outside = World::with(&[file(sample::CONFIG, "lint-results = [\"../results.json\"]")], &[]);
    assert!(outside.action().run().exits(64).log().contains("stay inside"));
}

#[test]
fn results_behind_a_link_are_not_believed() {
    let world = World::with(&[], &[git::symlink("reports", "data"), file("data/lint.json", report(&[&bypass()]))]);
    let run = world.action().without_model().input("lint-results", "reports/*").run().expect(0, "limited");
    assert!(run.output("findings") == "0" && world.body().contains("symbolic link"));
}

#[test]
fn one_linters_silence_closes_nothing_of_anothers() {
    let named = |linter: &str, defects: &[&Defect]| {
        let mut report: Value = serde_json::from_str(&report(defects)).unwrap();
        report["source"] = json!({"name": linter});
        report.to_string()
    };
    let world = World::new();
    let open = |reports: &[(&str, String)]| {
        let job = world.action().without_model().input("lint-results", "reports/*").ready();
        reports.iter().for_each(|(name, content)| write(&job.workspace.join("reports").join(name), content));
        let run = job.run().expect(0, "limited");
        run.output("findings").to_owned()
    };
    assert_eq!(open(&[("a", named("vet", &[&bypass()])), ("b", report(&[&rounding()]))]), "2");
    assert_eq!(open(&[("a", named("other", &[])), ("c", report(&[]))]), "2");
    // A linter is known by its name or, if it gives none, by its file.
    assert_eq!(open(&[("c", named("vet", &[]))]), "1");
    assert_eq!(open(&[("b", report(&[]))]), "0");
}

#[test]
fn a_message_stays_text_and_a_coding_agent_is_told_its_rule() {
    let message = "- Pass *args and **kwargs of `__new__` to __init__<T>";
    let escaped = r"\- Pass \*args and \*\*kwargs of `__new__` to \_\_init\_\_&lt;T>";
    for max_inline in ["1", "0"] {
        let world = World::new();
        linted(world.action().input("max-inline", max_inline), &[&Defect { issue: message.into(), ..bypass() }])
            .complete();
        assert!(world.published().contains(escaped), "{}", world.published());
        assert!(world.body().contains(&format!("(High, linter's rule no-nameless): {message}")), "{}", world.body());
    }
}
