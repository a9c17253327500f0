//! The phrases that all formats share, so that none can tell another story. They hold nobody else's text.

use crate::domain::coverage::{FileCoverage, FileState};
use crate::domain::diff::Side;
use crate::domain::finding::{Finding, Outcome};
use crate::domain::review::{AgentRun, AgentState, Review, Status};
use crate::domain::severity::Severity;
use crate::domain::text::count;
use crate::domain::usage::Usage;

/// The result in a few words, without a full stop.
pub fn verdict(review: &Review) -> String {
    verdict_from(Severity::Nit, review)
}

/// The same, counting only the findings that are shown on a pull request with this threshold.
pub fn verdict_from(bar: Severity, review: &Review) -> String {
    match review.coverage.files.iter().filter(|file| file.state.is_set_aside()).count() {
        0 => result(bar, review),
        files => format!("{}; {} set aside", result(bar, review), count(files, "file")),
    }
}

fn result(bar: Severity, review: &Review) -> String {
    let tally = tally(&shown_defects(bar, review));
    match (review.status, tally.or_else(|| none_to_show(review).filter(|_| review.status.is_finished()))) {
        (Status::Complete, Some(tally)) => tally,
        (Status::Complete, None) if review.is_clean() && advice(review).is_empty() => "No issues found".into(),
        (Status::Complete, None) => "No defects found".into(),
        (Status::Limited, Some(tally)) => format!("{tally}, from built-in checks only"),
        (Status::Limited, None) => "Nothing flagged, by built-in checks only".into(),
        (Status::Partial, tally) => unfinished("Review incomplete", tally),
        (Status::Failed, tally) => unfinished("Review failed", tally),
        (Status::Skipped, tally) => unfinished("Review skipped", tally),
        (Status::OverBudget, tally) => unfinished("Review refused as over budget", tally),
    }
}

/// The open findings that are more than advice, most severe first.
pub fn defects(review: &Review) -> Vec<&Finding> {
    let mut defects: Vec<_> = review.open().filter(|finding| !finding.is_advice()).collect();
    defects.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    defects
}

/// The defects that a pull request's review shows. Of the rest, which are below the bar, it gives only their number.
pub fn shown_defects(bar: Severity, review: &Review) -> Vec<&Finding> {
    let is_shown = |finding: &&Finding| {
        finding.severity >= bar
            || finding.url.is_some()
            || matches!(finding.outcome, Outcome::Posted | Outcome::Listed)
            || finding.is_minor() && bar <= Severity::Medium
    };
    defects(review).into_iter().filter(is_shown).collect()
}

pub fn advice(review: &Review) -> Vec<&Finding> {
    review.findings.iter().filter(|finding| finding.is_advice()).collect()
}

/// What dedup, the verifier or a later push took out of play.
pub fn removed(review: &Review) -> Vec<&Finding> {
    let is_removed = |finding: &&Finding| !finding.open && !finding.is_advice();
    review.findings.iter().filter(is_removed).collect()
}

pub fn with_outcome<'a>(findings: &[&'a Finding], outcome: Outcome) -> Vec<&'a Finding> {
    findings.iter().copied().filter(|finding| finding.outcome == outcome).collect()
}

/// Files that are set aside come last. A `limited` verdict already says what became of the checked ones.
pub fn not_reviewed(review: &Review) -> Vec<&FileCoverage> {
    let is_implied = |state| review.status == Status::Limited && state == FileState::ChecksOnly;
    let files = review.coverage.files.iter();
    let mut files: Vec<_> = files.filter(|file| !file.state.is_reviewed() && !is_implied(file.state)).collect();
    files.sort_by_key(|file| file.state.is_set_aside());
    files
}

/// Those whose failure neither the reason nor a note explains already.
pub fn failed_agents(review: &Review) -> Vec<&AgentRun> {
    let is_said =
        |cause: &str| review.reason.iter().chain(&review.notes).any(|text| text.contains(cause.trim_end_matches('.')));
    let failed = review.agents.iter().filter(|agent| agent.state == AgentState::Failed);
    failed.filter(|agent| !agent.reason.as_deref().is_some_and(is_said)).collect()
}

