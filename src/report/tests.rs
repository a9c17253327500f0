use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;

use super::*;
use crate::domain::candidate::Candidate;
use crate::domain::candidate::{Suggestion, Verdict};
use crate::domain::coverage::{Coverage, FileCoverage, FileState};
use crate::domain::diff::Side;
use crate::domain::finding::{Finding, Outcome};
use crate::domain::profile::tests::PROFILE;
use crate::domain::review::{AgentRun, AgentState, Review, Status, Subject};
use crate::domain::severity::Severity;
use crate::domain::usage::Usage;

const SOURCE: &str = "pub fn save(order: &Order) {\n    let row = order.to_row();\n    let _ = db::insert(row);\n}\n";
const ROOMY: body::Options = body::Options { brief: false, limit: 60_000, bar: Severity::Nit };

fn found(severity: Severity, file: &str, line: Option<u32>, outcome: Outcome, issue: &str) -> Finding {
    Finding {
        line,
        outcome,
        issue: issue.into(),
        comment: format!("{issue} The customer is charged all the same."),
        verdict: Verdict::Confirmed,
        fingerprint: format!("{file}-{severity}"),
        ..Candidate::new("RUST-ERR-001", "errors", file, severity).into()
    }
}

fn empty(status: Status) -> Review {
    let subject = Subject {
        pr_number: Some(7),
        repo_url: Some("https://git.example/acme/shop".into()),
        branch: Some("orders".into()),
        base_sha: Some("b".repeat(40)),
        head_sha: Some("a".repeat(40)),
        date: "2026-03-01".into(),
        ..Subject::default()
    };
    Review { reason: None, ..Review::without_findings(subject, status, "") }
}

fn sample() -> Review {
    let usage = |input_tokens, cost| Usage { input_tokens, output_tokens: 900, cost: Some(cost), ..Usage::default() };
    let agent = |name: &str, state, usage, reason: Option<&str>| AgentRun {
        name: name.into(),
        state,
        reason: reason.map(Into::into),
        usage,
        tool_calls: 0,
        answer_bytes: 0,
    };
    let file =
        |path: &str, state, changed_lines| FileCoverage { path: path.into(), state, changed_lines, reason: None };
    let mut findings = vec![
        found(Severity::High, "src/order.rs", Some(3), Outcome::Posted, "The result of `insert` is dropped."),
        found(
            Severity::High,
            "src/a b.rs",
            Some(9),
            Outcome::Listed,
            "The retry around Vec<Row> is gone, so one timeout loses a batch.",
        ),
        found(Severity::Medium, "src/cart.rs", None, Outcome::Carried, "The cart writes to the database."),
        found(Severity::Low, "src/cart.rs", Some(4), Outcome::Reported, "The total is computed twice."),
        found(Severity::Low, "src/order.rs", Some(1), Outcome::Listed, "`save` could take the row itself."),
        found(Severity::Medium, "src/order.rs", Some(2), Outcome::Reported, "`to_row` can panic."),
    ];
    findings[0].fix = "Return the error with `?`.".into();
    findings[1].side = Side::Left;
    findings[1].reason = Some("GitHub refused a comment on this line".into());
    findings[2].url = Some("https://git.example/acme/shop/pull/7#discussion_r1".into());
    (findings[4].verdict, findings[4].open) = (Verdict::Advice, false);
    findings[5].verdict = Verdict::Rejected;
    (findings[5].outcome, findings[5].open) = (Outcome::Dropped, false);
    findings[5].reason = Some("`to_row` only copies fields".into());
    Review {
        reason: Some("One of three tasks did not finish.".into()),
        summary: Some("Orders are now saved before payment.".into()),
        findings,
        coverage: Coverage::new(vec![
            file("logo.png", FileState::NotText, 0),
            file("src/cart.rs", FileState::Incomplete, 300),
            file("src/order.rs", FileState::Reviewed, 900),
        ]),
        model: Some("some-model".into()),
        usage: usage(21_000, 0.12),
        estimate: Some(usage(25_000, 0.15)),
        agents: vec![
            agent("errors", AgentState::Finished, usage(18_000, 0.09), None),
            agent("security", AgentState::Failed, usage(3_000, 0.03), Some("the answer was cut off")),
            agent("async", AgentState::NotApplicable, Usage::default(), None),
        ],
        rule_files: vec![".review/rules/orders.md".into()],
        ..empty(Status::Partial)
    }
}

