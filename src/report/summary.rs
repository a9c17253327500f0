//! The job summary: the whole account of a run, with the verdict first.

use std::collections::BTreeMap;

use super::layout::{self, Room, blocks, folded, section};
use super::links::Links;
use super::{defuse, wording};
use crate::domain::coverage::FileState;
use crate::domain::profile::Profile;

use crate::domain::candidate::Verdict;
use crate::domain::finding::{Finding, Outcome};
use crate::domain::review::{AgentRun, AgentState, Review};
use crate::domain::text::count;
use crate::domain::usage::Usage;

/// GitHub drops a summary above 1,048,576 bytes whole.
const MAX_BYTES: usize = 1_000_000;
const MAX_FILES: usize = 500;
/// A longer list of files is folded.
const FILES_IN_VIEW: usize = 10;
const MAX_AGENTS: usize = 200;
const BAR_CELLS: usize = 20;

/// Without a profile, nothing in the repository is linked.
pub fn render(review: &Review, profile: Option<&Profile>) -> String {
    let page = layout::fit(
        review,
        |room| page(review, Links { subject: &review.subject, profile }, room),
        |page| page.len() < MAX_BYTES,
    );
    page.unwrap_or_else(|| format!("## {}", wording::verdict(review))) + "\n"
}

fn page(review: &Review, links: Links, room: Room) -> String {
    let (defects, advice, removed) = (wording::defects(review), wording::advice(review), wording::removed(review));
    let rule_files = room.at_most(MAX_FILES).list(&review.rule_files, |path| layout::name(path));
    blocks([
        format!("## {}", wording::verdict(review)),
        subject(review, links),
        room.status_reason(review),
        room.summary(review),
        section("### Findings", room.list(&defects, |finding| headline(links, finding, room))),
        folded("Their comments", defects.len(), room.list(&defects, |finding| comment(links, finding, room))),
        folded("Advice", advice.len(), room.list(&advice, |finding| comment(links, finding, room))),
        folded(&removals(&removed), removed.len(), room.list(&removed, |finding| removal(links, finding, room))),
        section("### Notes", room.notes(review)),
        section("### Coverage", blocks([coverage_chart(review), not_reviewed(review, room)])),
        section("### Cost", blocks([spending(review), pull_request_cost(review), agent_chart(review)])),
        folded("Rule files used", review.rule_files.len(), rule_files),
    ])
}

