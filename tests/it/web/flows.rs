//! Each flow from start to end in the browser, with no terminal.

use std::time::Duration;

use super::chromium::{CONTROL_ENTER, Chromium, ESCAPE};
use super::served::Served;
use crate::dialogs::checking::{discussed, thread};
use crate::dialogs::mending::{edit, local};
use crate::dialogs::{CANCELLED, finding, on_pull, path_with};
use crate::harness::sample::{AFTER, STOCK};
use crate::harness::*;

#[test]
#[ignore = "needs Chromium and chromedriver; run `cargo test web:: -- --ignored`"]
fn findings_are_decided_in_any_order_and_a_draft_survives_a_reload() {
    let world = finding(&[&rounding().severity("critical"), &bypass(), &blocking().severity("medium")]);
    let mut served = Served::start(&world, on_pull(&world, "pr", &["--post-comments"]));
    let page = Chromium::open(&served.address);
    page.sees("#status", "Waiting for you").sees(".card.selected", "stragglers");
    // The last one first, and then with another mind.
    page.clicks(".card.medium button", "Post it").sees("#question", "1 of 3 decided");
    page.clicks(".card.medium button", "Skip it").sees("#list", "To skip");
    page.clicks(".card.high button", "Edit it").types("#text", "\nPlease look.").reload();
    page.types("#text", &format!(" Soon.{CONTROL_ENTER}")).sees(".card.selected:has(footer:not([inert]))", "Soon.");
    page.presses("p").sees("#question", "2 of 3 decided").sees(".card.selected", "stragglers").presses("p");
    page.sees("#screens", "Please look.").sees("#question", "Post this review?");
    assert!(!world.wrote_to_github());
    page.presses("y").sees("#status", "Done").sees(".card.high", "Posted").sees(".card.medium", "Skipped");
    page.sees("#question a", "Open the review").assert_no_errors();
    served.exits(0);
    world.assert_posted(&[&rounding(), &bypass()]);
    assert!(world.published().contains("any shelf.\nPlease look. Soon."), "{}", world.published());
}

#[test]
#[ignore = "needs Chromium and chromedriver; run `cargo test web:: -- --ignored`"]
fn no_edit_or_decision_is_lost_to_a_later_one_and_the_preview_has_a_way_back() {
    let critical = rounding().severity("critical").with("fix", "Call the quartermaster.");
    let world = finding(&[&critical, &bypass(), &blocking().severity("medium")]);
    let mut served = Served::start(&world, on_pull(&world, "pr", &["--post-comments"]));
    let page = Chromium::open(&served.address);
    let rewrite = |card: &str, words: &str| {
        page.clicks("#list button", card).presses("e").sees("#text", "");
        page.evaluate("document.querySelector('#text').value = ''");
        page.types("#text", &format!("{words}{CONTROL_ENTER}")).sees(&format!(".card.{card} .issue"), words);
    };
    page.clicks(".card.critical button", "Post it").sees("#question", "1 of 3");
    rewrite("critical", "My own words.");
    rewrite("high", "Mine too.");
    page.sees("#question", "1 of 3").sees("#list", "Edited").clicks("#question button", "Skip 1 unedited");
    page.sees("#question", "2 of 3").sees(".card.selected", "Mine too.");

    // A key first brings back a finding that is out of sight.
    page.resize(900, 300).evaluate("return new Promise((done) => setTimeout(done, 300))");
    page.evaluate("document.querySelector('#main').scrollTop = 0");
    page.presses("s").presses("p").answers("Post this review?", "Back to the findings");
    page.resize(900, 700).sees("#question", "2 of 3").clicks("#list button", "medium").presses("p");
    page.sees(".card.medium [aria-pressed]", "Post it").clicks(".card.selected button", "Post it");
    page.answers("Post this review?", "Yes").sees("#status", "Done").assert_no_errors();
    served.exits(0);
    let published = world.published();
    assert!(world.threads().len() == 3 && published.contains("My own words."), "{published}");
    assert!(!published.contains("quartermaster") && !published.contains("stragglers"), "{published}");
}

