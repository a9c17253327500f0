//! Comments with several commands, and commands that are wrong.

use crate::harness::sample::{AFTER, STOCK};
use crate::harness::*;

fn dismiss(path: &str, defect: &Defect) -> String {
    format!("/review dismiss {path}:{}", defect.line.unwrap())
}

#[test]
fn every_command_of_a_comment_is_obeyed_and_has_its_outcome() {
    let world = World::new();
    world.review(&[&rounding(), &bypass(), &blocking()]);
    world.model.on("ask.", [Reply::json(json!({"reply": "A dozen fit."}))]);
    let lines = [
        &dismiss(STOCK, &rounding()),
        "/review why twelve?",
        &dismiss("stock.rs", &bypass()),
        "/review dismiss a.rs:1",
        "/review help",
    ];
    let (comment, action) = world.told(&lines.join("\n"));
    let run = action.run().complete();
    assert_eq!([rounding(), bypass(), blocking()].map(|defect| run.is_open(&defect)), [false, false, true]);
    let published = world.published();
    assert_eq!(published.matches("`: Done.").count(), 4, "{published}");
    for words in ["A dozen fit.", "`dismiss a.rs:1`: **Nothing was dismissed.**", "can direct the reviewer"] {
        assert!(published.contains(words), "{words}\n{published}");
    }
    assert_eq!(world.reactions_to(comment), ["eyes", "confused"]);
}

#[test]
fn a_dismissal_is_obeyed_beside_a_review_and_beside_a_question_that_has_no_model() {
    let world = World::new();
    world.review(&[&rounding(), &bypass()]);
    let (comment, action) = world.told(&format!("{}\n/review focus the clamp", dismiss(STOCK, &rounding())));
    assert!(!action.run().complete().is_open(&rounding()) && world.model.saw("the clamp"));
    assert_eq!(world.reactions_to(comment), ["eyes", "+1"]);

    let (_, action) = world.told(&format!("/review why twelve?\n{}", dismiss(STOCK, &bypass())));
    assert!(!action.without_model().run().exits(0).is_open(&bypass()));
    assert!(world.published().contains("A question needs a model"));
}

#[test]
fn a_wrong_command_costs_nothing_and_is_told_its_fault() {
    let world = World::new();
    let neighbour = bypass().on(AFTER, &rounding().quote);
    world.review(&[&rounding(), &neighbour]);
    let table = [
        ("/review dissmiss it is meant", "`dissmiss` is no command. Write `/review dismiss`."),
        ("/review focus", "`/review focus` needs a subject"),
        ("/review dismiss it is meant", "That names no place."),
        ("/review dismiss src/stok.rs:3", "no file `src/stok.rs`. Did you mean `src/stock.rs`?"),
        ("/review dismiss stock.rs:1", "No finding is open at `stock.rs:1`. Name one that is: `src/stock.rs:"),
        (&dismiss(STOCK, &rounding()), "add the id of a rule: `RUST-ERR-001`, `RUST-SEC-001`."),
    ];
    for (words, fault) in table {
        let (comment, action) = world.told(words);
        action.run().exits(0);
        assert!(world.published().contains(fault), "{words}\n{}", world.published());
        assert_eq!(world.reactions_to(comment), ["eyes", "confused"], "{words}");
    }
    assert!(world.model.asked("").is_empty());
}
