//! Code, paths, comments and a model's words stay text in the page.

use super::chromium::Chromium;
use super::served::Served;
use crate::dialogs::mending::{edit, local};
use crate::dialogs::on_pull;
use crate::harness::*;

const MARKUP: &str = "<img src=x onerror=window.owned=1></textarea><script>window.owned=1</script>";
const LINKS: &str = "[press](javascript:window.owned=1) ![pixel](pixel.png) <a href=x>here</a> \u{202e}";
const PATH: &str = "src/<img src=x onerror=window.owned=1>.rs";

#[track_caller]
fn assert_inert(page: &Chromium) {
    let traces = page.evaluate(
        "return [
            window.owned ?? null,
            document.querySelectorAll('body :is(script, iframe, [onerror], img:not([src=\"icon.svg\"]), .markdown a)').length,
            performance.getEntriesByType('resource').filter((it) => /\\/(x|pixel.png)$/.test(it.name)).length,
            document.body.textContent.includes('\\u202e'),
        ]",
    );
    assert_eq!(traces, json!([null, 0, 0, false]));
    assert!(!page.evaluate("return document.body.textContent").to_string().contains(model::API_KEY));
    page.assert_no_errors();
}

#[test]
#[ignore = "needs Chromium and chromedriver; run `cargo test web:: -- --ignored`"]
fn others_text_stays_text_in_every_flow() {
    let source = format!("// {MARKUP} \u{202e}\npub const PAGE: &str = \"{MARKUP}\";\n");
    let world = World::with(&[], &[file(PATH, &*source)]);
    let words = format!("{MARKUP} {LINKS} {}", model::API_KEY);
    let defect = rounding().saying(&words).in_file(PATH).on(&source, "pub const PAGE").with("fix", &*words);
    world.model.finds(&[&defect]);

    let served = Served::start(&world, on_pull(&world, "pr", &["--post-comments"]));
    let page = Chromium::open(&served.address);
    page.sees(".card", MARKUP).sees(".row .string", MARKUP).sees(".file h3", PATH).sees("#file-list", PATH);
    page.clicks(".card button", "Edit it").answers("Comment:", "Use this text").clicks(".card button", "Post it");
    assert_inert(page.sees("#question", "Post this review?").sees("#screens", MARKUP));

    world.github.say(STRANGER, &format!("{words}\n\n{} deep", ">".repeat(5_000)));
    let served = Served::start(&world, on_pull(&world, "check", &[]));
    assert_inert(page.visit(&served.address).sees("#screens", MARKUP).sees("#screens blockquote", "deep"));

    world.model.on("fix.", [edit("items / 12", MARKUP)]);
    let served = Served::start(&world, local(&world, &world.clone_branch(), &["--fix"]));
    assert_inert(page.visit(&served.address).sees(".patch ins", MARKUP));

    // The policy holds even against a slip in our own script.
    let slip = "try { document.body.innerHTML = '<b>'; return 'written'; } catch (error) { return error.name; }";
    let refusal =
        page.evaluate(&format!("return new Promise((done) => setTimeout(() => done((() => {{ {slip} }})())))"));
    assert_eq!(refusal, "TypeError");
}
