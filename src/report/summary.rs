//! The job summary: the whole account of a run, with the verdict first.

use std::collections::BTreeMap;

use super::layout::{self, Room, blocks, folded, section};
use super::{defuse, wording};
use crate::domain::coverage::FileState;
use crate::domain::diff::Side;
use crate::domain::finding::{Finding, Outcome, Verdict};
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

pub fn render(review: &Review) -> String {
    let page = layout::fit(review, |room| page(review, room), |page| page.len() < MAX_BYTES);
    page.unwrap_or_else(|| format!("## {}", wording::verdict(review))) + "\n"
}

fn page(review: &Review, room: Room) -> String {
    let (defects, advice, removed) = (wording::defects(review), wording::advice(review), wording::removed(review));
    let rule_files = room.at_most(MAX_FILES).list(&review.rule_files, |path| layout::name(path));
    blocks([
        format!("## {}", wording::verdict(review)),
        subject(review),
        room.status_reason(review),
        review.summary.as_deref().map(|summary| room.block(summary)).unwrap_or_default(),
        section("### Findings", room.list(&defects, |finding| headline(review, finding, room))),
        folded("Their comments", defects.len(), room.list(&defects, |finding| comment(review, finding, room))),
        folded("Advice", advice.len(), room.list(&advice, |finding| comment(review, finding, room))),
        folded(&removals(&removed), removed.len(), room.list(&removed, |finding| removal(review, finding, room))),
        section("### Notes", room.notes(review)),
        section("### Coverage", blocks([coverage_chart(review), not_reviewed(review, room)])),
        section("### Cost", blocks([spending(review), agent_chart(review)])),
        folded("Rule files used", review.rule_files.len(), rule_files),
    ])
}

fn subject(review: &Review) -> String {
    let subject = &review.subject;
    let under_repo = |path: String| subject.repo_url.as_ref().map(|repo| format!("{repo}/{path}"));
    let pull = subject
        .pr_number
        .map(|number| layout::link(&format!("Pull request {number}"), under_repo(format!("pull/{number}")).as_deref()));
    let commit = subject.head_sha.as_ref().map(|sha| {
        layout::link(&defuse::code(wording::short_sha(sha)), under_repo(format!("commit/{sha}")).as_deref())
    });
    let posted = review.url.as_deref().map(|url| layout::link("Read the review", Some(url)));
    [pull, commit, posted].into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

fn headline(review: &Review, finding: &Finding, room: Room) -> String {
    let history = match finding.outcome {
        Outcome::Carried => Some(layout::link("from an earlier review", finding.url.as_deref())),
        Outcome::Duplicate => Some(layout::link("already raised", finding.url.as_deref())),
        _ => None,
    };
    let doubt = (finding.verdict == Verdict::Unverified).then(|| "not verified".to_owned());
    let facts = [Some(place(review, finding)), Some(layout::name(&finding.id)), history, doubt];
    let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
    format!("**{}:** {}<br>{facts}", finding.severity, room.line(&finding.issue))
}

fn comment(review: &Review, finding: &Finding, room: Room) -> String {
    blocks([place(review, finding), room.block(wording::explanation(finding))])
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

fn removal(review: &Review, finding: &Finding, room: Room) -> String {
    let reason = finding.reason.as_deref().unwrap_or(&finding.evidence);
    let reason = if reason.is_empty() { String::new() } else { format!("<br>Removed: {}", room.line(reason)) };
    format!("{}: {}{reason}", place(review, finding), room.line(&finding.issue))
}

fn place(review: &Review, finding: &Finding) -> String {
    let subject = &review.subject;
    let sha = match finding.side {
        Side::Left => &subject.base_sha,
        Side::Right => &subject.head_sha,
    };
    let url = subject.repo_url.as_ref().zip(sha.as_ref()).map(|(repo, sha)| {
        // Without `plain`, a Markdown file is shown rendered and has no lines.
        let plain = if finding.file.to_lowercase().ends_with(".md") { "?plain=1" } else { "" };
        let line = finding.line.map(|line| format!("{plain}#L{line}")).unwrap_or_default();
        format!("{repo}/blob/{sha}/{}{line}", layout::encode_path(&finding.file))
    });
    layout::place(finding, url.as_deref())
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
        format!("| {name} | {tokens} | {} |", wording::cost(usage.cost))
    };
    let model = defuse::escape_pipes(&layout::name(model));
    let header = format!("| {model} | Input tokens | Read from cache | Output tokens | Cost |\n|:--|--:|--:|--:|--:|");
    table(
        &header,
        review.estimate.iter().map(|estimate| row("Estimated", estimate)).chain([row("Used", &review.usage)]),
    )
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
        format!("| {name} | {} | {tokens} | {} | {bar} |", result(review, agent), wording::cost(agent.usage.cost))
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
