//! What earlier runs found and reviewed, and what people have said to it.

mod memory;
mod precedent;
pub mod questions;
mod reviewed;
pub mod state;
pub mod threads;
mod tracked;

pub use self::memory::Memory;
pub use self::precedent::Precedent;
pub use self::reviewed::{Reviewed, Seen};
pub use self::tracked::{Tracked, around};
use std::cell::OnceCell;

use crate::domain::thread::Conversation;

#[derive(Default)]
pub struct History {
    pub conversation: Option<Conversation>,
    /// What our latest review remembers.
    pub memory: Option<Memory>,
    /// The changed lines that an earlier run reviewed.
    pub seen: Seen,
    /// What to remember as reviewed if this run completes.
    pub reviewed: Option<Reviewed>,
    /// Unset until they are needed, since they cost requests.
    pub precedents: OnceCell<Vec<Precedent>>,
}

impl History {
    /// The US dollars that earlier runs spent on this pull request.
    pub fn spent(&self) -> f64 {
        self.memory.as_ref().map_or(0.0, |memory| memory.spent)
    }

    /// Reads our latest review. Also gives a note for the reader if its state is lost.
    pub fn recall(conversation: Option<Conversation>, instance: &str) -> (Self, Option<String>) {
        let recalled = conversation.as_ref().map(|conversation| state::recall(&conversation.discussion, instance));
        let (memory, problem) = recalled.unwrap_or_default();
        let note = problem.map(|problem| format!("The last review's state {problem}, so all was reviewed again."));
        (Self { conversation, memory, ..Self::default() }, note)
    }
}
