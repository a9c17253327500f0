//! The body of a review: the verdict, and whatever its inline comments do not say.

use std::cmp::Reverse;

use super::layout::{self, Room, blocks, folded, section};
use super::{agent_prompt, defuse, wording};
use crate::domain::coverage::FileState;
use crate::domain::finding::{Finding, Outcome};
use crate::domain::review::Review;
use crate::domain::severity::Severity;
use crate::domain::text::{count, one_line, shorten};

/// The job summary has room for more.
const MAX_ADVICE: usize = 15;
const MAX_MINOR: usize = 50;
const MAX_FILES: usize = 30;
/// Enough to tell which finding is meant.
const GIST_CHARS: usize = 90;
const HOW_TO_DISMISS: &str = "To dismiss a finding, reply `/review dismiss` and why. If it has no thread, add its `PATH:LINE` \
                              first. `/review help` lists the other commands.";

#[derive(Debug, Clone, Copy)]
pub struct Options {
    /// Only the verdict, the findings that have no comment of their own, and what a failure left unread.
    pub brief: bool,
    /// In characters.
    pub limit: usize,
    /// A finding that is less severe, and has no comment, is only counted.
    pub bar: Severity,
}

pub fn render(review: &Review, options: &Options) -> String {
    with_accounts(review, options, None)
}

/// `cost_line` stands in for this run's own coverage and cost.
pub fn with_accounts(review: &Review, options: &Options, cost_line: Option<String>) -> String {
    let (review, bar) = (&in_reading_order(review), options.bar);
    let content = if options.brief { brief } else { full };
    let footer = if options.brief { String::new() } else { footer(review, bar, cost_line) };
    let with = |main: String, prompt: String| blocks([main, prompt, footer.clone()]);
    let length = |main: &str| with(main.into(), String::new()).chars().count();
    let Some(main) = layout::fit(review, |room| content(review, bar, room), |main| length(main) <= options.limit)
    else {
        return shorten(&wording::verdict_from(bar, review), options.limit).chars().take(options.limit).collect();
    };
    // The prompt gets only the room that is left, so that it never costs a finding its words.
    let left = options.limit.saturating_sub(length(&main) + "\n\n".len());
    with(main, if options.brief { String::new() } else { agent_prompt::render(review, bar, left) })
}

/// An order that depends on the findings alone, and not on the agents that this run happened to have.
fn in_reading_order(review: &Review) -> Review {
    let mut review = review.clone();
    review.findings.sort_by_cached_key(|finding| {
        (Reverse(finding.severity), finding.file.clone(), finding.line, finding.fingerprint.clone())
    });
    review
}

fn full(review: &Review, bar: Severity, room: Room) -> String {
    let (minor, defects): (Vec<_>, Vec<_>) =
        wording::shown_defects(bar, review).into_iter().partition(|finding| finding.is_minor());
    let (mut advice, files) = (wording::advice(review), wording::not_reviewed(review));
    advice.retain(|finding| {
        finding.outcome != Outcome::Posted && finding.url.is_none() && !finding.skipped && finding.precedent.is_none()
    });
    let unshown = wording::defects(review).len() - minor.len() - defects.len();
    let advise = |finding: &&Finding| format!("{}: {}", layout::place(finding, None), room.line(&finding.issue));
    blocks([
        headline(review, bar),
        room.status_reason(review),
        room.summary(review),
        listed(&defects, room),
        still_open(&wording::with_outcome(&defects, Outcome::Carried), room),
        not_posted(&defects, unshown),
        section("### Notes", room.notes(review)),
        minor_defects(&minor, room),
        demoted(review, room),
        folded("Advice", advice.len(), room.at_most(MAX_ADVICE).list(&advice, advise)),
        folded("Files not reviewed", files.len(), room.at_most(MAX_FILES).files(&files)),
    ])
}

fn brief(review: &Review, bar: Severity, room: Room) -> String {
    let (minor, defects): (Vec<_>, Vec<_>) =
        wording::shown_defects(bar, review).into_iter().partition(|finding| finding.is_minor());
    let mut carried = wording::with_outcome(&defects, Outcome::Carried);
    carried.retain(|finding| finding.url.is_none() || finding.reason.is_some());
    let mut unread = wording::not_reviewed(review);
    unread.retain(|file| file.state == FileState::Incomplete || file.state.is_gap());
    blocks([
        headline(review, bar),
        room.status_reason(review),
        listed(&defects, room),
        still_open(&carried, room),
        minor_defects(&minor, room),
        demoted(review, room),
        folded("Files not reviewed", unread.len(), room.at_most(MAX_FILES).files(&unread)),
    ])
}

