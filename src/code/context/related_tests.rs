//! Related code, from a file written with diff markers and the files around it.

use std::sync::Arc;

use super::tests::Marked;
use super::*;
use crate::code::language::Language;
use crate::domain::tree::MemoryTree;
use crate::door::{Door, Visible};

const BUDGET: usize = 2000;

/// What one agent would be shown if nothing were shared.
fn shown_to(agent: &str, (path, marked): (&str, &str), others: &[(&str, &str)]) -> String {
    let marked = Marked::new(path, marked);
    let tree: MemoryTree = others.iter().copied().chain([(path, &*marked.head)]).collect();
    let files = [Symbols::of(&marked.source(), &|_, _| true)];
    let batch = Batch { files: &files, shared: (&NEEDS.shared, 0), own: vec![(&NEEDS.agents[agent], BUDGET)] };
    related(&files, &[batch], &Visible::new(Arc::new(tree), &Door::default())).remove(0).own.remove(0)
}

fn headings(agent: &str, changed: (&str, &str), others: &[(&str, &str)]) -> Vec<String> {
    shown_to(agent, changed, others).lines().filter_map(|line| line.strip_prefix("~ ")).map(Into::into).collect()
}

#[test]
fn each_language_leads_to_its_callers_and_to_the_definition_that_it_imports() {
    // The ending, the changed `shop/ledger`, its caller, and a definition that `far/cards` repeats.
    let cases = [
        (
            "rs",
            "use crate::bank::cards::charge;\npub fn settle() {\n+    charge();\n}",
            "use crate::shop::ledger::settle;\nfn run() {\n    settle();\n}",
            "pub fn charge() {\n}",
        ),
        (
            "go",
            "import \"x.org/app/bank\"\nfunc Settle() {\n+\tbank.Charge()\n}",
            "import \"x.org/app/shop\"\nfunc run() {\n\tshop.Settle()\n}",
            "func Charge() {\n}",
        ),
        (
            "py",
            "from bank.cards import charge\ndef settle():\n+    charge()",
            "from shop.ledger import settle\ndef run():\n    settle()",
            "def charge():\n    pass",
        ),
        (
            "ts",
            "import {\n  charge,\n} from '../bank/cards.js';\nexport function settle() {\n+  charge();\n}",
            "import { settle } from '@/shop/ledger';\nfunction run() {\n  settle();\n}",
            "export const charge = () => 1;",
        ),
        (
            "java",
            "import static bank.cards.charge;\nclass Ledger {\n  void settle() {\n+    charge();\n  }\n}",
            "class Till {\n  void run(Ledger all) {\n    all.settle();\n  }\n}",
            "class Cards {\n  public static void charge() {\n  }\n}",
        ),
        (
            "kt",
            "import bank.charge\nclass Ledger {\n  fun settle() {\n+    charge()\n  }\n}",
            "fun run(all: Ledger) {\n  all.settle()\n}",
            "fun charge() {\n}",
        ),
        (
            "c",
            "#include \"bank/cards.h\"\nvoid settle(void)\n{\n+\tcharge();\n}",
            "#include \"ledger.h\"\nvoid run(void)\n{\n\tsettle();\n}",
            "int charge(void)\n{\n}",
        ),
        (
            "cpp",
            "#include \"bank/cards.h\"\nvoid Ledger::Settle() {\n+  Charge();\n}",
            "void Run(Ledger* all) {\n  all->Settle();\n}",
            "Status Charge() {\n}",
        ),
        (
            "cs",
            "using bank;\nclass Ledger\n{\n  public void Settle()\n  {\n+    Charge();\n  }\n}",
            "class Till\n{\n  void Run(Ledger all)\n  {\n    all.Settle();\n  }\n}",
            "class Cards\n{\n  public static void Charge()\n  {\n  }\n}",
        ),
        (
            "rb",
            "require \"bank/cards\"\nclass Ledger\n  def settle\n+    charge(1)\n  end\nend",
            "def run\n  Ledger.new.settle\nend",
            "def charge(cents)\nend",
        ),
        (
            "php",
            "<?php\nuse function bank\\cards\\charge;\nclass Ledger {\n  function settle() {\n+    charge();\n  }\n}",
            "<?php\nfunction run(Ledger $all) {\n  $all->settle();\n}",
            "<?php\nfunction charge() {\n}",
        ),
        (
            "swift",
            "import bank\nclass Ledger {\n  func settle() {\n+    charge()\n  }\n}",
            "func run(all: Ledger) {\n  all.settle()\n}",
            "func charge() {\n}",
        ),
        (
            "sh",
            ". \"$ROOT/bank/cards.sh\"\nsettle() {\n+  charge 1\n}",
            "source shop/ledger.sh\nsettle now",
            "charge() {\n  true\n}",
        ),
    ];
    for (ending, changed, caller, callee) in cases {
        let [ledger, till, cards, far] =
            ["shop/ledger", "till/till", "bank/cards", "far/cards"].map(|name| format!("{name}.{ending}"));
        let others = [(&*till, caller), (&*cards, callee), (&*far, callee)];
        let found = |agent| headings(agent, (&ledger, changed), &others).join("\n").to_lowercase();
        assert_eq!(found("errors"), format!("{cards}: defines charge"));
        assert_eq!(found("design"), format!("{till}: uses settle"));
    }
}

