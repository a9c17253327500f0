//! The settings that decide whether a pull request's own activity gets a review.

use crate::config::{Settings, When};
use crate::domain::thread::Conversation;
use crate::review::history::state;

/// A writer's request is never subject to these.
pub fn reason_to_skip(settings: &Settings, Conversation { pull, discussion, .. }: &Conversation) -> Option<String> {
    let account = |login: &str| login.trim_start_matches('@').trim_end_matches("[bot]").to_lowercase();
    let label = pull
        .labels
        .iter()
        .find(|label| settings.skip_labels.iter().any(|skip| skip.to_lowercase() == label.to_lowercase()));
    let was_reviewed = || {
        state::latest(discussion, settings.instance.name())
            .is_some_and(|(_, memory)| memory.is_ok_and(|memory| memory.finished_once))
    };
    let reason = match (settings.mode, label) {
        (When::OnRequest, _) => "The mode is `on-request`".into(),
        _ if pull.draft && !settings.drafts => "The pull request is a draft".into(),
        (_, Some(label)) => format!("The pull request has the label `{label}`"),
        _ if settings.skip_authors.iter().any(|skip| account(skip) == account(&pull.author)) => {
            format!("The author `{}` is in `skip-authors`", pull.author)
        }
        (When::FirstPush, _) if was_reviewed() => "The mode is `first-push`, and that push was reviewed".into(),
        _ => return None,
    };
    Some(format!("{reason}. Comment `/review` to ask for a review."))
}
