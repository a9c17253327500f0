//! What a person is asked before a review goes out.

use anyhow::Result;

use super::output;
use crate::config::Summary;
use crate::domain::finding::{self, Finding, Outcome};
use crate::domain::review::Status;
use crate::domain::text::count;
use crate::outside::ui::{Dialog, log};
use crate::report::{body, comment, terminal};
use crate::review::judge::verify;
use crate::review::{Judged, Run};
use crate::task::prompts;

const MAX_REVISIONS: usize = 3;
const MAX_BODY_CHARS: usize = 65_000;

#[derive(Clone, Copy)]
enum Ruling {
    Approve,
    Revise,
    Abort,
}

#[derive(Clone, Copy)]
enum Choice {
    Post,
    Edit,
    Skip,
}

/// Reviews again with the person's feedback until they approve. None if they abort.
pub async fn gate(dialog: &Dialog, run: &Run, mut judged: Judged) -> Result<Option<Judged>> {
    let mut wishes = Vec::new();
    loop {
        if matches!(judged.review.status, Status::OverBudget | Status::Skipped) {
            return Ok(Some(judged));
        }
        dialog.heading("Findings for approval");
        dialog.show(|color| terminal::render(&judged.review, &|finding| output::source(run, finding), color));
        let revise = format!("Revise with feedback ({} left)", count(MAX_REVISIONS - wishes.len(), "round"));
        let mut options = vec![(Ruling::Approve, "Approve"), (Ruling::Abort, "Abort")];
        if wishes.len() < MAX_REVISIONS && run.runner.model().is_some() {
            options.insert(1, (Ruling::Revise, &revise));
        }
        match dialog.choose("Go on with these findings?", &options)? {
            Ruling::Approve => return Ok(Some(judged)),
            Ruling::Abort => return Ok(None),
            Ruling::Revise => wishes.push(dialog.line("What should change?")?),
        }
        let earlier = judged.review.open().map(|finding| prompts::block("earlier", None, &verify::describe(finding)));
        let feedback = format!("{}\n\n{}", wishes.join("\n"), earlier.collect::<String>());
        run.runner.restart_clock();
        judged = run.judge(Some(&feedback)).await?;
    }
}

/// Asks about each finding that would be sent, then about the whole. Nothing is sent here.
pub fn to_post(dialog: &Dialog, run: &Run, judged: &mut Judged) -> Result<bool> {
    let candidates: Vec<_> = judged.review.findings.iter_mut().filter(|finding| finding.is_to_be_sent()).collect();
    let total = candidates.len();
    for (number, finding) in (1..).zip(candidates) {
        dialog.heading(&format!("Finding {number} of {total}"));
        select(dialog, run, finding)?;
    }
    if total > 0 && !judged.review.findings.iter().any(Finding::is_to_be_sent) {
        log::say("No finding was selected.");
        return Ok(false);
    }
    preview(dialog, run, judged);
    dialog.confirm("Post this review?")
}

fn select(dialog: &Dialog, run: &Run, finding: &mut Finding) -> Result<()> {
    let post = if finding.outcome == Outcome::Posted { "Post it" } else { "Post it, in the review's body" };
    let options = [(Choice::Post, post), (Choice::Edit, "Edit it"), (Choice::Skip, "Skip it")];
    loop {
        dialog.show(|color| terminal::finding(finding, output::source(run, finding).as_deref(), color));
        match dialog.choose("Post this finding?", &options)? {
            Choice::Post => return Ok(()),
            Choice::Skip => {
                finding.set(Outcome::Reported, finding::SKIPPED);
                return Ok(());
            }
            Choice::Edit => {
                // Advice is posted as its one sentence.
                let text = if finding.is_advice() { &mut finding.issue } else { &mut finding.comment };
                match dialog.edit("Comment:", text)? {
                    edited if edited.is_empty() => log::say("A comment cannot be empty, so it stays as it was."),
                    edited => *text = edited,
                }
            }
        }
    }
}

/// The Markdown that GitHub will get, without the hidden markers.
fn preview(dialog: &Dialog, run: &Run, judged: &Judged) {
    let options = body::Options { brief: run.plan.settings.summary == Summary::Off, limit: MAX_BODY_CHARS };
    let inline = judged.review.findings.iter().filter(|finding| finding.outcome == Outcome::Posted);
    let comments = inline.map(|finding| (format!("On {}", finding.place()), comment::render(finding)));
    let body = ("Body".to_owned(), body::render(&judged.review, &options));
    dialog.heading("The review as it will be posted");
    for (title, text) in [body].into_iter().chain(comments).chain(judged.thread_updates(run)) {
        dialog.show(|_| terminal::quote(&title, &text));
    }
}
