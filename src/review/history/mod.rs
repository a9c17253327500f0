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

use crate::code::source::Code;
use crate::domain::candidate::{Candidate, Verdict};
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

    /// The agents' findings in a state that is not believed, as new claims for the verifier. An agent's silence must not
    /// close them.
    pub fn claims_to_renew(&self, code: &Code, instance: &str) -> Vec<Candidate> {
        let hearsay = self.conversation.iter().flat_map(|then| state::hearsay(&then.discussion, instance));
        let renewed = |mut tracked: Tracked| {
            tracked.follow(code);
            Candidate { verdict: Verdict::Unverified, suggestion: None, ..tracked.finding.candidate() }
        };
        hearsay.filter(|each| each.finding.verdict != Verdict::BuiltIn).map(renewed).collect()
    }

    /// Reads our latest review. Also gives a note for the reader if its state is lost.
    pub fn recall(conversation: Option<Conversation>, instance: &str) -> (Self, Option<String>) {
        let recalled = conversation.as_ref().map(|conversation| state::recall(&conversation.discussion, instance));
        let (memory, problem) = recalled.unwrap_or_default();
        let note = problem.map(|problem| format!("The last review's state {problem}, so all was reviewed again."));
        (Self { conversation, memory, ..Self::default() }, note)
    }
}
