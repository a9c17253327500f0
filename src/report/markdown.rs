//! The review as a Markdown document of its own.

use super::layout::{self, Room, blocks, bullet, section};
use super::{defuse, wording};
use crate::domain::candidate::Verdict;
use crate::domain::finding::Finding;
use crate::domain::review::{Mode, Review};
use crate::domain::severity::Severity;

/// Opens the report of a local change, which is known by it in a checkout.
pub const BRANCH_TITLE: &str = "Branch Review: ";
const ROOM: Room = Room::UNLIMITED;

pub fn render(review: &Review) -> String {
    let defects = wording::defects(review);
    let of_severity = |severity: Severity| {
        let findings: Vec<_> = defects.iter().copied().filter(|finding| finding.severity == severity).collect();
        section(&format!("### {severity}"), ROOM.list(&findings, |finding| entry(finding)))
    };
    let document = blocks([
        format!("# {}", title(review)),
        format!("**{}.**", wording::verdict(review)),
        ROOM.status_reason(review),
        facts(review),
        ROOM.summary(review),
        section("## Findings", blocks(Severity::DESCENDING.map(of_severity))),
        section("## Advice", ROOM.list(&wording::advice(review), |finding| entry(finding))),
        section("## Summary", table(&defects)),
        section("## Not reviewed", ROOM.files(&wording::not_reviewed(review))),
        section("## Notes", ROOM.notes(review)),
        layout::accounts(review),
    ]);
    document + "\n"
}

fn title(review: &Review) -> String {
    let subject = &review.subject;
    match (subject.mode, subject.pr_number, &subject.branch) {
        (Mode::Audit, ..) => "Audit".into(),
        (Mode::Pr, Some(number), _) => format!("Pull Request Review: {number}"),
        (Mode::Local, _, Some(branch)) => format!("{BRANCH_TITLE}{}", defuse::line(branch)),
        _ => "Review".into(),
    }
}

fn facts(review: &Review) -> String {
    let (subject, files) = (&review.subject, &review.coverage.files);
    let commit = |sha: &String| defuse::code(wording::short_sha(sha));
    let base = subject.base_sha.as_ref().map(|sha| format!(" (base {})", commit(sha))).unwrap_or_default();
    let skipped = wording::not_reviewed(review).len();
    let changed = format!("{} ({} reviewed, {skipped} skipped)", files.len(), files.len() - skipped);
    let facts = [
        ("Branch", subject.branch.as_ref().map(|branch| defuse::code(branch) + &base)),
        ("Head", subject.head_sha.as_ref().map(commit)),
        ("Date", (!subject.date.is_empty()).then(|| defuse::line(&subject.date))),
        ("Commits", (!subject.commits.is_empty()).then(|| subject.commits.len().to_string())),
        (if subject.mode == Mode::Audit { "Files" } else { "Files changed" }, (!files.is_empty()).then_some(changed)),
    ];
    let lines = facts.into_iter().filter_map(|(name, value)| Some(format!("- **{name}:** {}", value?)));
    lines.collect::<Vec<_>>().join("\n")
}

fn entry(finding: &Finding) -> String {
    let issue =
        Some(defuse::line(&finding.issue)).filter(|issue| !issue.is_empty()).map(|issue| format!("**{issue}** "));
    let head = format!("{}{} · {}", issue.unwrap_or_default(), layout::place(finding, None), layout::name(&finding.id));
    let head = head + if finding.verdict == Verdict::Unverified { " · not verified" } else { "" };
    let details = [("Why", finding.further_comment()), ("Fix", &finding.fix)];
    let details = details.into_iter().filter(|(_, text)| !text.trim().is_empty()).map(|(label, text)| {
        // A fence only counts at the start of a line.
        let text = ROOM.said_by(finding, text);
        bullet(&format!("**{label}:**{}{text}", if text.contains('\n') { "\n\n" } else { " " }))
    });
    std::iter::once(head).chain(details).collect::<Vec<_>>().join("\n")
}

fn table(defects: &[&Finding]) -> String {
    let row = |(number, finding): (usize, &&Finding)| {
        let [id, issue, fix] = [&finding.id, &finding.issue, &finding.fix].map(|text| defuse::cell(text));
        let place = defuse::escape_pipes(&layout::place(finding, None));
        format!("\n| {number} | {id} | {} | {place} | {issue} | {fix} |", finding.severity)
    };
    let rows: String = (1..).zip(defects).map(row).collect();
    if rows.is_empty() {
        rows
    } else {
        format!("| # | ID | Sev | Location | Issue | Fix |\n|--:|---|---|---|---|---|{rows}")
    }
}
