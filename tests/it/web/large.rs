//! A change of 5,000 lines with 100 findings. With `--nocapture` this prints how long the page takes, in milliseconds.

use super::chromium::Chromium;
use super::served::{Served, eventually};
use crate::dialogs::on_pull;
use crate::harness::*;

/// Each time runs until the frame after the one that shows the result.
const MEASURE: &str = "
    const frame = () => new Promise(requestAnimationFrame);
    const until = async (isSo) => { while (!isSo()) await frame(); await frame(); return performance.now(); };
    const all = (selector) => document.querySelectorAll(selector);
    const press = (key) => document.dispatchEvent(new KeyboardEvent('keydown', { key }));
    const median = async (act, isDone) => {
        const times = [];
        for (let turn = 1; turn <= 21; turn++) {
            const start = performance.now();
            act(turn);
            times.push((await until(() => isDone(turn))) - start);
        }
        return Math.round(times.sort((a, b) => a - b)[10]);
    };
    const filter = (turn) => {
        all('#words')[0].value = turn % 2 ? '' : 'part1';
        all('#words')[0].dispatchEvent(new Event('input'));
    };
    const isDecided = (turn) => all('#question progress')[0]?.value === turn && all('.busy').length === 0;
    return (async () => ({
        shown: Math.round(await until(() => all('.card footer button').length === 300)),
        coloured: Math.round(await until(() => all('.row .function').length === 2000)),
        next: await median(() => press('j'), () => true),
        filter: await median(filter, () => true),
        decide: await median(() => press('s'), isDecided),
    }))();";

#[test]
#[ignore = "needs Chromium and chromedriver; run `cargo test web:: -- --ignored`"]
fn five_thousand_lines_with_a_hundred_findings_are_all_there() {
    let paths: Vec<_> = (0..10).map(|number| format!("src/part{number}.rs")).collect();
    let modules: Vec<_> = paths.iter().map(|path| module(path, 100)).collect();
    let files: Vec<_> = paths.iter().zip(&modules).map(|(path, (text, _))| file(path, &**text)).collect();
    let world = World::only(&[], &files);
    let defects: Vec<_> = modules.iter().flat_map(|(_, defects)| defects.iter().step_by(10)).collect();
    world.model.finds(&defects);
    let mut served = Served::start(&world, on_pull(&world, "pr", &["--post-comments", "--max-inline", "100"]));
    served.follow().until("/question");

    let page = Chromium::open(&served.address);
    println!("{}", page.evaluate(MEASURE));
    let counts = "return ['.row', '.row + .card', '#list li'].map((it) => document.querySelectorAll(it).length)";
    assert_eq!(page.evaluate(counts), json!([5_000, 100, 100]));
    page.clicks("#list li:last-child button", "");
    let is_in_view = "const { top, bottom } = document.querySelector('.card.selected').getBoundingClientRect();
        return top > 0 && bottom < innerHeight";
    eventually("the last finding is in view", || (page.evaluate(is_in_view) == true).then_some(()));
    page.presses("p").clicks("#question button", "Skip 78 remaining").answers("Post this review?", "Yes");
    served.exits(0);
    page.assert_no_errors();
    world.assert_posted(&defects[99..]);
}
