//! The action as a colleague: it notices fixes, remembers a no, and answers.

use crate::harness::job::Action;
use crate::harness::sample::{AFTER, AGENTS, STOCK, faulty_file};
use crate::harness::world::visible;
use crate::harness::*;

fn reviewed(defects: &[&Defect]) -> World {
    let world = World::new();
    world.review(defects);
    world
}

fn push_fix(world: &World) {
    world.push(&[file(STOCK, AFTER.replace("items / 12", "items.div_ceil(12)"))]);
    world.model.finds(&[]);
    world.model.checks(&[(&rounding(), "fixed")]);
}

/// The run that someone's reply in a defect's thread starts.
fn after_reply<'a>(world: &'a World, author: &str, defect: &Defect, words: &str) -> Action<'a> {
    world.action().event(Event::ReviewComment(world.github.reply(author, world.thread_on(defect).id(), words)))
}

fn after_comment<'a>(world: &'a World, author: &str, words: &str) -> Action<'a> {
    world.action().event(Event::IssueComment(world.github.say(author, words)))
}

fn responds(world: &World, action: &str, reply: &str) {
    world.model.on("reply.", [Reply::json(json!({"action": action, "reply": reply}))]);
}

fn last_words(world: &World, defect: &Defect) -> String {
    visible(&world.thread_on(defect).comments.last().unwrap().body).trim().into()
}

fn alerts(run: &Run) -> usize {
    run.sarif()["runs"][0]["results"].as_array().unwrap().len()
}

#[test]
fn one_whole_life_of_a_pull_request() {
    let world = World::new();
    let strict = |action: Action| action.token(CONTENTS_WRITE).input("fail-on", "high").run();
    world.model.finds(&[&rounding(), &bypass(), &blocking()]);
    assert_eq!(alerts(&strict(world.action()).exits(3)), 3);

    push_fix(&world);
    assert_eq!(strict(world.action()).exits(3).output("findings"), "2");
    assert!(world.thread_on(&rounding()).resolved);

    let run = strict(after_reply(&world, MAINTAINER, &bypass(), "/review dismiss the kiosk has no login")).exits(3);
    assert!(alerts(&run) == 1 && world.thread_on(&bypass()).resolved);

    responds(&world, "answer", "It waits for the line.");
    strict(after_reply(&world, AUTHOR, &blocking(), "Why would this block?\n```rust\nfax.send_now()\n```")).exits(3);
    assert_eq!(last_words(&world, &blocking()), "It waits for the line.");
    assert!(world.model.saw("fax.send_now()") && !world.claims_clean());

    let mended = AFTER.replace("items / 12", "items.div_ceil(12)").replace("confirm_by_fax()", "confirm().await");
    world.push(&[file(STOCK, mended)]);
    world.model.checks(&[(&blocking(), "fixed")]);
    assert_eq!(alerts(&strict(world.action()).complete()), 0);
    assert!(world.body().starts_with("**No open findings (1 dismissed)**") && world.reviews().len() == 1);
    assert_eq!(world.threads().iter().map(|thread| thread.resolved).collect::<Vec<_>>(), [true; 3]);
}

#[test]
fn a_fix_is_marked_in_place_once_where_the_token_cannot_resolve() {
    let world = reviewed(&[&rounding()]);
    let theirs = world.github.comment(MAINTAINER, &bypass(), "Is this name right?");
    push_fix(&world);
    for _ in 0..2 {
        assert!(!world.action().run().complete().is_open(&rounding()));
    }
    let thread = world.thread_on(&rounding());
    assert!(!thread.resolved && thread.opening().body.starts_with(&format!("**Fixed in {:.7}", world.head())));
    assert_eq!(thread.opening().body.matches("Fixed in").count(), 1);
    assert_eq!(world.github.state().talk.thread(theirs).unwrap().opening().body, "Is this name right?");
}

#[test]
fn a_fault_that_comes_back_after_its_fix_is_raised_again() {
    let world = reviewed(&[&rounding()]);
    push_fix(&world);
    world.action().run().complete();
    world.push(&[file(STOCK, AFTER)]);
    world.model.finds(&[&rounding()]);
    assert!(world.action().run().complete().is_open(&rounding()) && !world.claims_clean());
}

#[test]
fn a_thread_that_is_resolved_but_not_fixed_is_named_in_one_review() {
    for summary in ["", "off"] {
        let world = reviewed(&[&rounding()]);
        world.github.resolve(world.thread_on(&rounding()).id());
        for path in ["src/mixer.rs", "src/sifter.rs"] {
            let (edit, new) = faulty_file(path);
            world.push(&[edit]);
            world.model.finds(&[&new]);

            assert!(world.action().input("summary", summary).run().complete().is_open(&rounding()));
        }
        let naming = world.reviews().iter().filter(|review| review.body.contains("not fixed")).count();
        assert_eq!(naming, 1, "summary = {summary}\n{}", world.published());
    }
}

#[test]
fn a_refusal_in_plain_words_or_a_withdrawal_closes_the_finding_even_without_a_comment_trigger() {
    for action in ["dismiss", "withdraw"] {
        let world = reviewed(&[&rounding()]);
        world.github.reply(MAINTAINER, world.thread_on(&rounding()).id(), "We only ship full crates.");
        responds(&world, action, "Understood.");
        for _ in 0..2 {
            assert!(!world.action().input("fail-on", "high").run().complete().is_open(&rounding()));
        }
        assert_eq!((world.thread_on(&rounding()).comments.len(), world.model.asked("reply.").len()), (3, 1));
    }
}

