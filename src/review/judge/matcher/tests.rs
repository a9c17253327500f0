//! The matcher on comments as people and bots write them.

use serde_json::json;

use super::score::{Score, Tier};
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
fn a_shared_subject_is_not_a_shared_defect() {
    for (a, b) in [
        ("`parse_port` panics on empty input.", "`parse_port` overflows on large input."),
        (
            "The loop at crates/store/src/cache/evict.rs:42 never ends.",
            "A lock is leaked at crates/store/src/cache/evict.rs:42.",
        ),
        ("`self.config.retry.limit` is ignored by the uploader.", "A negative `self.config.retry.limit` wraps around."),
        (
            "When the upload request times out, the temporary file is never deleted, so the disk slowly fills.",
            "When the upload request times out, the error is swallowed and the caller is told that all went well.",
        ),
    ] {
        assert!(!is_same(&at(a, 10), &at(b, 10)), "{a}");
    }
}

#[test]
fn the_opening_of_a_comment_counts_most() {
    let advice = "Consider returning a typed error, logging the offending value, documenting the accepted formats, \
        rejecting bad settings during startup, adding regression tests, and updating the operator manual.";
    assert!(is_same(&at(&format!("{REWORDED} {advice}"), 10), &at(FINDING, 10)));
    assert!(!is_same(&at(&format!("{advice} {REWORDED}"), 10), &at(FINDING, 10)));
}

#[test]
fn the_index_misses_no_match() {
    let words: Vec<&str> = FINDING.split(' ').chain(["src/net.rs:10", "a.b.c", "read-only", "锁没有释放"]).collect();
    let mut random = fastrand::Rng::with_seed(1);
    let mut text = || {
        let word =
            |_| if random.bool() { words[random.usize(..words.len())].into() } else { random.u8(..).to_string() };
        let mut text: Vec<String> = (0..40).map(word).collect();
        text.truncate(random.usize(..40));
        text.join(" ")
    };
    let remarks: Vec<Remark> = (0..100).map(|_| at(&text(), 10)).collect();
    let mut index = Index::default();
    remarks.iter().for_each(|remark| index.add(remark));
    let mut matches = 0;
    for finding in &remarks {
        let alike: Vec<usize> = index.alike(finding).collect();
        for number in (0..remarks.len()).filter(|&number| is_same(&remarks[number], finding)) {
            assert!(alike.contains(&number), "{:?} and {finding:?}", remarks[number]);
            matches += 1;
        }
    }
    assert!(matches > 2 * remarks.len(), "{matches}");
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
    assert_eq!(score(&file).unwrap()["t"], Tier { score: expected, cross_validated: None });
    assert!(score(&format!("{file}\n{{}}")).unwrap_err().to_string().starts_with("line 5 "));
    assert!(score("").is_err());
}

#[test]
fn a_pull_request_has_no_say_in_its_own_threshold() {
    let pair = |pr, b| json!({"tier": "t", "pr": pr, "a": {"text": FINDING}, "b": {"text": b}, "same": true});
    let tier = score(&format!("{}\n{}", pair(1, FINDING), pair(2, REWORDED))).unwrap()["t"];
    // The first pull request has only a verbatim pair, so its threshold is too high for the second's.
    assert_eq!((tier.score.recall, tier.cross_validated.unwrap().recall), (1.0, 0.5));
}
