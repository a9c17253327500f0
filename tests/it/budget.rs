//! The bill is estimated first and never passes the cap.

use crate::harness::model::UNLISTED;
use crate::harness::sample::STOCK;
use crate::harness::*;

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
    let expected = (3 * (bill.fresh + bill.cache_write) + 7 * bill.output + bill.cache_read) as f64 / 1e6;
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
