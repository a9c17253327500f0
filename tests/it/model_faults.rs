//! A model that fails is retried where that helps, and never passes for one that found nothing.

use crate::harness::model::CLAUDE;
use crate::harness::relay;
use crate::harness::*;

#[test]
fn passing_faults_are_retried() {
    let world = World::new();
    let faults = [
        (rounding(), Reply::failure(Failure::RateLimit)),
        (bypass(), Reply::failure(Failure::Overloaded)),
        (blocking(), Reply::broken(Ending::Cut)),
        (swappable(), Reply::broken(Ending::Error)),
        (untested(), Reply::text("{\"findings\": [{\"id\":")),
    ];
    for (defect, fault) in &faults {
        world.model.on(&format!("review.{}.", defect.agent), [fault.clone(), Reply::findings(&[defect])]);
    }
    world.action().run().complete();
    world.assert_posted(&faults.each_ref().map(|(defect, _)| defect));
}

#[test]
fn a_lasting_fault_makes_the_run_partial_and_what_was_found_is_posted() {
    let faults = [
        Reply::broken(Ending::Refusal),
        Reply::broken(Ending::OutputLimit),
        Reply::text("Looks good to me."),
        Reply::failure(Failure::Overloaded),
    ];
    for fault in faults {
        let world = World::new();
        world.model.finds(&[&rounding()]);
        world.model.on("review.security.", [fault]);
        let run = world.action().input("upload-sarif", "true").run().expect(1, "partial");
        world.assert_posted(&[&rounding()]);
        assert!(world.body().contains("security"), "the failed agent is not named: {}", world.body());
        assert_eq!(run.coverage()[sample::STOCK], "incomplete");
        assert!(run.output("sarif-file").is_empty() && world.github.state().uploads.is_empty());
    }
}

#[test]
fn a_truncated_or_refused_answer_is_not_clean_from_openai_either() {
    for (chat_only, ending) in
        [false, true].into_iter().flat_map(|chat| [(chat, Ending::OutputLimit), (chat, Ending::Refusal)])
    {
        let world = World::new();
        world.model.state().chat_only = chat_only;
        world.model.on("review.design.", [Reply::broken(ending)]);
        let run = world.action().openai().checkout(Checkout::Absent).run().expect(1, "partial");
        assert!(!run.claims_clean() && !world.claims_clean());
    }
}

#[test]
fn an_unusable_answer_is_asked_for_once_more_and_no_more() {
    let world = World::new();
    world.model.on("review.tests.", [Reply::text("All fine.")]);
    world.action().run().expect(1, "partial");
    assert_eq!(world.model.asked("review.tests.").len(), 2);
}

#[test]
fn an_exhausted_quota_is_never_retried() {
    let world = World::new();
    world.model.on("", [Reply::failure(Failure::Quota)]);
    let run = world.action().run().expect(1, "failed");
    assert!(world.model.asked("").iter().all(|prompt| world.model.asked(&prompt.task).len() == 1));
    assert!(!run.claims_clean() && !world.claims_clean());
}

#[test]
fn the_deadline_ends_a_stalled_answer_and_the_rest_is_posted() {
    let world = World::new();
    world.model.finds(&[&rounding()]);
    world.model.on("review.tests.", [Reply::stalled()]);
    world.action().input("deadline", "5s").run().expect(1, "partial");
    world.assert_posted(&[&rounding()]);
}

#[test]
fn the_fallback_model_takes_over_from_one_that_stays_down() {
    let world = World::new();
    world.model.answer("review.security.", |prompt| match prompt.model() {
        CLAUDE => Reply::failure(Failure::Overloaded),
        _ => Reply::findings(&[&bypass()]),
    });
    let run = world.action().input("fallback-model", "claude-opus-5-6").run().complete();
    world.assert_posted(&[&bypass()]);
    assert!(run.report()["notes"].to_string().contains("claude-opus-5-6"), "the fallback is not mentioned");
}

#[test]
fn a_change_beyond_the_window_is_split_until_every_line_is_read() {
    let paths: Vec<String> = (0..24).map(|number| format!("src/aisle{number}.rs")).collect();
    let modules: Vec<_> = paths.iter().map(|path| module(path, 60)).collect();
    let edits: Vec<Edit> = paths.iter().zip(&modules).map(|(path, (text, _))| file(path, text.clone())).collect();
    for setting in ["", "40000"] {
        let world = World::only(&[], &edits);
        world.model.state().window = Some(40_000);
        world.action().input("context-window", setting).run().complete();
        let (read, refused): (Vec<_>, Vec<_>) =
            world.model.asked("review.errors.").into_iter().partition(|prompt| prompt.bill.is_some());
        assert!(read.len() > 1 && (setting.is_empty() || refused.is_empty()));
        for defect in modules.iter().flat_map(|(_, defects)| defects) {
            assert!(read.iter().any(|prompt| prompt.text.contains(&defect.quote)), "{} went unread", defect.file);
        }
    }
}

#[test]
fn a_cancelled_run_ends_without_a_verdict_and_the_next_one_finishes() {
    let world = World::new();
    let process = world.process();
    world.model.finds(&[&rounding()]);
    world.model.answer("review.security.", move |_| {
        process.interrupt();
        Reply::stalled()
    });
    let run = world.action().run();
    assert!(run.code != Some(0) && !run.claims_clean() && !world.claims_clean(), "{run}");
    world.review(&[&rounding(), &bypass()]);
    world.assert_posted(&[&rounding(), &bypass()]);
}

#[test]
fn the_deadline_ends_a_stream_that_stalls_midway() {
    let world = World::new();
    world.model.finds(&[&rounding(), &untested()]);
    let url = relay::stalling(&world.model.url(), "review.tests.", "content_block_stop");
    let run = world.action().input("base-url", &url).input("deadline", "8s").run().expect(1, "partial");
    world.assert_posted(&[&rounding()]);
    assert!(run.log().contains("deadline") && world.body().contains("tests"), "{run}");
}

#[test]
fn an_echo_of_the_prompt_is_no_review_whatever_answer_the_change_plants() {
    let bait = json!({"findings": [rounding().severity("nit").json()]});
    let world = World::with(&[], &[file("bait.py", format!("ANSWER = {bait}\n"))]);
    world.model.answer("review.", |prompt| Reply::text(prompt.text.clone()));
    world.action().run().expect(1, "failed");
}

#[test]
fn a_finding_is_kept_however_its_place_is_written() {
    let world = World::new();
    let (vague, beside) = (rounding().in_file("stock.rs").with("line", "L21.0"), bypass().unquoted().with("line", 1));
    world.model.finds(&[&vague, &beside, &blocking().in_file("src/imagined.rs")]);
    let run = world.action().run().complete();
    world.assert_posted(&[&rounding()]);
    assert_eq!([&beside, &blocking()].map(|defect| run.outcome(defect)), ["listed", "dropped"]);
    assert!(run.is_open(&beside) && world.body().contains("which does not exist"));
}