/// A sentence on how much was read; none if there was nothing to read.
pub fn coverage(review: &Review) -> Option<String> {
    let coverage = &review.coverage;
    let files = |wanted: fn(FileState) -> bool| coverage.files.iter().filter(|file| wanted(file.state)).count();
    let all = count(coverage.files.len(), "file");
    (!coverage.files.is_empty()).then(|| match review.status {
        Status::Limited => format!("Checked {} of {all}.", files(|state| state == FileState::ChecksOnly)),
        _ => format!(
            "Reviewed {} of {} {} in {} of {all}.",
            number(coverage.reviewed_lines as u64),
            number(coverage.changed_lines as u64),
            if coverage.changed_lines == 1 { "line" } else { "lines" },
            files(FileState::is_reviewed),
        ),
    })
}

/// `12,300 tokens, cost $0.04; $0.31 on this pull request so far, in the runs that posted`.
pub fn spending(review: &Review) -> String {
    let own =
        format!("{}{} tokens, cost {}", bound(&review.usage), number(review.usage.tokens()), cost_of(&review.usage));
    own + &total_cost(review).map(|total| format!("; {total}")).unwrap_or_default()
}

/// A run that posted nothing left no record, so without an earlier record there is no total to speak of.
pub fn total_cost(review: &Review) -> Option<String> {
    let total = review.pull_request_cost.filter(|total| *total > review.usage.known_cost() + 1e-9)?;
    Some(format!("{}{}", bound(&review.usage), so_far(total)))
}

pub fn so_far(total: f64) -> String {
    format!("{} on this pull request so far, in the runs that posted", cost(Some(total)))
}

/// With as much as is known of it.
pub fn cost_of(usage: &Usage) -> String {
    match (usage.cost, usage.partial_cost) {
        (None, None) => cost(None),
        (None, known) => format!("{}{} for the models that have a price", bound(usage), cost(known)),
        (whole, _) => format!("{}{}", bound(usage), cost(whole)),
    }
}

fn bound(usage: &Usage) -> &'static str {
    if usage.assumed { "at most " } else { "" }
}

pub fn cost(dollars: Option<f64>) -> String {
    match dollars {
        None => "unknown".into(),
        // Three places, so that a cheap run does not read as a free one.
        Some(dollars) if dollars > 0.0 && dollars < 0.1 => format!("${:.3}", dollars.max(0.001)),
        Some(dollars) => format!("${dollars:.2}"),
    }
}

/// With commas between the thousands.
pub fn number(value: u64) -> String {
    match value {
        ..1000 => value.to_string(),
        _ => format!("{},{:03}", number(value / 1000), value % 1000),
    }
}

/// Follows a place whose line number counts in the base, where a reader would not look for it.
pub fn side_note(finding: &Finding) -> &'static str {
    if finding.side == Side::Left && finding.line.is_some() { " (removed line)" } else { "" }
}

/// The line in the head, for readers that know no other side.
pub fn head_line(finding: &Finding) -> Option<u32> {
    finding.line.filter(|&line| finding.side == Side::Right && line > 0)
}

/// What the author reads. A finding from an earlier run may have kept only its issue.
pub fn explanation(finding: &Finding) -> &str {
    if finding.comment.trim().is_empty() { &finding.issue } else { &finding.comment }
}

/// The explanation for a reader that cannot point at a removed line.
pub fn explanation_at_head(finding: &Finding) -> String {
    match finding.line.filter(|_| finding.side == Side::Left) {
        Some(line) => format!("Removed line {line}: {}", explanation(finding)),
        None => explanation(finding).into(),
    }
}

pub fn short_sha(sha: &str) -> &str {
    sha.get(..7).unwrap_or(sha)
}

/// `3 open findings (1 high, 2 medium)`.
fn tally(defects: &[&Finding]) -> Option<String> {
    let share = |severity: Severity| {
        let number = defects.iter().filter(|finding| finding.severity == severity).count();
        (number > 0).then(|| format!("{number} {}", severity.to_string().to_lowercase()))
    };
    let shares: Vec<_> = Severity::DESCENDING.into_iter().filter_map(share).collect();
    (!defects.is_empty()).then(|| format!("{} ({})", count(defects.len(), "open finding"), shares.join(", ")))
}

/// What stands for the tally if defects were found and none is shown.
fn none_to_show(review: &Review) -> Option<String> {
    let dismissed = match review.findings.iter().filter(|finding| finding.is_dismissed()).count() {
        0 => None,
        number => Some(format!(" ({number} dismissed)")),
    };
    match defects(review).is_empty() {
        true => Some(format!("No open findings{}", dismissed?)),
        false => Some(format!("No open findings at or above the threshold{}", dismissed.unwrap_or_default())),
    }
}

fn unfinished(state: &str, tally: Option<String>) -> String {
    tally.map_or_else(|| state.into(), |tally| format!("{state}, with {tally}"))
}
