//! The bill is estimated first and never passes the cap.

use crate::harness::model::UNLISTED;
use crate::harness::sample::STOCK;
use crate::harness::*;

const AUDIT_RULE: &str = "```mdl\nrule no-rotation: Title\n  Flag every rotation.\n  files: src/*.rs\n```\n";

#[test]
fn a_run_above_either_cap_is_refused_before_any_spending() {
    let world = World::with(&[], &[file("src/bulky.rs", module("src/bulky.rs", 40).0)]);
    for (cap, value) in [("max-total-tokens", "500"), ("max-cost", "0.0002")] {
        let run = world.action().input(cap, value).run().expect(2, "over-budget");
        assert!(run.log().contains("src/bulky.rs") && run.log().contains(cap), "{run}");
        assert!(world.model.asked("").is_empty() && world.threads().is_empty() && !run.claims_clean());
    }
}

#[test]
fn agents_that_never_stop_reading_stay_under_the_cap() {
    let world = World::with(&[file("src/vast.rs", module("src/vast.rs", 400).0)], &[]);
    let estimate = world.action().input("dry-run", "true").run().complete().report()["estimate"].clone();
    let cap = 2 * (estimate["input_tokens"].as_u64().unwrap() + estimate["output_tokens"].as_u64().unwrap());
    world.model.forget();
    world.model.on("review.", [Reply::read_files(&["src/vast.rs", STOCK])]);
    let run = world.action().input("max-total-tokens", &cap.to_string()).run().exits(1);
    assert!((1..=cap).contains(&world.model.bill().tokens()), "{:?} against {cap}", world.model.bill());
    assert!(!run.claims_clean());
}

#[test]
fn the_cost_follows_the_prices_that_are_given() {
    let world = World::new();
    let prices = [("model", UNLISTED), ("input-price", "3"), ("output-price", "7"), ("cached-price", "1")];
    world.model.state().chat_only = true;
    let action = prices.into_iter().fold(world.action().openai(), |action, (name, value)| action.input(name, value));
    let run = action.input("max-cost", "50").run().complete();
    let bill = world.model.bill();
    let expected = ((3 * bill.fresh + 7 * bill.output + bill.cache_read) as f64 + 3.75 * bill.cache_write as f64) / 1e6;
    assert!((run.report()["usage"]["cost"].as_f64().unwrap() - expected).abs() < 1e-6, "{bill:?}\n{run}");
}

#[test]
fn a_cost_cap_needs_a_price() {
    let world = World::new();
    let run = world.action().input("model", UNLISTED).input("max-cost", "5").run().exits(64);
    assert!(run.log().contains("input-price") && world.model.asked("").is_empty(), "{run}");
}

#[test]
fn the_cap_for_a_pull_request_counts_earlier_runs() {
    let world = World::new();
    let first = world.action().run().complete().report();
    let cap = first["estimate"]["cost"].as_f64().unwrap() + first["usage"]["cost"].as_f64().unwrap() / 2.0;
    world.model.forget();
    world.action().input("full", "true").input("max-cost-per-pr", &cap.to_string()).run().expect(2, "over-budget");
    assert!(world.model.asked("").is_empty());
}

#[test]
fn the_cap_for_a_pull_request_counts_runs_that_failed_or_were_overtaken() {
    for (overtaken, reviewed_before) in [(false, false), (true, false), (true, true)] {
        let world = World::new();
        let action = |cap: f64| {
            world.action().checkout(Checkout::Absent).input("full", "true").input("max-cost-per-pr", &cap.to_string())
        };
        let cost = |run: Run| run.output("cost").parse::<f64>().unwrap();
        let mut spent = if reviewed_before { cost(action(50.0).run().complete()) } else { 0.0 };
        // A long answer makes the run dear.
        let musing = "Hmm. ".repeat(20_000);
        if overtaken {
            world.model.on("review.", [Reply::text(format!("{musing}\n[]"))]);
            world.github.after(Call::fetches, fault::push(vec![file("README.md", "# Depot, again\n")]));
            spent += cost(action(50.0).run().expect(0, "skipped"));
        } else {
            world.model.on("review.", [Reply::text(musing)]);
            spent += cost(action(50.0).run().expect(1, "failed"));
        }
        let run = action(spent + 0.05).run().expect(2, "over-budget");
        assert!(run.log().contains("`max-cost-per-pr` leaves $0.05"), "{run}");
    }
}

#[test]
fn a_model_that_thinks_at_length_gets_fewer_tool_turns_and_finishes_within_five_dollars() {
    for cap in ["", "none"] {
        let world = World::new();
        world.model.answer("review.", |prompt| {
            let is_done = prompt.tool_results.len() >= 3 || prompt.text.contains("No more tool calls");
            if is_done { Reply::findings(&[]) } else { Reply::read_files(&[STOCK]) }.thinking(30_000)
        });
        let run = world.action().checkout(Checkout::Absent).input("max-cost", cap).run().complete();
        assert_eq!(world.model.bill().dollars() <= 5.0, cap.is_empty(), "{run}");
        assert_eq!(world.body().contains("To stay within `max-cost`"), cap.is_empty(), "{}", world.body());
        let results: Vec<_> = world.model.asked("review.").into_iter().flat_map(|prompt| prompt.tool_results).collect();
        assert!(results.iter().all(|result| !result.contains("too many tool calls")), "{results:?}");
        assert!(results.iter().filter(|result| result.contains("fn ")).count() >= 4, "{results:?}");
    }
}