#[test]
fn strangers_readers_and_bots_change_nothing() {
    let world = reviewed(&[&rounding()]);
    responds(&world, "dismiss", "Understood.");
    for author in [STRANGER, READER, "helper[bot]"] {
        world.github.reply(author, world.thread_on(&rounding()).id(), "This is intended.");
        after_reply(&world, author, &rounding(), "/review dismiss").run().expect(0, "skipped");
        world.github.say(author, &format!("/review dismiss {STOCK}:{}", rounding().line.unwrap()));
    }
    assert!(world.action().run().complete().is_open(&rounding()) && world.model.asked("").is_empty());
}

#[test]
fn a_dismissed_finding_never_returns_reworded() {
    let world = reviewed(&[&rounding()]);
    after_reply(&world, MAINTAINER, &rounding(), "/review dismiss").run().complete();
    let words = "A partial box is forgotten, leaving leftovers behind.";
    let text = AFTER.replace("items / 12", "items / DOZEN");
    let reworded = Defect::new("leftovers", "design", "RUST-API-001", words, words).on(&text, "items / DOZEN");
    world.push(&[file(STOCK, text)]);
    world.model.finds(&[&reworded]);
    world.model.merges(&reworded, &rounding().mark);
    let run = world.action().input("fail-on", "medium").run().complete();
    assert!(alerts(&run) == 0 && !world.is_listed(&reworded));
    world.assert_posted(&[&rounding()]);
}

#[test]
fn a_finding_without_a_thread_is_dismissed_by_its_place() {
    let world = World::new();
    world.model.finds(&[&rounding(), &bypass()]);
    world.action().input("max-inline", "0").run().complete();
    let place = format!("{STOCK}:{}", rounding().line.unwrap());
    after_comment(&world, MAINTAINER, &format!("/review dismiss `{place}`, as agreed")).run().complete();
    let run = world.action().input("full", "true").run().complete();
    assert!(!run.is_open(&rounding()) && run.is_open(&bypass()));
}

#[test]
fn a_question_gets_one_reply_however_often_it_runs_and_ours_starts_nothing() {
    let world = reviewed(&[&rounding()]);
    responds(&world, "answer", "Thirteen gives one.");
    let question = world.github.reply(AUTHOR, world.thread_on(&rounding()).id(), "For which input?");
    for _ in 0..2 {
        world.action().event(Event::ReviewComment(question)).run().complete();
    }
    let comments = world.thread_on(&rounding()).comments;
    world.action().event(Event::ReviewComment(comments[2].id)).run().expect(0, "skipped");
    assert_eq!((comments.len(), world.model.asked("").len()), (3, 1));
}

#[test]
fn thanks_are_read_once_and_a_reply_stays_within_the_budget() {
    let world = reviewed(&[&rounding()]);
    responds(&world, "none", "");
    after_reply(&world, AUTHOR, &rounding(), "Thanks!").input("max-total-tokens", "100").run();
    assert!(world.model.asked("").is_empty());
    for _ in 0..2 {
        world.action().run().complete();
    }
    assert_eq!((last_words(&world, &rounding()).as_str(), world.model.asked("").len()), ("Thanks!", 1));
}

#[test]
fn review_full_reads_everything_and_review_help_is_answered_once() {
    let world = reviewed(&[&rounding()]);
    let help = world.github.say(MAINTAINER, "/review help");
    for _ in 0..2 {
        world.action().event(Event::IssueComment(help)).env("GITHUB_RUN_ID", "9").run().expect(0, "skipped");
    }
    assert!(world.published().matches("/review full").count() == 1 && world.model.asked("").is_empty());
    after_comment(&world, MAINTAINER, "/review full").run().complete();
    assert_eq!(world.model.agents(), AGENTS);
    world.assert_posted(&[&rounding()]);
}

#[test]
fn a_suggestion_needs_the_exact_range_the_indentation_and_a_file_that_parses() {
    let line = rounding().line.unwrap();
    let cases = [
        ("    items.div_ceil(12)", line, true),
        ("    items.div_ceil(12)\n}", line + 1, true),
        ("items.div_ceil(12)", line, false),
        ("    items.div_ceil(12", line, false),
        ("    items.div_ceil(12)", line + 1, false),
        ("    items.div_ceil(12)", line - 1, false),
        ("    items.div_ceil(12)", u32::MAX, false),
    ];
    for (text, end_line, applies) in cases {
        let (world, defect) = (World::new(), rounding().with("suggestion", text).with("end_line", end_line));
        world.model.finds(&[&defect]);
        world.model.judges(&[(&defect, "confirmed")]);
        world.action().run().complete();
        let thread = world.thread_on(&defect);
        let range = (thread.start_line.or(thread.place.line), thread.place.line);
        assert_eq!(
            thread.opening().body.contains(&format!("```suggestion\n{text}\n```")),
            applies,
            "{text:?} to {end_line}"
        );
        assert_eq!(range, (Some(line), Some(if applies { end_line } else { line })));
    }
}

#[test]
fn language_reaches_every_task_that_writes_for_people() {
    let world = reviewed(&[&rounding(), &bypass()]);
    push_fix(&world);
    world.github.reply(AUTHOR, world.thread_on(&bypass()).id(), "Why?");
    world.action().input("language", "Portuguese").run().complete();
    for step in ["review.", "check.", "reply."] {
        assert!(world.model.asked(step)[0].text.contains("Portuguese"), "{step}");
    }
}

#[test]
fn with_the_summary_off_the_body_is_the_verdict_alone() {
    let world = World::new();
    world.model.finds(&[&rounding()]);
    world.action().input("summary", "off").run().complete();
    world.assert_posted(&[&rounding()]);
    assert!(world.body().trim().lines().count() == 1 && world.model.asked("summary.").is_empty(), "{}", world.body());
}
