//! What was said on a pull request, and what is about to be, quoted for a terminal.

use super::terminal::quote;
use crate::domain::delivery::{Delivery, Write};
use crate::domain::text::shorten;
use crate::domain::thread::{Post, Thread};
use crate::domain::{candidate, marker};

const MAX_POST_CHARS: usize = 1_500;

/// A comment with the code that it is on, and its replies.
pub fn comment(opening: &Post, thread: Option<&Thread>, code: &str) -> String {
    let code = quote(&Thread::place(thread), code);
    let posts = [opening].into_iter().chain(thread.iter().flat_map(|thread| &thread.replies));
    posts.fold(code, |all, post| all + "\n" + &quote(&post.author, &shorten(&post.words(), MAX_POST_CHARS)))
}

pub fn delivery(delivery: &Delivery) -> String {
    writes(delivery).iter().map(|(title, text)| quote(title, text)).collect::<Vec<_>>().join("\n\n")
}

/// Each text that the forge will get, under a title and without the hidden markers.
pub fn writes(delivery: &Delivery) -> Vec<(String, String)> {
    let mut parts = Vec::new();
    let mut show = |title: &str, text: &str| parts.push((title.to_owned(), marker::without_markers(text)));
    match &delivery.write {
        Write::Nothing | Write::State { .. } => show("No review is posted.", ""),
        Write::Edit { latest, body } => show(&format!("Body, in place of {}", latest.url), body),
        Write::Post { drafts, body } => {
            show("Body", body);
            for draft in drafts {
                show(&format!("On {}", candidate::place(&draft.path, draft.start_line.or(draft.line))), &draft.body);
            }
        }
    }
    for (thread, text) in &delivery.replies {
        show(&thread.map_or("In the conversation".into(), |thread| format!("Reply to {}", thread.opening.url)), text);
    }
    for closing in &delivery.closings {
        show(&format!("Close {}", closing.thread.opening.url), &closing.why);
    }
    parts
}