#[test]
#[ignore = "needs Chromium and chromedriver; run `cargo test web:: -- --ignored`"]
fn the_gate_revises_and_a_filter_decides_on_many_at_once() {
    let world = World::new();
    let later = [&underflow(), &swappable().severity("medium"), &untested().severity("medium")];
    world.model.on("review.errors.", [Reply::findings(&[&rounding()]), Reply::findings(&later)]);
    let mut served = Served::start(&world, on_pull(&world, "pr", &["--findings-gate", "--post-comments"]));
    let page = Chromium::open(&served.address);
    page.sees(".card", "stragglers").answers("Go on with these findings?", "Revise");
    page.types("#text", "Crates are fine.\nLook at take.").answers("What should change?", "Send");
    page.sees(".row.del + .card", "oversized").answers("Go on with these findings?", "Approve");
    assert_eq!(page.evaluate("return document.querySelectorAll('.card').length"), 3);
    page.sees("#question", "0 of 3").clicks(".chip", "Medium").clicks("#question button", "Skip 2 shown");
    // No key reaches a finding that the filter leaves out.
    page.sees("#question", "2 of 3").presses("s").clicks("#question button", "Show the other 1");
    page.clicks(".card.selected button", "Post it").answers("Post this review?", "Yes");
    served.exits(0);
    assert!(world.model.asked("review.errors.")[1].text.contains("Crates are fine.\nLook at take."));
    world.assert_posted(&[&underflow()]);
    page.assert_no_errors();
}

#[test]
#[ignore = "needs Chromium and chromedriver; run `cargo test web:: -- --ignored`"]
fn comments_are_resolved_answered_and_reopened_from_the_menu() {
    let (world, [fixed, open]) = discussed();
    let mut served = Served::start(&world, world.cli(&[]).token(PERSONAL));
    let page = Chromium::open(&served.address);
    let url = world.github.state().pull_url();
    page.answers("What do you want to do?", "Check comments").types("#text", &format!("{url}\n"));
    page.answers("Whose comments?", "All authors");
    page.sees("#screens", "stragglers").sees(".row.marked", "items / 12").answers("Action:", "Fixed");
    page.sees("#screens", "nameless").answers("Action:", "Not fully fixed").types("#text", " Look again.");
    page.answers("Reply:", "Use this text").answers("Send this reply", "Yes");
    page.sees("#screens", "Why a fax?").answers("Action:", "Discussion").answers("Reply:", "Keep the original");
    assert!(!world.wrote_to_github());
    page.answers("Send this reply", "Yes").sees("#screens", "Sent 4 updates").assert_no_errors();
    served.exits(0);
    assert!(thread(&world, fixed).resolved && !thread(&world, open).resolved);
    assert_eq!(thread(&world, open).comments[1].body, "It still stands. Look again.");

    // With nothing to ask, every assessment is there to read.
    let mut served = Served::start(&world, on_pull(&world, "check", &["--dry-run"]));
    page.visit(&served.address).sees("#screens", "Verdict: fixed").sees("#screens", "Verdict: open");
    page.clicks("#question button", "Close");
    served.exits(0);
}

#[test]
#[ignore = "needs Chromium and chromedriver; run `cargo test web:: -- --ignored`"]
fn a_patch_is_iterated_on_accepted_or_skipped_and_the_tests_run() {
    let world = finding(&[&rounding(), &bypass()]);
    let clone = world.clone_branch();
    let attempts =
        [("items / 12", "items / 12 + 1"), ("items / 12", "items.div_ceil(12)"), ("clerk.is_empty() || ", "")];
    world.model.on("fix.", attempts.map(|(search, replace)| edit(search, replace)));
    let path = path_with(&world, "cargo", &format!("grep div_ceil {STOCK}; echo one has failed >&2; exit 7"));
    let mut served = Served::start(&world, local(&world, &clone, &["--fix", "--run-tests"]).env("PATH", &path));
    let page = Chromium::open(&served.address);
    page.sees(".patch ins", "items / 12 + 1").answers("Apply this patch?", "Iterate");
    page.types("#text", &format!("Use the library.\nKeep the name.{CONTROL_ENTER}"));
    page.sees(".patch ins", "div_ceil").answers("Apply this patch?", "Accept");
    page.sees(".card.selected", "nameless")
        .sees(".patch del", "clerk.is_empty()")
        .sees("#question", "Apply")
        .presses("3");
    page.sees("#screens", "cargo test").answers("Run them?", "Yes").sees("#screens", "failed (exit status: 7)");
    page.sees("#screens", "one has failed").sees("#list", "Fixed").sees("#status", "Failed");
    page.clicks("#question button", "Show all messages")
        .sees("#messages", "div_ceil(12)")
        .sees("#messages", "one has failed");
    page.assert_no_errors();
    assert!(served.exits(1).contains("one has failed"));
    assert_eq!(clone.read(STOCK), AFTER.replace("items / 12", "items.div_ceil(12)"));
    assert!(world.model.asked("fix.2")[0].text.contains("Use the library.\nKeep the name."));
}

