//! The findings gate: a person approves the findings before a review goes on, or has them revised.

use anyhow::Result;

use crate::domain::review::Status;
use crate::domain::text::count;
use crate::outside::ui::{Dialog, Screen};
use crate::review::{Judged, Round, Run};
use crate::task::prompts;

const MAX_REVISIONS: usize = 3;

#[derive(Clone, Copy)]
enum Ruling {
    Approve,
    Revise,
    Abort,
}

/// Reviews again with the person's feedback until they approve. None if they abort.
pub async fn gate(dialog: &dyn Dialog, run: &Run, mut judged: Judged) -> Result<Option<Judged>> {
    let mut wishes = Vec::new();
    loop {
        if matches!(judged.status(), Status::OverBudget | Status::Skipped) {
            return Ok(Some(judged));
        }
        let review = judged.review();
        dialog.show(Screen::Heading("Findings for approval"));
        dialog.show(Screen::Review(&review, &|finding| run.code.side_text(&finding.file, finding.side)));
        let revise = format!("Revise with feedback ({} left)", count(MAX_REVISIONS - wishes.len(), "round"));
        let mut options = vec![(Ruling::Approve, "Approve"), (Ruling::Abort, "Abort")];
        if wishes.len() < MAX_REVISIONS && run.runner.model().is_some() {
            options.insert(1, (Ruling::Revise, &revise));
        }
        match dialog.pick("Go on with these findings?", &options)? {
            Ruling::Approve => return Ok(Some(judged)),
            Ruling::Abort => return Ok(None),
            Ruling::Revise => wishes.push(dialog.paragraph("What should change?")?),
        }
        let earlier = review.open().map(|finding| prompts::block("earlier", None, &finding.candidate().describe()));
        let feedback = format!("{}\n\n{}", wishes.join("\n"), earlier.collect::<String>());
        run.runner.restart_clock();
        judged = run.judge(Round { feedback: Some(&feedback), ..Round::default() }).await??;
    }
}
