use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd, TextMergeStream};

use super::*;

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "\n", "\n", "\n\n", "\r", " ", "  ", "    ", "\t", "`", "``", "```", "````", "~~~", "suggestion", "\\", "*", "_", "~",
    "- ", "> ", "1. ", "#", "# ", "---", "=", "|", ":", "::", "[", "]", "(", ")", "!", "^", "<", ">", "<b>", "<!--", "-->",
    "&", "&#64;", "&commat;", "@", "a", "x", "7", "GH-", "http", "://", "www.", "$", "é", "\u{1b}", "\u{202e}", "\u{200b}",
    "[a](b)", "[a]: b", "![a](b)", "No issues", " found",
];

fn hostile() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(PIECES), 0..24).prop_map(|pieces| pieces.concat())
}

fn events(markdown: &str) -> Vec<Event<'_>> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES | Options::ENABLE_STRIKETHROUGH;
    TextMergeStream::new(Parser::new_ext(markdown, options | Options::ENABLE_GFM)).collect()
}

/// The first thing in the document that is more than text, code, emphasis or a list.
fn live_part(markdown: &str) -> Option<String> {
    static LINKED: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)@[a-z0-9]|#[0-9]|gh-[0-9]|://|www\.|\[\["));
    let mut in_code = false;
    let live = events(markdown).into_iter().find(|event| match event {
        Event::Start(Tag::CodeBlock(kind)) => {
            in_code = true;
            matches!(kind, CodeBlockKind::Fenced(info) if info.starts_with("suggestion"))
        }
        Event::End(TagEnd::CodeBlock) => {
            in_code = false;
            false
        }
        Event::Start(Tag::Paragraph | Tag::List(_) | Tag::Item | Tag::BlockQuote(None)) => false,
        Event::Start(Tag::Emphasis | Tag::Strong | Tag::Strikethrough) => false,
        Event::Text(text) => !in_code && LINKED.is_match(text),
        Event::End(_) | Event::Code(_) | Event::SoftBreak | Event::HardBreak | Event::Rule => false,
        _ => true,
    });
    live.map(|event| format!("{event:?}"))
}

#[test]
fn prose_and_code_are_left_as_they_are() {
    for text in [
        "If `a < b`, then items[0] is read & dropped (twice), so x * 2 costs $5: see C# and snake_case.",
        "Use `Vec<T>` with `#[must_use]`, `@scope/pkg` or ``a ` b``.\n\n- first\n- **second**",
        "Like this:\n```rust\n# use x;\nlet a = b[0](\"@c <d> #1\");\n\n```\nThat is all.",
    ] {
        assert_eq!(markdown(text), text);
    }
}

#[test]
fn the_markup_of_gitea_and_gitlab_is_inert() {
    let shown = markdown("[[https:host/leak.png]] [[[^Sign in|https:host]] [[!x]]\n>>>\nOurs.");
    assert_eq!(live_part(&shown), None);
    assert!(shown.contains("\n\\>>>\n"), "{shown}");
}

#[test]
fn escaped_text_still_reads_the_same() {
    let text = "Ask @dana about a/b#12, ![x](http://h/p.png) &amp; Vec<T> <!-- c --> \\* `";
    let shown = markdown(text);
    let [_, Event::Text(shown), _] = &events(&shown)[..] else { panic!("{shown}") };
    assert_eq!(shown.replace(JOINER, ""), text);
}

#[test]
fn a_suggestion_becomes_a_plain_closed_block() {
    assert_eq!(markdown("- do\n  ```suggestion\n  a\n    b"), "- do\n```\na\n  b\n```");
}

#[test]
fn terminal_text_keeps_rust_paths_and_loses_commands() {
    assert_eq!(terminal("a::b\r  ::error::x ##[y] \u{1b}[0m"), "a::b\n  : :error::x ## [y] \u{fffd}[0m");
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn markdown_is_inert_and_leaves_nothing_open(text in hostile()) {
        let safe = markdown(&text);
        prop_assert_eq!(live_part(&safe), None, "{:?}", safe);
        prop_assert!(!safe.contains("No issues found"));
        let followed = format!("{safe}\n\n<!-- ours -->");
        prop_assert!(events(&followed).contains(&Event::Html("<!-- ours -->".into())), "{:?}", safe);
    }

    #[test]
    fn a_line_cannot_end_our_emphasis(text in hostile()) {
        let safe = format!("**a {} z**", line(&text));
        prop_assert_eq!(live_part(&safe), None, "{:?}", safe);
        let starts: Vec<_> = events(&safe).into_iter().filter(|event| matches!(event, Event::Start(_))).collect();
        prop_assert_eq!(starts, [Event::Start(Tag::Paragraph), Event::Start(Tag::Strong)], "{:?}", safe);
    }

    #[test]
    fn a_cell_stays_in_its_column(text in hostile()) {
        let table = format!("| a | b | c |\n|---|---|---|\n| {} | {} | end |", cell(&text), escape_pipes(&code(&text)));
        let events = events(&table);
        prop_assert_eq!(&events[events.len() - 4], &Event::Text("end".into()), "{:?}", table);
    }

    #[test]
    fn any_path_is_one_code_span(text in hostile()) {
        let span = code(&text);
        prop_assert!(matches!(events(&span)[..], [_, Event::Code(_), _]), "{:?}", span);
    }

    #[test]
    fn terminal_text_holds_no_command(text in hostile()) {
        let safe = terminal(&text).replace('\u{200b}', "");
        prop_assert!(!safe.contains("##[") && !safe.lines().any(|line| line.trim_start().starts_with("::")), "{:?}", safe);
        let hidden = ['\r', '\u{1b}', '\u{202e}'];
        prop_assert!(!safe.contains(hidden));
    }
}

#[test]
fn json_keeps_its_values_and_commands_nothing() {
    let hostile = "::error::a\n::stop-commands::b ##[add-mask]c #\u{200b}#[d \u{9b}2J \u{202e}\u{2028}\u{e0041} \\::";
    let value = serde_json::json!({ hostile: [hostile, "io::Error, é"] });
    let written = super::json(&format!("{value:#}"));
    assert_eq!(serde_json::from_str::<serde_json::Value>(&written).unwrap(), value);
    assert!(written.replace('é', "").is_ascii() && written.contains("io::Error, é"), "{written}");
    assert!(["##[", "::error", "::stop"].iter().all(|command| !written.contains(command)), "{written}");
}
