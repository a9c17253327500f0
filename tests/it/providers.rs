//! The three wire formats, the tool loop, the shared cache and the forms that an answer takes.

use std::time::Duration;

use crate::harness::job::Action;
use crate::harness::model::{CLAUDE, UNLISTED};
use crate::harness::sample::STOCK;
use crate::harness::*;

fn speaking(world: &World, wire: Wire) -> Action<'_> {
    world.model.state().chat_only = wire == Wire::Chat;
    if wire == Wire::Messages { world.action() } else { world.action().openai() }
}

fn reviews_with_tools(wire: Wire) {
    let world = World::with(&[file("src/fax.rs", "pub const DIAL_TONE_HZ: u32 = 425;\n")], &[]);
    let first = [("read_file", json!({"path": "src/fax.rs"})), ("list_files", json!({"path": "src"}))];
    let second = [("git_log", json!({"path": STOCK}))];
    world.model.on("review.async.", [Reply::tools(&first), Reply::tools(&second), Reply::findings(&[&blocking()])]);
    let run = speaking(&world, wire).run().complete();
    world.assert_posted(&[&blocking()]);

    let last = world.model.asked("review.async.").pop().unwrap();
    assert_eq!((last.wire, last.tool_results.len()), (wire, 3));
    for (result, expected) in last.tool_results.iter().zip(["DIAL_TONE_HZ", "fax.rs", "Add ordering"]) {
        assert!(result.contains(expected), "{expected} is not in {result}");
    }
    let (usage, bill) = (&run.report()["usage"], world.model.bill());
    assert_eq!(usage["input_tokens"], bill.fresh + bill.cache_write);
    assert_eq!(usage["cached_tokens"], bill.cache_read);
    assert_eq!(usage["output_tokens"], bill.output);
}

#[test]
fn anthropic_messages_carry_a_review_with_tools() {
    reviews_with_tools(Wire::Messages);
}

#[test]
fn openai_responses_carry_a_review_with_tools() {
    reviews_with_tools(Wire::Responses);
}

#[test]
fn a_host_without_responses_gets_chat_completions() {
    reviews_with_tools(Wire::Chat);
}

#[test]
fn the_change_is_paid_for_once_and_then_read_from_the_cache() {
    for wire in [Wire::Messages, Wire::Responses] {
        let (text, _) = module("src/mixers.rs", 60);
        let world = World::with(&[], &[file("src/mixers.rs", text.clone())]);
        world.model.state().latency = Duration::from_millis(100);
        speaking(&world, wire).run().complete();
        let bills: Vec<_> = world.model.asked("review.").iter().filter_map(|prompt| prompt.bill).collect();
        let misses = bills.iter().filter(|bill| bill.cache_read < text.len() as u64 / 4);
        assert_eq!(misses.count(), 1, "{wire:?}: {bills:#?}");
    }
}

#[test]
fn a_bad_tool_call_is_answered_and_the_task_goes_on() {
    let world = World::new();
    let calls =
        [("run_shell", json!({})), ("read_file", json!({"path": 7})), ("read_file", json!({"path": "src/none.rs"}))];
    world.model.on("review.security.", [Reply::tools(&calls), Reply::findings(&[&bypass()])]);
    world.action().run().complete();
    world.assert_posted(&[&bypass()]);
    assert_eq!(world.model.asked("review.security.").pop().unwrap().tool_results.len(), calls.len());
}

#[test]
fn an_answer_may_be_fenced_bare_or_follow_a_draft_in_reasoning() {
    let world = World::new();
    let answer = |defect: Defect| Reply::findings(&[&defect]).text;
    let draft = Reply::findings(&[]).text;
    world.model.on("review.errors.", [Reply::text(format!("One thing:\n```json\n{}\n```\nDone.", answer(rounding())))]);
    world.model.on("review.security.", [Reply::json(json!([bypass().json()]))]);
    world.model.on("review.async.", [Reply::text(format!("<think>musing {draft}</think>{}", answer(blocking())))]);
    world.model.on("review.design.", [Reply::text(format!("musing {draft}</think>{}", answer(swappable())))]);
    world.action().run().complete();
    world.assert_posted(&[&rounding(), &bypass(), &blocking(), &swappable()]);
    assert!(!world.published().contains("musing"));
}

#[test]
fn a_keyless_host_with_an_unlisted_model_runs_at_an_unknown_cost() {
    let world = World::new();
    let run = speaking(&world, Wire::Chat).input("model", UNLISTED).input("api-key", "").run().complete();
    assert_eq!((&run.report()["usage"]["cost"], run.output("cost")), (&Value::Null, ""));
}

#[test]
fn the_helper_model_takes_the_merge_step_and_no_agent() {
    let world = World::new();
    world.model.finds(&[&rounding(), &bypass().on(sample::AFTER, &rounding().quote)]);
    world.action().input("helper-model", "claude-haiku-5-5").run().complete();
    assert!(world.model.asked("review.").iter().all(|prompt| prompt.model() == CLAUDE));
    assert_eq!(world.model.asked("merge.")[0].model(), "claude-haiku-5-5");
}

#[test]
fn without_a_model_only_built_in_checks_run_and_every_output_says_so() {
    let text = "/// Prints a label.\npub fn label() -> String {\n    todo!()\n}\n";
    let world = World::with(&[], &[file("src/label.rs", text)]);
    let run = world.action().without_model().run().expect(0, "limited");
    let places: Vec<_> = world.threads().into_iter().map(|thread| (thread.place.path, thread.place.line)).collect();
    assert_eq!(places, [("src/label.rs".into(), Some(3))]);
    for text in [world.body(), run.summary.clone()] {
        assert!(text.to_lowercase().contains("built-in checks only"), "{text}");
    }
}

#[test]
fn a_deployment_name_keeps_the_shared_cache() {
    for wire in [Wire::Responses, Wire::Chat] {
        let world = World::with(&[], &[file("src/mixers.rs", module("src/mixers.rs", 60).0)]);
        speaking(&world, wire).input("model", "prod-review").run().complete();
        let bill = world.model.bill();
        assert!(bill.cache_read > bill.input() / 2, "{wire:?}: {bill:?}");
    }
}

#[test]
fn tool_results_are_cut_so_that_the_conversation_and_its_answer_fit_the_window() {
    const WINDOW: u64 = 24_000;
    let paths: Vec<String> = (0..8).map(|number| format!("src/vast{number}.rs")).collect();
    let base: Vec<Edit> = paths.iter().map(|path| file(path, module(path, 200).0)).collect();
    let world = World::with(&base, &[]);
    let reads = Reply::read_files(&paths.iter().map(String::as_str).collect::<Vec<_>>());
    world.model.answer("review.", move |prompt| match prompt.text.contains("No more tool calls") {
        true => Reply::findings(&[&rounding()]),
        false => reads.clone(),
    });
    let action = speaking(&world, Wire::Chat).input("model", UNLISTED).input("depth", "quick");
    action.input("context-window", &WINDOW.to_string()).run().complete();
    world.assert_posted(&[&rounding()]);
    let asked = world.model.asked("review.");
    assert!(asked.iter().all(|prompt| prompt.tokens() + prompt.output_limit() <= WINDOW));
    let results = &asked.last().unwrap().tool_results;
    assert!(results.iter().all(|result| result.contains("fn ") && result.contains("no room for more")), "{results:?}");
}