#[test]
fn a_broken_stream_takes_nobodys_tools_away() {
    let world = World::new();
    let reads = || Reply::read_files(&[STOCK]);
    world.model.on("review.errors.", [Reply::broken(Ending::Cut), reads(), reads(), Reply::findings(&[])]);
    let run = world.action().checkout(Checkout::Absent).input("model", "claude-opus-5-6").run().complete();
    assert!(run.report()["agents"][0]["tool_calls"] == 2 && !world.body().contains("To stay within"), "{run}");
}

#[test]
fn a_run_that_runs_out_names_the_cap_that_it_reached() {
    for (cap, value) in [("max-cost", "1"), ("max-cost-per-pr", "1"), ("max-total-tokens", "120000")] {
        let world = World::new();
        world.model.on("review.", [Reply::findings(&[]).thinking(30_000)]);
        world.action().checkout(Checkout::Absent).input(cap, value).run().expect(1, "partial");
        assert!(world.body().contains(&format!("the budget ran out; raise {cap}.")), "{}", world.body());
    }
}

#[test]
fn reasoning_that_a_broken_stream_never_reports_counts_in_each_wire_format() {
    for (wire, ending) in [(Wire::Messages, Ending::Cut), (Wire::Responses, Ending::Cut), (Wire::Chat, Ending::Error)] {
        let world = World::new();
        world.model.state().chat_only = wire == Wire::Chat;
        world.model.on("review.", [Reply::broken(ending).thinking(25_000)]);
        let action = if wire == Wire::Messages { world.action() } else { world.action().openai() };
        let run = action.checkout(Checkout::Absent).input("depth", "quick").input("max-cost", "0.40").run().exits(1);
        let (billed, counted) = (world.model.bill().dollars(), run.output("cost").parse::<f64>().unwrap());
        assert!(0.25 < billed && billed <= counted && counted <= 0.40, "{wire:?}: {billed}\n{run}");
    }
}

#[test]
fn a_model_with_no_price_leaves_the_default_cap_on_the_others() {
    // Four times as dear as `CLAUDE`.
    const DEAR: &str = "claude-fable-5-2";
    let world = World::new();
    world.model.answer("review.", |prompt| match (prompt.model(), prompt.agent()) {
        (DEAR, "errors") => Reply::broken(Ending::Refusal),
        _ => Reply::findings(&[]).thinking(30_000),
    });
    let action = world.action().checkout(Checkout::Absent).input("model", DEAR);
    let run = action.input("fallback-model", UNLISTED).run().expect(1, "partial");
    let priced = world.model.asked("").into_iter().filter(|prompt| prompt.model() == DEAR);
    let dollars: f64 = priced.map(|prompt| 4.0 * prompt.bill.unwrap().dollars()).sum();
    assert!((3.0..=5.0).contains(&dollars) && run.log().contains("has no known price"), "{dollars}\n{run}");
    let (report, body) = (run.report(), world.body());
    for known in [&report["usage"]["partial_cost"], &report["pull_request_cost"]] {
        assert!((known.as_f64().unwrap() - dollars).abs() < 0.1, "{known} against {dollars}");
    }
    assert!(body.contains("`max-cost` did not apply") && body.contains("for the models that have a price"), "{body}");
}

#[test]
fn a_refusal_gives_the_estimate_and_the_cap_that_stopped_it() {
    let world = World::new();
    let clone = world.clone_branch();
    let refusal = |flags: &[&str]| {
        let args = [&["local", "--estimate", "--format", "json"], flags].concat();
        let report = world.cli(&args).within(&clone.path).run().exits(2).report();
        (report["total"]["cost"].as_f64().unwrap(), report["refusal"].as_str().unwrap().to_owned())
    };
    let (cost, text) = refusal(&["--input-price", "900", "--output-price", "900"]);
    assert!(
        text.contains(&format!("estimated at ${cost:.2}")) && text.contains("`max-cost` is $5.00 by default"),
        "{text}"
    );
    let (_, text) = refusal(&["--max-cost", "0.0002", "--max-total-tokens", "1500", "--depth", "quick"]);
    assert!(text.contains("`max-cost` is $0.0002") && text.contains("`max-total-tokens` is 1,500"), "{text}");
    assert!(!text.contains("`depth`"), "{text}");
}

#[test]
fn an_audit_is_estimated_without_a_key_and_leaves_nothing_behind() {
    let world = World::with(&[file("rules.mdl", AUDIT_RULE)], &[]);
    let clone = world.clone_branch();
    let estimate = |flags: &[&str]| {
        world
            .cli(&[&["audit", "--estimate", "--format", "json"], flags].concat())
            .without_model()
            .within(&clone.path)
            .run()
    };
    let run = estimate(&[]).exits(0);
    let report = run.report();
    assert!(report["agents"][0]["name"] == "no-rotation" && report["total"]["cost"].as_f64() > Some(0.0), "{run}");
    assert!(git::files_below(&run.folder.join("home")).is_empty() && !clone.path.join(".agents").exists());
    estimate(&["--max-cost", "0.001"]).exits(2);
    let in_words = |flags: &[&str]| {
        world.cli(&[&["audit", "--estimate"], flags].concat()).without_model().within(&clone.path).run().exits(0).stdout
    };
    assert!(in_words(&["--model", UNLISTED]).contains("input-price"));
    assert!(in_words(&["--exclude", "src/**"]).contains("nothing would be spent"));
    assert!(world.model.asked("").is_empty());
}
