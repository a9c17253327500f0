//! What the targets in `fuzz/` call. Each feeds bytes to parsers of our own, and panics if an invariant breaks.

use std::fs;

use pulldown_cmark::{Event, Parser, Tag};

use crate::code::suppression::suppressions;
use crate::config::{self, Overrides};
use crate::domain::command::Command;
use crate::domain::diff::Side;
use crate::domain::marker::{self, Kind};
use crate::domain::tree::MemoryTree;
use crate::domain::{markup, patch, text};
use crate::door::secrets;
use crate::jobs::audit::ledger;
use crate::outside::git;
use crate::report::defuse;
use crate::review::history::state;
use crate::review::judge::matcher::{self, Remark};
use crate::review::read::claim::Claims;
use crate::rules::{self, Options, RuleSet};
use crate::task;

/// Where a repository keeps each kind of file that guides a review.
const RULE_FILES: [&str; 6] = [
    "house.mdl",
    ".review/rules/house.md",
    "AGENTS.md",
    ".github/instructions/house.instructions.md",
    ".coderabbit.yaml",
    ".gitattributes",
];

/// A change has its files in order and its lines counted from 1, and can be written out again.
pub fn patch(bytes: &[u8]) {
    let Ok(change) = git::parse_patch(bytes) else { return };
    assert!(change.files.is_sorted_by(|a, b| a.path < b.path));
    for file in &change.files {
        for side in [Side::Left, Side::Right] {
            assert!(file.ranges(side).iter().all(|&(first, last)| (1..=last).contains(&first)));
        }
    }
    patch::render(&change.files);
}

/// Whatever is taken for an answer can be stored and read again.
pub fn answer(bytes: &[u8]) {
    let Ok(claims) = task::answer::read::<Claims>(&text::decode(bytes)) else { return };
    let stored = serde_json::to_string_pretty(&claims).unwrap();
    assert_eq!(task::answer::read::<Claims>(&stored).unwrap().findings.len(), claims.findings.len());
    for claim in claims.findings {
        assert_ne!(claim.into_candidate("errors").line, Some(0));
    }
}

/// A comment, as the marker, the command and the matcher read it. No text can hide the marker that follows it.
pub fn comment(bytes: &[u8]) {
    let body = text::decode(bytes);
    if let Some(Ok(memory)) = marker::find(&body, Kind::State, "default").map(state::unpack) {
        assert!(state::pack(memory, "default").0.len() <= state::MAX_CHARS);
    }
    let marked = format!("{body}\n\n{}", marker::write(Kind::State, "default", "ours"));
    assert_eq!(marker::find(&marked, Kind::State, "default").unwrap().payload, "ours");
    assert_eq!(marker::without_state(&marked), format!("{body}\n\n"));

    if !Command::all_in(&body).is_empty() {
        assert!(body.to_lowercase().contains("/review"));
    }
    markup::plain_text(&body);
    let (first, second) = halves(&body);
    let [first, second] = [first, second].map(|text| Remark::new(text, Some("a.rs"), Some(1)));
    matcher::is_same(&first, &second);
    assert!((0.0..1.001).contains(&matcher::likeness(&first, &second)));
}

/// Others' text on its way out stays text, and masking keeps every line at its number.
pub fn outgoing(bytes: &[u8]) {
    let text = text::decode(bytes);
    let safe = defuse::markdown(&text);
    let is_live = |event: &Event| {
        matches!(event, Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Link { .. } | Tag::Image { .. }))
    };
    assert_eq!(Parser::new(&safe).find(is_live), None, "{safe:?}");
    let followed = format!("{safe}\n\n<!-- ours -->");
    assert!(Parser::new(&followed).any(|event| event == Event::Html("<!-- ours -->".into())), "{safe:?}");
    for inline in [defuse::line(&text), defuse::cell(&text), defuse::code(&text)] {
        assert!(!inline.contains(['\n', '\r']), "{inline:?}");
    }
    let logged = defuse::terminal(&text);
    assert!(!logged.contains("##[") && !logged.contains('\u{1b}'), "{logged:?}");
    assert!(!logged.lines().any(|line| line.trim_start().starts_with("::")), "{logged:?}");
    assert_eq!(secrets::mask(&text).matches('\n').count(), text.matches('\n').count());
}

/// The same text as each kind of rule file, as the settings file, as one input, and as source with suppressions.
pub fn rules(bytes: &[u8]) {
    let text = text::decode(bytes);
    let tree: MemoryTree = RULE_FILES.into_iter().chain([config::FILE]).map(|path| (path, text.as_str())).collect();
    let rules = RuleSet::load(&tree, &Options::default());
    for agent in rules.agents() {
        rules.rules_text(&agent, &["src/a.rs"]);
    }
    rules::Attributes::of(&tree).marks("src/a.rs");
    assert!(suppressions("a.txt", &text).iter().all(|suppression| suppression.covers >= suppression.line));

    let _ = Overrides::default().settings(&tree);
    if let Some((name, typed)) = text.split_once('=') {
        let mut overrides = Overrides::default();
        if overrides.set(name.trim(), typed, "input").is_ok() {
            overrides.settings(&MemoryTree::default()).unwrap();
        }
    }
}

/// A store that can be read can be written, and then read again without gaining issues.
pub fn ledger(bytes: &[u8]) {
    let (root, text) = (tempfile::tempdir().unwrap(), text::decode(bytes));
    let folder = root.path().join(ledger::STORES).join("run");
    let (review, resolution) = halves(&text);
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("REVIEW.md"), review).unwrap();
    if !resolution.is_empty() {
        fs::write(folder.join("RESOLUTION.md"), resolution).unwrap();
    }
    let Ok(Some(run)) = ledger::read(root.path(), "run") else { return };
    ledger::write(root.path(), &run).unwrap();
    assert!(ledger::read(root.path(), "run").unwrap().unwrap().issues.len() <= run.issues.len());
}

/// Two texts from one input.
fn halves(text: &str) -> (&str, &str) {
    text.split_once("\n====\n").unwrap_or((text, ""))
}
