//! What task files have in common: their shared part, and the ids of findings.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::harness::sample::AGENTS;
use crate::harness::*;

fn task(work: &Path, id: &str) -> String {
    fs::read_to_string(work.join(format!("tasks/{id}.md"))).unwrap()
}

#[test]
fn a_task_is_whole_from_the_shared_part_and_the_line_that_is_named() {
    let world = World::new();
    let clone = world.clone_branch();
    let prepared = world.cli(&["prepare", "--local"]).within(&clone.path).without_model().run().exits(0);
    let work = prepared.work_dir();
    git::write(&work.join("out/review.errors.1.json"), Reply::findings(&[&rounding()]).text);
    let first = task(&work, "review.errors.1");

    let finalize = ["finalize", work.to_str().unwrap(), "--format", "json"];
    let waiting = world.cli(&finalize).within(&clone.path).without_model().run().exits(4).report();
    let part = &waiting["shared_parts"][0];
    let (name, line) = (part["name"].as_str().unwrap(), part["own_line"].as_u64().unwrap() as usize);
    assert_eq!(part["tasks"].as_array().unwrap().len(), AGENTS.len() - 1);
    for notice in [&prepared.stderr, first.lines().next().unwrap()] {
        assert!(notice.contains(name) && notice.contains(&format!("line {line}")), "{notice}");
    }
    let shared: String = first.split_inclusive('\n').take(line - 1).collect();
    assert!(shared.contains(&bypass().quote) && !shared.contains("Already found"));
    for agent in AGENTS.iter().filter(|agent| **agent != "errors") {
        let text = task(&work, &format!("review.{agent}.1"));
        let own = text.strip_prefix(&shared).expect("the task starts with the shared part");
        assert!(own.lines().next().unwrap().contains("Already found") && !own.contains(&bypass().quote), "{own}");
    }
}

#[test]
fn a_finding_has_one_id_in_every_task() {
    let world = World::new();
    let defects = [&bypass(), &rounding(), &blocking(), &underflow()];
    world.model.finds(&defects);
    world.action().run().complete();
    let prompts = [world.model.asked("verify."), world.model.asked("merge.")].concat();
    assert!(prompts.len() >= 3, "both waves must have found something");
    let ids_of = |defect: &Defect| {
        BTreeSet::from_iter(prompts.iter().filter_map(|prompt| prompt.block("finding", &defect.mark)))
    };
    let mut ids: Vec<String> = defects.into_iter().flat_map(ids_of).collect();
    ids.sort();
    assert_eq!(ids, ["F1", "F2", "F3", "F4"]);
}

#[test]
fn a_verdict_is_kept_and_stays_with_its_finding_when_other_findings_shift_the_ids() {
    let world = World::new();
    let (clone, work) = (world.clone_branch(), world.folder("work"));
    let local = || {
        world.model.judges(&[(&bypass(), "rejected"), (&rounding(), "confirmed"), (&underflow(), "confirmed")]);
        let args = ["local", "--work-dir", work.to_str().unwrap(), "--format", "json"];
        world.cli(&args).within(&clone.path).run().exits(0)
    };
    world.model.finds(&[&rounding(), &bypass()]);
    local();
    assert!(task(&work, "verify.2").contains("<finding id=\"F2\">"));

    git::write(&work.join("out/review.errors.1.json"), Reply::findings(&[&rounding(), &underflow()]).text);
    world.model.forget();
    let run = local();
    assert!(world.model.asked("verify.2").is_empty() && world.model.asked("verify.1").len() == 1);
    assert!(!run.is_open(&bypass()) && run.is_open(&rounding()) && run.is_open(&underflow()));
}

#[test]
fn a_task_that_waits_for_its_answer_keeps_its_ids_when_other_findings_shift_them() {
    let world = World::new();
    let (clone, work) = (world.clone_branch(), world.folder("work"));
    world.model.finds(&[&rounding(), &bypass()]);
    world.cli(&["local", "--work-dir", work.to_str().unwrap()]).within(&clone.path).run().exits(0);
    fs::remove_file(work.join("out/verify.2.json")).unwrap();
    git::write(&work.join("out/review.errors.1.json"), Reply::findings(&[&rounding(), &underflow()]).text);
    world.cli(&["finalize", work.to_str().unwrap()]).within(&clone.path).without_model().run().exits(4);
    assert!(task(&work, "verify.2").contains("<finding id=\"F2\">"));
}

/// 1.0.0 numbered each task's findings from 1, and recorded no numbers.
#[test]
fn an_answer_with_no_ids_on_record_counts_its_findings_from_1() {
    let world = World::new();
    let (clone, work) = (world.clone_branch(), world.folder("work"));
    let local = ["local", "--work-dir", work.to_str().unwrap(), "--format", "json"];
    world.model.finds(&[&rounding(), &bypass()]);
    assert!(world.cli(&local).within(&clone.path).run().exits(0).is_open(&bypass()));

    let hashes = fs::read_to_string(work.join("tasks/verify.2.hash")).unwrap();
    git::write(&work.join("tasks/verify.2.hash"), hashes.rsplit_once('\n').unwrap().0);
    let verdicts = json!({"verdicts": [{"finding": "F1", "verdict": "rejected"}]});
    git::write(&work.join("out/verify.2.json"), verdicts.to_string());
    let finalize = ["finalize", work.to_str().unwrap(), "--format", "json"];
    let run = world.cli(&finalize).within(&clone.path).without_model().run().exits(0);
    assert!(!run.is_open(&bypass()) && run.is_open(&rounding()));
}