#[test]
fn a_snippet_is_the_numbered_function() {
    let callee = "/// Why.\npub fn charge_card() {\n    pay();\n}";
    let text = shown_to(
        "errors",
        ("a.rs", "fn a() {\n+    charge_card();\n}"),
        &[("b.rs", &format!("{callee}\nfn c() {{}}"))],
    );
    assert_eq!(text, format!("~ b.rs: defines charge_card\n{}", numbered(callee, 1, 4)));
}

#[test]
fn namesakes_are_left_out() {
    let others = [
        ("src/a/inner.rs", "fn run() {\n    settle();\n}"),
        ("src/b.rs", "fn run() {\n    settle();\n}"),
        ("lib/parse.js", "export function parse() {\n}\nexport function onClose() {\n}"),
        (
            "lib/form.js",
            "function check(field) {\n  return field.required && field.with(1) && field.timeoutMinutes;\n}",
        ),
        ("other.yml", "with:\n  required: true\n  timeout-minutes: 5"),
    ];
    assert_eq!(headings("design", ("src/a.rs", "fn settle() {\n+    1;\n}"), &others), ["src/a/inner.rs: uses settle"]);
    let unrelated = [
        ("app/a.js", "import { parse } from 'yaml';\nfunction a(onClose) {\n+  parse(onClose(), b.required);\n}"),
        ("action.yml", "inputs:\n  field:\n+    required: true\n+with:"),
        (".github/workflows/ci.yml", "steps:\n+  timeout-minutes: 5"),
    ];
    for (changed, agent) in unrelated.iter().flat_map(|changed| NEEDS.agents.keys().map(move |agent| (changed, agent)))
    {
        assert_eq!(shown_to(agent, *changed, &others), "", "{agent} on {}", changed.0);
    }
}

#[test]
fn consumers_are_matches_implementations_readers_and_indirect_callers() {
    let others = [
        ("b.rs", "use crate::a::Mode;\nfn show(mode: Mode) {\n    match mode {\n        Mode::Fast => {}\n    }\n}"),
        ("c.rs", "impl Sink for File {\n}"),
        ("d.rs", "fn run() {\n    close_books();\n}"),
        ("e.rs", "fn wait() {\n    sleep(pool.idle_time);\n}"),
    ];
    let found = |marked| headings("design", ("a.rs", marked), &others).join("\n");
    assert_eq!(found("pub enum Mode {\n    Fast,\n+    Slow,\n}"), "b.rs: matches on Mode");
    assert_eq!(found("pub trait Sink {\n+    fn flush(&self);\n}"), "c.rs: implements Sink");
    assert_eq!(found("fn start() {\n+    self.idle_time = 0;\n}"), "e.rs: reads idle_time");
    assert_eq!(found("fn add() {\n+    1;\n}\npub fn close_books() {\n    add();\n}"), "d.rs: uses close_books");
}

#[test]
fn siblings_are_variants_and_copies_of_a_removed_line() {
    let others = [
        ("pty_unix.go", "func startPty() {\n}"),
        ("far/away.go", "func other() {\n\ttotal = price * quantity / hundred\n}"),
    ];
    let changed = "func startPty() {\n-\ttotal = price * quantity / hundred\n+\ttotal = 0\n}";
    let expected = ["far/away.go: still has a line that the change removes", "pty_unix.go: also defines startPty"];
    assert_eq!(headings("toolkit", ("pty_windows.go", changed), &others), expected);
}

#[test]
fn keys_lead_from_code_to_settings_and_back() {
    let messages =
        "{\n  \"cart\": {\n    \"title\": \"Cart\"\n  },\n\n\n\n  \"order\": {\n    \"title\": \"Order\"\n  }\n}";
    let others = [
        ("locales/de/shop.json", messages),
        ("locales/en/shop.json", messages),
        ("res/values/strings.xml", "<string name=\"order_paid\">Paid</string>"),
        ("d.rs", "fn load() {\n    settings.get(\"net.retry-limit\");\n}"),
        ("docs/flags.md", "Pass `--dry-run` to try."),
    ];
    let found = |path, marked| headings("architecture", (path, marked), &others).join("\n");
    let text = shown_to("architecture", ("a.ts", "function a() {\n+  t('shop:order.title');\n}"), &others);
    assert!(text.starts_with("~ locales/en/shop.json: defines shop:order.title") && !text.contains("Cart"), "{text}");
    assert_eq!(
        found("a.ts", "function a() {\n+  t('shop:order.gone');\n}"),
        "locales/en/shop.json: defines shop:order"
    );
    assert_eq!(
        found("a.kt", "fun a() {\n+  show(R.string.order_paid)\n}"),
        "res/values/strings.xml: defines order_paid"
    );
    assert_eq!(found("a.toml", "[net]\n+retry-limit = 0"), "d.rs: mentions net.retry-limit, mentions retry-limit");
    assert_eq!(found("a.py", "def a():\n-  flag('--dry-run')\n+  flag('--try')"), "docs/flags.md: mentions --dry-run");

    let added = messages.replace("    \"title\": \"Cart\"", "+    \"empty\": \"Empty\",\n    \"title\": \"Cart\"");
    let siblings = headings("toolkit", ("locales/en/shop.json", &added), &others[..1]);
    assert!(siblings[0].starts_with("locales/de/shop.json: also defines cart.title"), "{siblings:?}");
}

