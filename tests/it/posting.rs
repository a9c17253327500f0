//! What a first review looks like, and where its comments sit.

use crate::harness::sample::{AFTER, AGENTS, STOCK, faulty_file};
use crate::harness::*;

#[test]
fn one_review_on_the_head_holds_every_comment() {
    let world = World::new();
    let defects = [&rounding(), &bypass(), &blocking(), &swappable(), &untested()];
    world.review(&defects);
    world.assert_posted(&defects);
    assert_eq!(world.reviews().iter().map(|review| &review.commit).collect::<Vec<_>>(), [&world.head()]);
    assert!(!world.claims_clean());
    assert!(world.threads().iter().all(|thread| thread.opening().body.trim_end().ends_with("-->")));
}

#[test]
fn a_change_is_clean_once_all_seven_agents_have_read_it() {
    let world = World::new();
    let run = world.action().run().complete();
    assert_eq!(world.model.readers_of(&rounding().quote), AGENTS);
    assert_eq!(world.model.readers_of(&underflow().quote), AGENTS);
    world.assert_posted(&[]);
    assert!(world.claims_clean() && run.claims_clean());
}

#[test]
fn a_removed_line_takes_its_comment_on_the_left() {
    let world = World::new();
    world.review(&[&underflow()]);
    world.assert_posted(&[&underflow()]);
}

#[test]
fn comments_on_whole_files_join_the_same_review() {
    let (retired, defect) = faulty_file("src/retired.rs");
    let on_deleted = Defect { line: None, ..defect.unquoted() };
    let world = World::with(&[retired], &[deleted("src/retired.rs")]);
    let defects = [&layering(), &on_deleted, &bypass()];
    world.review(&defects);
    world.assert_posted(&defects);
    assert_eq!(world.reviews().len(), 1);
}

#[test]
fn an_older_server_gets_a_comment_on_a_whole_file_apart_from_the_review() {
    let world = World::new();
    world.github.state().lacks_file_threads = true;
    world.github.after(|call| call.writes() && call.path.ends_with("/comments"), fault::bad_gateway());
    world.review(&[&layering(), &bypass()]);
    world.assert_posted(&[&layering(), &bypass()]);
    assert!(!world.is_listed(&layering()));
}

#[test]
fn a_renamed_file_goes_by_its_new_path_on_both_sides() {
    let (padding, _) = module("padding", 20);
    let base = [file(STOCK, format!("{}{padding}", sample::BEFORE))];
    let world = World::only(&base, &[deleted(STOCK), file("src/shelf.rs", format!("{AFTER}{padding}"))]);
    let defects = [&underflow().in_file("src/shelf.rs"), &bypass().in_file("src/shelf.rs")];
    world.review(&defects);
    world.assert_posted(&defects);
}

#[test]
fn a_quote_corrects_a_wrong_line_number() {
    let world = World::new();
    world.review(&[&bypass().shifted(4)]);
    world.assert_posted(&[&bypass()]);
}

#[test]
fn a_finding_off_the_changed_lines_is_never_moved_onto_them() {
    let world = World::new();
    let (on_context, past_the_end) = (rounding().on(AFTER, "shelf.level == 0"), blocking().unquoted().shifted(500));
    world.model.finds(&[&on_context, &past_the_end]);
    let run = world.action().run().complete();
    world.assert_posted(&[]);
    for defect in [&on_context, &past_the_end] {
        let entry = run.entry(defect);
        assert!(entry["outcome"] == "listed" && entry["open"] == true, "{entry}");
    }
}

#[test]
fn findings_below_min_severity_stay_in_the_reports() {
    let world = World::new();
    let (low, medium) = (swappable().severity("Low"), rounding().severity("MEDIUM"));
    world.model.finds(&[&low, &medium]);
    let run = world.action().run().complete();
    world.assert_posted(&[&medium]);
    assert_eq!(run.outcome(&low), "reported");
}

