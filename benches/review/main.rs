//! What a review costs in time, memory, requests and tokens, with a model that answers at once and calls no tool.
//!
//! `cargo bench` runs the generated changes. `BENCH_TOKIO` names a clone of tokio and adds three real changes, and
//! `BENCH_PEER` names open-code-review's binary and runs it on them too. An argument keeps the groups that hold it.

mod changes;
#[path = "../../tests/it/harness/mod.rs"]
mod harness;
mod measure;
mod peer;

use std::path::{Path, PathBuf};

use changes::{Files, TOKIO};
use harness::job::Action;
use harness::sample::AGENTS;
use harness::{Defect, MAINTAINER, Reply, World};
use measure::Figures;

fn main() {
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let path = |variable| std::env::var_os(variable).map(PathBuf::from);
    println!("{}", Figures::HEADING);
    if let Some(clone) = path("BENCH_TOKIO").filter(|_| "tokio".contains(&filter)) {
        for (name, base, head) in TOKIO {
            real_change(name, &Files::between(&clone, base, head));
            if let Some(peer) = path("BENCH_PEER") {
                peer_on(name, &peer, &clone, base, head);
            }
        }
    }
    if "scale".contains(&filter) {
        scale();
    }
    if "growth".contains(&filter) {
        growth();
    }
}

/// Each job at two sizes, a tenfold apart, so that growth faster than the job's shows.
fn growth() {
    for scale in [1, 10] {
        let (text, defects) = harness::module("src/large.rs", 1_000 * scale);
        let world = World::only(&[], &[harness::file("src/large.rs", text)]);
        let unlimited: fn(Action) -> Action =
            |action| action.input("max-total-tokens", "100000000").input("max-cost", "none");
        let suggest = |defect: &Defect| {
            defect.clone().with("suggestion", format!("    {}", defect.quote.replace("left", "right")))
        };
        reports(&world, defects.iter().take(20 * scale).map(suggest).collect());
        show(&format!("{} suggestions in a file of {} lines", 20 * scale, 5_000 * scale), &world, unlimited);

        for (number, defect) in defects.iter().enumerate().take(500 * scale) {
            let words: Vec<_> = (0..30).map(|place| harness::sample::word((number, place))).collect();
            world.github.comment(MAINTAINER, defect, &words.join(" "));
        }
        reports(&world, defects[..100 * scale].into());
        show(&format!("{} findings against {} comments", 100 * scale, 500 * scale), &world, unlimited);

        let world = World::new();
        let looped =
            vec![harness::json!({"file": "src/stock.rs", "line": 21, "issue": "It rounds down."}); 150 * scale];
        world.model.on("review.", [Reply::json(harness::json!({ "findings": looped }))]);
        show(&format!("Seven agents that each say one thing {} times", 150 * scale), &world, unlimited);

        let nested: String = (0..255 * scale).map(|depth| format!("{:depth$}a:\n", "")).take(1_900).collect();
        let edits = [harness::file("flow.yml", "- ".repeat(255 * scale)), harness::file("block.yml", nested)];
        show(&format!("YAML nested {} deep", 255 * scale), &World::only(&[], &edits), unlimited);

        huge_answer(30 * scale);
    }
}

fn huge_answer(megabytes: usize) {
    let world = World::new();
    let clone = world.clone_branch();
    let work = world.cli(&["prepare", "--local"]).within(&clone.path).without_model().run().exits(0).work_dir();
    let figures = Figures::median(|| {
        let answer = std::fs::File::create(work.join("out/review.errors.1.json")).unwrap();
        answer.set_len((megabytes as u64) << 20).unwrap();
        measure::timed(&world.cli(&["finalize", work.to_str().unwrap()]).within(&clone.path).without_model().command())
    });
    println!("{}", figures.row(&format!("An answer file of {megabytes} MB")));
}

/// The defects are dealt among the agents, as no one answer could hold them all.
fn reports(world: &World, defects: Vec<Defect>) {
    let dealt = defects.into_iter().zip(AGENTS.iter().cycle()).map(|(defect, agent)| defect.by(agent, "RUST-ERR-001"));
    let dealt: Vec<Defect> = dealt.collect();
    world.model.answer("review.", move |prompt| {
        Reply::findings(&Vec::from_iter(
            dealt.iter().filter(|defect| defect.agent == prompt.agent() && prompt.task.ends_with(".1")),
        ))
    });
}

fn real_change(name: &str, files: &Files) {
    let world = files.world();
    show(&format!("tokio {name}"), &world, |action| action);
    show(&format!("tokio {name}, openai"), &world, |action| action.openai());
    show(&format!("tokio {name}, quick"), &world, |action| action.input("depth", "quick"));
    world.action().run().complete();
    world.push(&[files.with_twenty_lines_changed()]);
    show(&format!("tokio {name}, later push"), &world, |action| action);
}

fn peer_on(name: &str, peer: &Path, clone: &Path, base: &str, head: &str) {
    let figures = Figures::median(|| peer::review(peer, clone, base, head));
    println!("{}", figures.row(&format!("tokio {name}, open-code-review")));
}

fn scale() {
    for count in [5, 100, 1_000, 3_000] {
        let world = Files::generated(count, 0).world();
        show(&format!("{count} changed files"), &world, |action| {
            action.input("max-total-tokens", "100000000").input("max-cost", "none")
        });
    }
    show("3 changed files of 100,000", &Files::generated(3, 100_000).world(), |action| action);

    let world = World::new();
    let defect = harness::rounding();
    for number in 0..2_000 {
        let words: Vec<_> = (0..30).map(|place| harness::sample::word((number, place))).collect();
        world.github.comment(MAINTAINER, &defect, &words.join(" "));
    }
    world.model.finds(&[&defect, &harness::bypass(), &harness::blocking()]);
    show("2,000 earlier comments", &world, |action| action);
}

/// Each repetition meets the pull request as the first did, and a cold cache.
fn show(name: &str, world: &World, set_up: impl Fn(Action) -> Action) {
    let talk = world.github.state().talk.clone();
    let figures = Figures::median(|| {
        world.model.chill();
        let figures = measure::action(world, set_up(world.action()).ready());
        world.github.state().talk = talk.clone();
        figures
    });
    println!("{}", figures.row(name));
}