fn headline(review: &Review, bar: Severity) -> String {
    format!("**{}{}", wording::verdict_from(bar, review), headline_end(review))
}

fn headline_end(review: &Review) -> String {
    let commit = review.subject.head_sha.as_deref().map(|sha| format!(" at {}", defuse::code(wording::short_sha(sha))));
    format!("**{}.", commit.unwrap_or_default())
}

/// Whether an earlier body speaks of the same commit as this review.
pub fn is_about(body: &str, review: &Review) -> bool {
    body.lines().next().is_some_and(|headline| headline.ends_with(&headline_end(review)))
}

fn listed(defects: &[&Finding], room: Room) -> String {
    let listed = wording::with_outcome(defects, Outcome::Listed);
    let in_full = |finding: &&Finding| blocks([entry(finding, None, room), room.explanation(finding)]);
    section("### Not posted inline", room.list(&listed, in_full))
}

fn minor_defects(minor: &[&Finding], room: Room) -> String {
    let line =
        |finding: &&Finding| format!("{}: {}", layout::place(finding, None), room.line(wording::explanation(finding)));
    folded("Minor defects", minor.len(), room.at_most(MAX_MINOR).list(minor, line))
}

/// What a precedent turned into advice, each with a link to it.
fn demoted(review: &Review, room: Room) -> String {
    let mut demoted = wording::advice(review);
    demoted.retain(|finding| finding.precedent.is_some() && finding.outcome != Outcome::Posted && !finding.skipped);
    let line = |finding: &&Finding| {
        let precedent = layout::link("the earlier dismissal", finding.precedent.as_deref());
        format!("{}: {} · {precedent}", layout::place(finding, None), room.line(&finding.issue))
    };
    folded("Like findings that were dismissed before", demoted.len(), room.list(&demoted, line))
}

/// A finding that has a comment gets a link and a few words, so that it is explained once.
fn still_open(carried: &[&Finding], room: Room) -> String {
    let entries = room.list(carried, |finding| match finding.url.as_deref() {
        Some(url) => format!("{}: {}", entry(finding, Some(url), room), room.line(&gist(&finding.issue))),
        None => blocks([entry(finding, None, room), room.explanation(finding)]),
    });
    section("### Still open", entries)
}

/// The start of a sentence, cut between words.
fn gist(issue: &str) -> String {
    let (whole, start) = (one_line(issue), shorten(&one_line(issue), GIST_CHARS).into_owned());
    match start.rsplit_once(' ') {
        Some((words, _)) if start != whole => format!("{words} …"),
        _ => start,
    }
}

fn entry(finding: &Finding, url: Option<&str>, room: Room) -> String {
    let reason = finding.reason.as_deref().map(|reason| format!(" · {}", room.line(reason)));
    format!("**{}** {}{}", finding.severity, layout::place(finding, url), reason.unwrap_or_default())
}

/// `unshown` counts the findings below the bar.
fn not_posted(defects: &[&Finding], unshown: usize) -> String {
    let skipped = defects.iter().filter(|finding| finding.skipped).count();
    let kinds = [
        (wording::with_outcome(defects, Outcome::Duplicate).len(), "already raised in other comments"),
        (
            wording::with_outcome(defects, Outcome::Reported).len().saturating_sub(skipped) + unshown,
            "below the threshold",
        ),
        (skipped, "left out by choice"),
    ];
    let counted = |(number, what)| match number {
        0 => None,
        number => Some(format!("{} {what}", count(number, "finding"))),
    };
    let counts: Vec<_> = kinds.into_iter().filter_map(counted).collect();
    if counts.is_empty() { String::new() } else { format!("Not posted: {}.", counts.join(", and ")) }
}

fn footer(review: &Review, bar: Severity, cost_line: Option<String>) -> String {
    let small = |line: &str| if line.is_empty() { String::new() } else { format!("<sub>{line}</sub>") };
    let has_findings = wording::shown_defects(bar, review).iter().any(|finding| finding.outcome != Outcome::Reported);
    let how_to_dismiss = if has_findings { HOW_TO_DISMISS } else { "" };
    blocks([small(how_to_dismiss), cost_line.unwrap_or_else(|| small(&layout::accounts(review)))])
}