#[test]
#[ignore = "needs Chromium and chromedriver; run `cargo test web:: -- --ignored`"]
fn a_review_is_read_filtered_and_ended_by_closing_the_tab() {
    let world = World::with(&[], &[file("Cargo.lock", "version = 4\n")]);
    let marked_up = rounding().saying("Use **`div_ceil`**.");
    world.model.finds(&[&marked_up, &bypass().severity("critical"), &layering().severity("medium"), &blocking()]);
    world.model.judges(&[(&rounding(), "confirmed"), (&blocking(), "rejected")]);
    let mut served = Served::start(&world, local(&world, &world.clone_branch(), &[]));
    let page = Chromium::open(&served.address);
    let listed =
        || page.evaluate("return [...document.querySelectorAll('#list .severity')].map((it) => it.textContent)");
    page.sees("#status", "Done")
        .sees("#verdict", "3 open findings")
        .sees(".worker.finished", "errors")
        .sees("#cost", "$");
    page.clicks("#unread summary", "1 file").sees("#unread", "Cargo.lock lock file");
    assert_eq!(listed(), json!(["critical", "high", "medium"]));
    page.presses("j")
        .presses("j")
        .sees(".row.marked .constant", "12")
        .sees(".row.marked + .card strong code", "div_ceil");
    page.sees(".card.selected", "Traced from the only caller.").sees(".card", "whole file");
    page.clicks(".chip", "Not raised").presses("/").types("#words", &format!("fax{ESCAPE}")).sees(".card", "Rejected");
    assert_eq!(listed(), json!(["high"]));

    let background = || page.evaluate("return getComputedStyle(document.body).backgroundColor");
    let before = background();
    page.clicks("#theme", "");
    assert_ne!(background(), before);
    page.resize(380, 700).clicks("#drawer", "").clicks("#list button", "hogs").sees(".card.selected", "hogs");
    let overflowing =
        "return [...document.querySelectorAll('body, #top, #main')].some((it) => it.scrollWidth > it.clientWidth)";
    assert_eq!(page.evaluate(overflowing), false);
    let unnamed = "return [...document.querySelectorAll('button, input, select, textarea')]
        .filter((it) => !(it.ariaLabel || it.labels.length || /\\w/.test(it.textContent))).length";
    assert_eq!(page.evaluate(unnamed), 0);
    // A reload is not the reader leaving.
    page.reload().sees("#question", "Nothing is left to decide").assert_no_errors();
    assert_eq!(listed(), json!(["high"]), "the filter is kept");
    drop(page);
    served.exits(0);
}

#[test]
#[ignore = "needs Chromium and chromedriver; run `cargo test web:: -- --ignored`"]
fn the_page_says_when_the_command_works_is_cancelled_or_has_gone() {
    let world = finding(&[&rounding()]);
    let mut served = Served::start(&world, on_pull(&world, "pr", &["--post-comments"]));
    let page = Chromium::open(&served.address);
    page.answers("0 of 1", "Cancel the command")
        .sees("#status", "Ended")
        .sees("#question", "Cancelled.")
        .sees("#screens", "Nothing was posted");
    served.exits(CANCELLED);

    world.model.state().latency = Duration::from_secs(600);
    let served = Served::start(&world, on_pull(&world, "pr", &["--post-comments"]));
    page.visit(&served.address).sees(".worker.working", "errors").sees("#status", "Working").sees(".row", "items / 12");
    served.signal("KILL");
    page.sees("#status", "The command has gone").sees(".row", "items / 12").assert_no_errors();
    assert!(!world.wrote_to_github());
}