fn every_format(review: &Review) -> [String; 6] {
    [
        body::render(review, &ROOMY),
        body::render(review, &body::Options { brief: true, ..ROOMY }),
        summary::render(review, Some(&PROFILE)),
        markdown::render(review),
        terminal::render(review, &|finding| Some(finding.quote.clone()), false),
        sarif::render(review, ""),
    ]
}

fn sarif_run(review: &Review, instance: &str) -> Value {
    serde_json::from_str::<Value>(&sarif::render(review, instance)).unwrap()["runs"][0].take()
}

#[test]
fn review_body() {
    insta::assert_snapshot!(body::render(&sample(), &ROOMY));
}

#[test]
fn job_summary() {
    insta::assert_snapshot!(summary::render(&sample(), Some(&PROFILE)));
}

#[test]
fn markdown_document() {
    insta::assert_snapshot!(markdown::render(&sample()));
}

#[test]
fn terminal_report() {
    let report = terminal::render(&sample(), &|finding| (finding.file == "src/order.rs").then(|| SOURCE.into()), false);
    assert!(report.lines().all(|line| line.chars().count() <= 80), "{report}");
    insta::assert_snapshot!(report);
}

#[test]
fn a_comment_has_its_suggestion_and_footnote() {
    let finding = Finding {
        line: Some(3),
        comment: "The example is never run.".into(),
        labels: vec!["docs".into()],
        suggestion: Some(Suggestion { end_line: 3, text: "/// ```rust".into() }),
        ..Candidate::new("X", "tests", "a.rs", Severity::High).into()
    };
    assert_eq!(
        comment::render(&finding, &PROFILE),
        "The example is never run.\n\n````suggestion\n/// ```rust\n````\n\n<sub>High · `X` · `docs` · Not verified</sub>"
    );
    assert!(!comment::render(&Finding { side: Side::Left, ..finding }, &PROFILE).contains("suggestion"));
}

#[test]
fn a_comment_fits_however_much_defusing_adds() {
    for unit in ["<a", "`", "~~~\n~~~\n", "@@", "~~~\n`````````"] {
        let text = unit.repeat(70_000 / unit.len());
        let suggestion = Some(Suggestion { end_line: 1, text: text.clone() });
        let finding = Finding { comment: text, suggestion, ..sample().findings.remove(0) };
        assert!(comment::render(&finding, &PROFILE).chars().count() < 60_000);
    }
}

#[test]
fn only_a_complete_review_with_nothing_to_say_is_clean() {
    let advised = Review { findings: vec![sample().findings.remove(4)], ..empty(Status::Complete) };
    let cases = [
        (empty(Status::Complete), "No issues found"),
        (advised, "No defects found"),
        (empty(Status::Limited), "built-in checks only"),
        (empty(Status::Partial), "Review incomplete"),
    ];
    for (review, verdict) in cases {
        for report in every_format(&review) {
            assert!(report.contains(verdict), "{report}");
            assert_eq!(report.contains("No issues found"), verdict == "No issues found", "{report}");
        }
    }
}

#[test]
fn a_tight_body_shortens_texts_first_and_counts_what_it_drops() {
    let wordy = |line| found(Severity::High, "a.rs", Some(line), Outcome::Listed, &"word ".repeat(500));
    let review = Review { findings: (1..=40).map(wordy).collect(), ..empty(Status::Complete) };
    let within = |limit| body::render(&review, &body::Options { limit, ..ROOMY });
    assert_eq!(within(10_000).matches("`a.rs:").count(), 40);
    let tight = within(2_000);
    assert!(tight.contains(&format!("{} more did not fit", 40 - tight.matches("`a.rs:").count())), "{tight}");
}

