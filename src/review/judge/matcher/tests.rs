//! The matcher on comments as people and bots write them.

use serde_json::json;

use super::score::Score;
use super::*;
use crate::domain::markup::plain_text;

const FINDING: &str = "`parse_port` unwraps the parsed number, so a malformed address panics the server.";
const REWORDED: &str = "The server panics on a malformed address because parse_port calls unwrap.";

fn at(text: &str, line: u32) -> Remark {
    Remark::new(text, Some("src/net.rs"), Some(line))
}

fn unplaced(text: &str) -> Remark {
    Remark::new(text, None, None)
}

#[test]
fn other_words_match_only_at_the_same_place() {
    let finding = at(FINDING, 10);
    assert!(is_same(&at(REWORDED, 11), &finding) && is_same(&unplaced(REWORDED), &finding));
    assert!(!is_same(&at(REWORDED, 40), &finding));
    assert!(!is_same(&Remark::new(REWORDED, Some("src/cli.rs"), Some(10)), &finding));
    assert!(!is_same(&at("`parse_port` has no documentation.", 10), &finding));
}

#[test]
fn a_verbatim_comment_matches_anywhere() {
    let aside = "Several other things deserve attention before this is merged. ".repeat(50);
    for comment in
        [FINDING.to_owned(), format!("{aside}\n\n<details>\n\n- {}\n\n</details>", FINDING.replace('`', "**"))]
    {
        assert!(is_same(&Remark::new(&comment, Some("README.md"), Some(1)), &at(FINDING, 10)));
    }
    assert!(is_same(&at("A Vec&lt;Item&gt; is cloned twice.", 1), &at("A Vec<Item> is cloned twice.", 10)));
    assert!(!is_same(&at("Panics the server.", 90), &at(FINDING, 10)));
}

#[test]
fn one_pattern_about_different_things_does_not_match() {
    for (a, b) in [
        ("`read_body`", "`read_head`"),
        ("maxSize", "minSize"),
        ("`left`", "`right`"),
        ("width", "height"),
        ("line 8", "line 90"),
    ] {
        let about =
            |name| unplaced(&format!("In `Frame::new`, {name} is used without a check, so large input overflows."));
        assert!(!is_same(&about(a), &about(b)), "{a}");
    }
}

#[test]
fn unspaced_scripts_are_compared_too() {
    let finding = at("`parse_port`は不正なアドレスでパニックし、サーバーが停止します。", 10);
    assert!(is_same(&at("不正なアドレスを渡すとparse_portがパニックしてサーバーが落ちる。", 10), &finding));
    assert!(!is_same(&at("`parse_port`のドキュメントがありません。説明を追加してください。", 10), &finding));
    assert!(is_same(&at("なお锁在等待期间没有释放会导致死锁的问题", 90), &at("锁在等待期间没有释放", 10)));
}

#[test]
fn boilerplate_is_seen_through() {
    for wrapped in [
        "_⚠️ Potential issue_ | _🟠 Major_\n\n@\n\n<details>\n<summary>Prompt</summary>\n\nFix it.\n\n<details>x</details>y\n</details>",
        "**<sub><sub>![P1](https://badges.test/p1)</sub></sub>** @\n\nHelpful? Say so with 👍 or 👎.",
        "<!-- id: 7\n\nstate -->\r\n**High Severity**\r\n\r\n@\r\n```suggestion\r\nlet x = 1;\r\n```",
        "<a href=\"https://bot.test\"><picture><img\n alt=\"Fix\" src=\"f.svg\"></picture></a>\n\n**issue (bug_risk):** @ <sup>By a bot</sup>",
        "[nitpick] @ https://docs.test/rule",
        "<details><summary>Warning</summary>\n\n@\n\n</details>",
    ] {
        assert_eq!(plain_text(&wrapped.replace('@', FINDING)), FINDING);
    }
    assert_eq!(plain_text("<p>Use <code>a &lt; b</code>.</p>"), "Use `a < b`.");
    assert_eq!(plain_text("Error handling is missing."), "Error handling is missing.");
}

#[test]
fn odd_texts_are_bounded_and_match_nothing() {
    for text in
        ["", "👍", "<!--", "</details></sub>", &"> ".repeat(9000), &"<details>".repeat(9000), &"é ".repeat(90_000)]
    {
        assert!(plain_text(text).chars().count() <= 2000);
        assert!(!is_same(&unplaced(text), &unplaced(FINDING)));
        assert_eq!(likeness(&unplaced(text), &unplaced(FINDING)), 0.0);
    }
    assert!(!is_same(&unplaced(""), &unplaced("")));
}

#[test]
fn likeness_ranks_by_wording_and_then_place() {
    let candidates = [at(FINDING, 90), at(REWORDED, 10), at(REWORDED, 90), at("The server lacks a test.", 10)];
    let ranks = candidates.map(|candidate| likeness(&candidate, &at(FINDING, 10)));
    assert!(ranks.is_sorted_by(|a, b| a > b), "{ranks:?}");
}

#[test]
fn pairs_are_scored_by_tier_and_a_bad_line_is_named() {
    let pair = |b, same| json!({"tier": "t", "a": {"text": FINDING}, "b": {"text": b}, "same": same}).to_string();
    let file = [pair(REWORDED, true), pair(REWORDED, false), pair("It crashes.", true), String::new()].join("\r\n");
    let expected = Score { precision: 0.5, recall: 0.5, f1: 0.5, pairs: 3, wrongly_matched: 1 };
    assert_eq!(score(&file).unwrap()["t"], expected);
    assert!(score(&format!("{file}\n{{}}")).unwrap_err().to_string().starts_with("line 5 "));
    assert!(score("").is_err());
}
