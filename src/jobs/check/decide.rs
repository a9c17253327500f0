//! A person decides what to do about each comment. Nothing is sent here.

use anyhow::Result;

use super::batch::Decision;
use super::concern::{Action, Concern};
use crate::door::Visible;
use crate::outside::ui::{Dialog, Screen};
use crate::report::defuse;
use crate::review::recheck::check::Assessment;

pub fn decide<'a>(
    dialog: &dyn Dialog,
    head: &Visible,
    assessed: &[(Concern<'a>, Assessment)],
) -> Result<Vec<Decision<'a>>> {
    let mut decisions = Vec::new();
    for (number, (concern, assessment)) in (1..).zip(assessed) {
        dialog.show(Screen::Heading(&format!("Comment {number} of {}", assessed.len())));
        dialog.show(Screen::Comment(concern.opening, concern.thread, &concern.code(head)));
        assessment.passages().for_each(|(title, text)| dialog.show(Screen::Quote(&title, text)));
        let options: Vec<_> = concern.actions(assessment).into_iter().map(|action| (action, label(action))).collect();
        let action = dialog.pick("Action:", &options)?;
        let mut reply = None;
        if action.replies() {
            let text = dialog.edit("Reply:", defuse::markdown(&assessment.reply).trim())?;
            if text.is_empty() {
                dialog.show(Screen::Notice("The reply is empty, so this is left unchanged."));
                continue;
            }
            dialog.show(Screen::Quote("Your reply", &text));
            if !dialog.confirm("Send this reply, once all comments are answered?")? {
                continue;
            }
            reply = Some(text);
        }
        decisions.extend(Decision::for_action(*concern, action, reply));
    }
    Ok(decisions)
}

fn label(action: Action) -> &'static str {
    match action {
        Action::Resolve => "Fixed: resolve if still open",
        Action::Reply => "Discussion: edit and send a reply",
        Action::Reopen => "Not fully fixed: reply, and reopen if resolved",
        Action::Leave => "Leave unchanged",
    }
}