#[test]
fn a_huge_summary_stays_below_the_limit_and_names_every_finding() {
    let wordy = |line| found(Severity::High, "a.rs", Some(line), Outcome::Posted, &"語".repeat(1000));
    let summary = summary::render(
        &Review { findings: (1..=200).map(wordy).collect(), ..empty(Status::Complete) },
        Some(&PROFILE),
    );
    assert!(summary.len() < 1 << 20);
    assert_eq!(summary.matches("<br>[`a.rs:").count(), 200);
}

#[test]
fn an_unknown_cost_is_never_zero() {
    let mut review = sample();
    (review.usage.cost, review.agents[0].usage.cost) = (None, None);
    assert!(body::render(&review, &ROOMY).contains("cost unknown"));
    assert!(summary::render(&review, None).contains("Share of tokens"));
}

#[test]
fn sarif_claims_only_head_lines() {
    let run = sarif_run(&sample(), "");
    let results = run["results"].as_array().unwrap();
    let locations: Vec<_> = results.iter().map(|result| &result["locations"][0]["physicalLocation"]).collect();
    let lines: Vec<_> = locations.iter().map(|location| location["region"]["startLine"].as_u64()).collect();
    assert_eq!(lines, [Some(3), None, None, Some(4)]);
    assert_eq!(locations[1]["artifactLocation"]["uri"], "src/a%20b.rs");
    assert_eq!(results[0]["partialFingerprints"]["primaryLocationLineHash"], "src/order.rs-High");
}

#[test]
fn sarif_categories_keep_kinds_of_run_apart() {
    let category = |status, instance| sarif_run(&empty(status), instance)["automationDetails"]["id"].take();
    assert_eq!(category(Status::Complete, ""), "reviewer/");
    assert_eq!(category(Status::Complete, "api"), "reviewer/api/");
    assert_eq!(category(Status::Limited, "api"), "reviewer-built-in/api/");
}

#[test]
fn annotations_escape_their_text_and_respect_the_threshold() {
    let mut review = sample();
    (review.findings[0].issue, review.findings[0].comment) = ("a, b::c".into(), "50%\n::stop ##[x]".into());
    let commands = annotations::render(&review, Severity::Medium);
    assert_eq!(commands.len(), 3);
    assert_eq!(commands[0], "::error file=src/order.rs,line=3,title=High%3A a%2C b%3A%3Ac::50%25%0A: :stop ## [x]");
    assert!(commands[1].starts_with("::error file=src/a b.rs,title=") && commands[1].contains("Removed line 9"));
}

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "No issues found", "no\nissues found", "\n", "\r", " ", "\t", "`", "```", "\\", "|", "*", "::x", "##[", "<img>", "é", "語",
    "\u{1b}", "a rather long run of words that has to be wrapped somewhere ", "- ", "# ",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn nobodys_text_changes_what_a_report_is(
        pieces in prop::collection::vec(prop::sample::select(PIECES), 0..12),
        limit in 0..3000usize,
    ) {
        let text = pieces.concat();
        let mut review = sample();
        for finding in &mut review.findings {
            for field in [&mut finding.issue, &mut finding.comment, &mut finding.fix, &mut finding.file, &mut finding.quote] {
                field.clone_from(&text);
            }
            finding.reason = Some(text.clone());
        }
        (review.summary, review.reason, review.notes) = (Some(text.clone()), Some(text.clone()), vec![text]);

        let [body, brief, summary, document, terminal, _] = every_format(&review);
        for report in [&body, &brief, &summary, &document, &terminal] {
            prop_assert!(!report.to_lowercase().contains("no issues found"), "{}", report);
        }
        for report in [&body, &brief, &summary, &document] {
            for event in pulldown_cmark::Parser::new_ext(report, pulldown_cmark::Options::ENABLE_TABLES) {
                if let pulldown_cmark::Event::Html(html) | pulldown_cmark::Event::InlineHtml(html) = event {
                    prop_assert!(!html.contains("<img"), "{}", report);
                }
            }
        }
        prop_assert!(!terminal.contains("##[") && !terminal.contains('\x1b'), "{}", terminal);
        prop_assert!(!terminal.lines().any(|line| line.trim_start().starts_with("::")), "{}", terminal);
        let options = body::Options { limit, ..ROOMY };
        prop_assert!(body::render(&review, &options).chars().count() <= limit);
    }
}