#[test]
fn past_max_inline_the_least_severe_are_listed() {
    let world = World::new();
    let (critical, medium) = (untested().severity("critical"), rounding().severity("medium"));
    world.model.finds(&[&medium, &bypass(), &critical]);
    let run = world.action().input("max-inline", "2").run().complete();
    world.assert_posted(&[&critical, &bypass()]);
    assert!(world.is_listed(&medium));
    assert_eq!(run.outcome(&medium), "listed");
}

#[test]
fn a_dry_run_reports_and_writes_nothing_to_github() {
    let world = World::new();
    world.model.finds(&[&bypass()]);
    let run = world.action().input("dry-run", "true").input("upload-sarif", "true").run().complete();
    assert!(run.is_open(&bypass()) && !world.wrote_to_github());
}

#[test]
fn model_text_notifies_nobody_and_hides_nothing() {
    let world = World::new();
    let image = format!("![chart]({}/chart.png)", world.github.url());
    world.review(&[&bypass().saying(&format!("Ask @marta about #317. {image} <!-- smuggled -->"))]);
    world.assert_posted(&[&bypass()]);
    // GitHub links nothing inside code spans.
    let prose: String = world.published().split('`').step_by(2).collect();
    for live in [" @marta", " #317", " ![chart](", " <!-- smuggled"] {
        assert!(!prose.contains(live), "{live} is live in\n{prose}");
    }
}

#[test]
fn a_suggestion_never_changes_the_files_indent() {
    let world = World::only(&[], &[file(STOCK, AFTER.replace("    ", "\t"))]);
    world.review(&[&rounding().with("suggestion", "    items.div_ceil(12)").with("end_line", rounding().line)]);
    let body = world.thread_on(&rounding()).opening().body.clone();
    assert!(!body.contains("```suggestion") || body.contains("```suggestion\n\titems.div_ceil(12)\n```"), "{body}");
}

#[test]
fn only_a_fix_that_parses_is_offered_as_a_suggestion() {
    let world = World::new();
    let sound = rounding().with("suggestion", "    items.div_ceil(12)").with("end_line", rounding().line);
    let broken = bypass().with("suggestion", "    (clerk == shelf.owner").with("end_line", bypass().line);
    world.model.finds(&[&sound, &broken]);
    world.model.judges(&[(&sound, "confirmed"), (&broken, "confirmed")]);
    world.action().run().complete();
    assert!(world.thread_on(&sound).opening().body.contains("```suggestion\n    items.div_ceil(12)\n```"));
    assert!(!world.thread_on(&broken).opening().body.contains("```suggestion"));
}

#[test]
fn the_language_reaches_the_agents_and_a_model_can_write_the_summary() {
    let world = World::new();
    world.model.finds(&[&bypass()]);
    world.model.on("summary.", [Reply::json(json!({"summary": "Tilaukset lisätään."}))]);
    world.action().input("language", "Finnish").input("summary", "model").run().complete();
    assert_eq!(world.model.readers_of("Finnish"), AGENTS);
    assert!(world.body().contains("Tilaukset lisätään."));
}

#[test]
fn two_instances_never_edit_each_others_review() {
    let world = World::new();
    world.model.finds(&[&bypass()]);
    world.action().input("instance", "strict").run().complete();
    let first = world.reviews().remove(0);
    world.model.finds(&[&rounding()]);
    world.action().input("instance", "lenient").run().complete();
    world.assert_posted(&[&bypass(), &rounding()]);
    assert_eq!(world.reviews()[0], first);
}

#[test]
fn a_dry_run_shows_the_comments_and_the_body_that_a_real_one_posts() {
    let world = World::new();
    world.model.finds(&[&rounding()]);
    let shown = world.action().input("dry-run", "true").run().complete().stderr;
    assert!(world.threads_on(&rounding()).is_empty());
    assert!(
        ["On src/stock.rs:", &rounding().mark, "1 open finding"].iter().all(|text| shown.contains(text)),
        "{shown}"
    );
}

#[test]
fn a_typo_in_the_path_is_mended_by_the_quote() {
    let world = World::new();
    world.model.finds(&[&rounding().in_file("src/stcok.rs")]);
    world.action().run().complete();
    world.assert_posted(&[&rounding()]);
}