fn subject(review: &Review, links: Links) -> String {
    let pull = review.subject.pr_number.map(|number| links.pull(number));
    let commit = review.subject.head_sha.as_ref().map(|sha| links.commit(sha));
    let posted = review.url.as_deref().map(|url| layout::link("Read the review", Some(url)));
    [pull, commit, posted].into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

fn headline(links: Links, finding: &Finding, room: Room) -> String {
    let history = match finding.outcome {
        Outcome::Carried => Some(layout::link("from an earlier review", finding.url.as_deref())),
        Outcome::Duplicate => Some(layout::link("already raised", finding.url.as_deref())),
        _ => None,
    };
    let doubt = (finding.verdict == Verdict::Unverified).then(|| "not verified".to_owned());
    let facts = [Some(links.place(finding)), Some(layout::name(&finding.id)), history, doubt];
    let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
    format!("**{}:** {}<br>{facts}", finding.severity, room.line(&finding.issue))
}

fn comment(links: Links, finding: &Finding, room: Room) -> String {
    blocks([links.place(finding), room.explanation(finding)])
}

/// Names the causes, so that the list need not be opened to learn them.
fn removals(removed: &[&Finding]) -> String {
    let rejected = removed.iter().filter(|finding| finding.verdict == Verdict::Rejected).count();
    let is_repeat = |finding: &Finding| finding.outcome == Outcome::Duplicate && finding.verdict != Verdict::Rejected;
    let repeats = removed.iter().filter(|finding| is_repeat(finding)).count();
    let causes =
        [(repeats, "by dedup"), (rejected, "by the verifier"), (removed.len() - repeats - rejected, "otherwise")];
    let causes = causes.iter().filter(|(number, _)| *number > 0).map(|(_, cause)| *cause);
    format!("Removed {}", causes.collect::<Vec<_>>().join(" or "))
}

fn removal(links: Links, finding: &Finding, room: Room) -> String {
    let reason = finding.reason.as_deref().unwrap_or(&finding.evidence);
    let reason = if reason.is_empty() { String::new() } else { format!("<br>Removed: {}", room.line(reason)) };
    format!("{}: {}{reason}", links.place(finding), room.line(&finding.issue))
}

fn coverage_chart(review: &Review) -> String {
    let mut states = BTreeMap::<FileState, (usize, usize)>::new();
    for file in &review.coverage.files {
        let (files, lines) = states.entry(file.state).or_default();
        *files += 1;
        *lines += file.changed_lines;
    }
    let rows = states.into_iter().map(|(state, (files, lines))| {
        let bar = bar(lines as f64, review.coverage.changed_lines as f64);
        format!("| {} | {files} | {} | {bar} |", state.label(), wording::number(lines as u64))
    });
    table("| State | Files | Lines | Share of lines |\n|:--|--:|--:|:--|", rows)
}

fn not_reviewed(review: &Review, room: Room) -> String {
    let files = wording::not_reviewed(review);
    let list = room.at_most(MAX_FILES).files(&files);
    match files.len() {
        ..=FILES_IN_VIEW => section("Not reviewed:", list),
        many => folded("Files not reviewed", many, list),
    }
}

fn spending(review: &Review) -> String {
    let Some(model) = &review.model else { return String::new() };
    let row = |name: &str, usage: &Usage| {
        let tokens = [usage.input_tokens, usage.cached_tokens, usage.output_tokens].map(wording::number).join(" | ");
        format!("| {name} | {tokens} | {} |", wording::cost_of(usage))
    };
    let model = defuse::escape_pipes(&layout::name(model));
    let header = format!("| {model} | Input tokens | Read from cache | Output tokens | Cost |\n|:--|--:|--:|--:|--:|");
    table(
        &header,
        review.estimate.iter().map(|estimate| row("Estimated", estimate)).chain([row("Used", &review.usage)]),
    )
}

fn pull_request_cost(review: &Review) -> String {
    let total = wording::total_cost(review).filter(|_| review.model.is_some());
    total.map(|total| format!("Spent: {total}.")).unwrap_or_default()
}

/// Shares of the cost, or of the tokens if a price is unknown.
fn agent_chart(review: &Review) -> String {
    let costs: Option<f64> = review.agents.iter().map(|agent| agent.usage.cost).sum();
    let tokens: Usage = review.agents.iter().map(|agent| agent.usage).sum();
    if tokens.tokens() == 0 {
        return String::new();
    }
    let costs = costs.filter(|&total| total > 0.0);
    let row = |agent: &AgentRun| {
        let bar = match costs.zip(agent.usage.cost) {
            Some((total, own)) => bar(own, total),
            None => bar(agent.usage.tokens() as f64, tokens.tokens() as f64),
        };
        let (name, tokens) = (defuse::escape_pipes(&layout::name(&agent.name)), wording::number(agent.usage.tokens()));
        format!("| {name} | {} | {tokens} | {} | {bar} |", result(review, agent), wording::cost_of(&agent.usage))
    };
    let measure = if costs.is_some() { "cost" } else { "tokens" };
    let header = format!("| Agent | Result | Tokens | Cost | Share of {measure} |\n|:--|:--|--:|--:|:--|");
    table(&header, review.agents.iter().take(MAX_AGENTS).map(row))
}

fn result(review: &Review, agent: &AgentRun) -> String {
    match (agent.state, review.open().filter(|finding| finding.agent == agent.name && !finding.is_advice()).count()) {
        (AgentState::Finished, 0) => "finished".into(),
        (AgentState::Finished, open) => count(open, "finding"),
        (AgentState::Failed, _) => "**failed**".into(),
        (AgentState::NotApplicable, _) => "not applicable".into(),
        (AgentState::NotNeeded, _) => "not needed".into(),
    }
}

/// Nothing, if there are no rows.
fn table(header: &str, rows: impl Iterator<Item = String>) -> String {
    let rows: Vec<_> = rows.collect();
    if rows.is_empty() { String::new() } else { format!("{header}\n{}", rows.join("\n")) }
}

/// In a code span, where all cells are equally wide.
fn bar(part: f64, whole: f64) -> String {
    let share = if whole > 0.0 { (part / whole).clamp(0.0, 1.0) } else { 0.0 };
    let filled = (share * BAR_CELLS as f64).round() as usize;
    format!("`{}{}` {:.0}%", "█".repeat(filled), "░".repeat(BAR_CELLS - filled), share * 100.0)
}