#[test]
fn an_import_of_a_name_that_is_not_there_shows_what_is() {
    let others = [("rates.ts", "export function grossRate() {\n  return 1;\n}")];
    let text = shown_to("architecture", ("a.ts", "+import { netRate } from './rates';"), &others);
    assert_eq!(text, "~ rates.ts: is named by the change, and declares\n 1 export function grossRate() {\n");
}

#[test]
fn the_tests_agent_gets_tests_and_the_checks_that_are_configured() {
    let others = [
        (".github/workflows/ci.yml", "steps:\n  - run: echo hello\n  - run: uv run mypy src"),
        ("pyproject.toml", "[project]\nname = 'a'\n[tool.ruff]\nline-length = 88\n[build-system]"),
        ("tests/test_ledger.py", "from ledger import settle\ndef test_it():\n    assert settle()"),
    ];
    let expected = "~ .github/workflows/ci.yml: runs checks\n 3   - run: uv run mypy src\n\
        ~ pyproject.toml: configures checks\n 3 [tool.ruff]\n 4 line-length = 88\n\
        ~ tests/test_ledger.py: uses settle\n 2 def test_it():\n 3     assert settle()\n";
    assert_eq!(shown_to("tests", ("ledger.py", "def settle():\n+    return 1"), &others), expected);
}

#[test]
fn scripts_are_known_by_their_shebang() {
    let others = [("bin/release", "#!/bin/sh\npush_image now"), ("bin/notes", "push_image is slow")];
    let changed = ("bin/common", "#!/usr/bin/env -S bash -eu\npush_image() {\n+  true\n}");
    assert_eq!(headings("design", changed, &others), ["bin/release: uses push_image"]);
}

#[test]
fn a_name_may_hold_a_hyphen_or_end_in_a_sign() {
    let others = [("b.sh", "add-tax() {\n  true\n}\nclose-books 1"), ("b.rb", "def run\n  order.close_books!\nend")];
    let script = ("a.sh", "close-books() {\n+  add-tax --all\n}");
    assert_eq!(headings("errors", script, &others), ["b.sh: defines add-tax"]);
    assert_eq!(headings("design", script, &others), ["b.sh: uses close-books"]);
    assert_eq!(headings("design", ("a.rb", "def close_books!\n+  1\nend"), &others), ["b.rb: uses close_books"]);
}

#[test]
fn far_files_are_read_for_what_was_there_before_and_not_for_what_is_new() {
    let filler = "// Nothing.\n".repeat(10_000);
    let near: Vec<String> = (0..20).map(|number| format!("shop/{number}.rs")).collect();
    let mut others: Vec<(&str, &str)> = near.iter().map(|path| (path.as_str(), filler.as_str())).collect();
    others.push(("till/run.rs", "fn run() {\n    close_books();\n}"));
    let found = |marked| headings("design", ("shop/a.rs", marked), &others);
    assert_eq!(found("pub fn close_books() {\n+    1;\n}"), ["till/run.rs: uses close_books"]);
    assert!(found("+pub fn close_books() {\n+    1;\n+}").is_empty());
}

#[test]
fn any_text_in_any_language_stays_within_the_budget() {
    let pieces = [
        "fn a_b() {",
        "}",
        "class Éa_b : C {",
        "  a_b(\"é.é-é\", 'x\\');",
        "",
        "import {",
        "} from '../../é'",
        "use ::;",
        "#include <>",
        "  def a_b(",
        "end",
        "é_é: [",
        "[a.b]",
        "#if A",
        "x->a_b = @é_é;",
        "\"${",
        "import ..",
        "\ra_b(",
    ];
    let mut random = fastrand::Rng::with_seed(3);
    let endings = Language::all().flat_map(|language| language.grammars.values()).map(|endings| endings[0].as_str());
    let mut endings: Vec<&str> = endings.chain(["json", "svelte", "scala", "sql"]).collect();
    endings.sort_unstable();
    for ending in endings {
        let mut text = |markers: &[&str]| -> String {
            let line =
                |_| format!("{}{}\n", markers[random.usize(..markers.len())], pieces[random.usize(..pieces.len())]);
            (0..80).map(line).collect()
        };
        let (changed, other) = (text(&["", "", "+", "-"]), text(&[""]));
        for agent in ["design", "architecture", "toolkit"] {
            let shown = shown_to(agent, (&format!("a.{ending}"), &changed), &[(&format!("a_b.{ending}"), &other)]);
            assert!(shown.len() <= BUDGET && shown.lines().all(|line| line.starts_with(['~', ' ', '…'])), "{shown}");
        }
    }
}
