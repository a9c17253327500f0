//! The terminal and the page at once.

use super::chromium::Chromium;
use super::served::client;
use crate::dialogs::mending::{edit, local};
use crate::dialogs::{CANCELLED, DOWN, ESC, Person, finding, on_pull};
use crate::harness::sample::{AFTER, STOCK};
use crate::harness::*;

/// The last words of a question that is open in the terminal.
const OPEN: &str = "or answer in the browser";

/// Gives the page's address too.
fn in_terminal(world: &World) -> (Person, String) {
    let job = on_pull(world, "pr", &["--post-comments", "--web"]).env("BROWSER", "true");
    let mut person = Person::at(job.env("VISUAL", "sed -i s/Anyone/Whoever/"));
    let address = person.reads("URL=", "\r");
    (person, address)
}

#[test]
#[ignore = "needs Chromium and chromedriver; run `cargo test web:: -- --ignored`"]
fn the_first_answer_closes_both_views_and_a_late_one_does_nothing() {
    let world = finding(&[&rounding().severity("critical"), &bypass(), &blocking().severity("medium")]);
    let (mut person, address) = in_terminal(&world);
    let page = Chromium::open(&address);
    person.sees("Finding 1 of 3").sees(OPEN);
    // The page's answer is held up on its way, and the terminal's overtakes it.
    page.sees("#question", "0 of 3").evaluate(
        "const send = fetch;
        window.fetch = (path, options) => path !== 'answer' ? send(path, options) : new Promise((resolve) => {
            window.release = () => { window.fetch = send; resolve(send(path, options)); };
        });",
    );
    page.clicks(".card.critical button", "Skip it");
    person.types("\r").sees("Finding 2 of 3").sees(OPEN);
    page.sees("#question", "1 of 3").evaluate("release()");
    page.sees("#refusal", "already answered").sees(".card.critical [aria-pressed]", "Post it");

    // The page asks to edit, and the terminal takes the text over.
    page.clicks(".card.high button", "Edit it").sees("#text", "");
    person.sees("Edit it (in the browser)").sees("Enter to edit it here").types("\r").sees("Whoever").sees(OPEN);
    page.sees(".card.high", "Whoever").clicks(".card.high button", "Post it");
    person.sees("Finding 3 of 3").sees(OPEN).types(&format!("{DOWN}{DOWN}\r")).sees("Post this review?");
    page.answers("Post this review?", "Yes").sees("#status", "Done").assert_no_errors();
    person.sees("Yes (in the browser)").exits(0);
    world.assert_posted(&[&rounding(), &bypass()]);
    assert!(world.reviews().len() == 1 && world.published().contains("Whoever"));
}

#[test]
#[ignore = "needs Chromium and chromedriver; run `cargo test web:: -- --ignored`"]
fn cancelling_in_either_view_closes_the_other() {
    let world = finding(&[&rounding()]);
    let (mut person, address) = in_terminal(&world);
    let page = Chromium::open(&address);
    page.sees("#question", "0 of 1");
    person.sees(OPEN).types(ESC).exits(CANCELLED);
    page.sees("#question", "Cancelled.");
    assert_eq!(page.evaluate("return document.querySelectorAll('.card footer:not([hidden])').length"), 0);

    let (mut person, address) = in_terminal(&world);
    person.sees(OPEN);
    page.visit(&address).answers("0 of 1", "Cancel the command");
    assert!(person.exits(CANCELLED).contains("cancelled (in the browser)"));
    assert!(!world.wrote_to_github());
}

#[test]
fn a_key_that_was_meant_for_a_question_that_the_page_answered_does_not_reach_the_next() {
    let world = finding(&[&rounding(), &bypass()]);
    let clone = world.clone_branch();
    let (release, released) = std::sync::mpsc::channel();
    world.model.on("fix.1", [edit("items / 12", "items.div_ceil(12)")]);
    world.model.answer("fix.2", move |_| released.recv().map(|()| edit("clerk.is_empty() || ", "")).unwrap());
    let mut person = Person::at(local(&world, &clone, &["--fix", "--web"]).env("BROWSER", "true"));
    let address = person.reads("URL=", "\r");
    person.sees(OPEN);
    let skip = json!({"number": 1, "answer": {"choice": 2}});
    assert_eq!(client().post(format!("{address}answer")).json(&skip).send().unwrap().status(), 200);
    // If this key counted, the two below would go round to Accept.
    person.sees("Skip (in the browser)").types(DOWN);
    release.send(()).unwrap();
    person.sees(OPEN).types(&format!("{DOWN}{DOWN}\r")).sees("Fixed 0 of 2").exits(0);
    assert_eq!(clone.read(STOCK), AFTER);
}
