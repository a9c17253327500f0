//! Keeps the bill under the cap: each request reserves its worst case, then settles on what the host reports.

use std::sync::{Mutex, MutexGuard, PoisonError};

use tokio::sync::Notify;

use super::advance::Advance;
use super::cap::{Cap, Limit, priced_part};
use crate::domain::usage::Usage;
use crate::outside::llm::Model;

/// Below this an answer would be cut anyway, so the request is not worth sending.
const MIN_OUTPUT: u64 = 2_000;

pub struct Budget {
    cap: Cap,
    books: Mutex<Books>,
    settled: Notify,
    pub advance: Advance,
}

#[derive(Default)]
struct Books {
    spent: Usage,
    /// The same, with the dollars that are known even if one model has no price.
    counted: Usage,
    /// How many requests wrote the output that is counted.
    replies: u64,
    /// Worst cases of the requests under way.
    reserved: Vec<Usage>,
    /// Expected costs of answers still to come. Only tool turns give way to these.
    promised: Vec<Usage>,
}

/// Room for one request.
pub struct Reservation<'a> {
    budget: &'a Budget,
    reserved: Usage,
    /// What is spent when this is dropped.
    owed: Usage,
    /// The limit that left room only for a shorter answer than was asked for.
    pub lowered_by: Option<Limit>,
}

/// Room that tool turns must leave, until this is dropped.
pub struct Promise<'a> {
    budget: &'a Budget,
    amount: Usage,
}

/// Source code runs at three to four bytes a token.
pub fn expected_tokens(bytes: usize) -> u64 {
    bytes.div_ceil(3) as u64
}

impl Budget {
    pub fn new(cap: Cap) -> Self {
        Self { cap, books: Mutex::default(), settled: Notify::new(), advance: Advance::default() }
    }

    /// Waits while others hold the room. Alone and short of room, it takes a lower output limit, or names the limit.
    pub async fn reserve(&self, model: &Model, bytes: usize, max_output: u64) -> Result<Reservation<'_>, Limit> {
        loop {
            let settled = self.settled.notified();
            {
                let mut books = self.books();
                let taken = books.taken();
                let least = if books.reserved.is_empty() { MIN_OUTPUT.min(max_output) } else { max_output };
                let mut case = model.worst_case(bytes, max_output);
                let lowered_by = self.cap.passed_by([taken, case]);
                while case.output_tokens > least && self.cap.passed_by([taken, case]).is_some() {
                    case = model.worst_case(bytes, (case.output_tokens * 7 / 8).max(least));
                }
                match self.cap.passed_by([taken, case]) {
                    None => {
                        books.reserved.push(case);
                        return Ok(Reservation { budget: self, reserved: case, owed: Usage::default(), lowered_by });
                    }
                    Some(limit) if books.reserved.is_empty() => return Err(limit),
                    Some(_) => {}
                }
            }
            settled.await;
        }
    }

    /// Waits until all that is spent and reserved would count even if the run were killed.
    pub async fn secure(&self) -> Result<(), String> {
        let dollars = self.books().taken().cost.unwrap_or_default();
        self.advance.cover(dollars).await
    }

    pub fn promise(&self, amount: Usage) -> Promise<'_> {
        self.books().promised.push(amount);
        Promise { budget: self, amount }
    }

    /// Whether a conversation of this size can take tool results and still answer, with every promise kept.
    pub fn affords_tool_turn(&self, model: &Model, bytes: usize) -> bool {
        let books = self.books();
        // A model that thinks at length makes every answer dearer than was estimated. Each takes two replies, since the
        // first may only ask for tools.
        let reply = books.counted.output_tokens / books.replies.max(1);
        let dearer = books
            .promised
            .iter()
            .map(|answer| model.worst_case(0, reply.saturating_mul(2).saturating_sub(answer.output_tokens)));
        let turn_and_answer = [model.worst_case(bytes, reply.max(MIN_OUTPUT)); 2];
        let amounts = books.promised.iter().copied().chain(dearer).chain(turn_and_answer).chain([books.counted]);
        self.cap.passed_by(amounts).is_none()
    }

    pub fn spent(&self) -> Usage {
        self.books().spent
    }

    fn books(&self) -> MutexGuard<'_, Books> {
        self.books.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Books {
    fn taken(&self) -> Usage {
        priced_part(self.reserved.iter().copied().chain([self.counted]))
    }
}

impl Reservation<'_> {
    pub fn max_output(&self) -> u64 {
        self.reserved.output_tokens
    }

    /// The request goes out. Dropped unsettled from now on, as at the deadline, it is spent in full, since the host
    /// may bill it all.
    pub fn begin(&mut self) {
        self.owed = self.reserved;
    }

    pub fn settle(mut self, usage: Usage) {
        self.owed = usage;
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        let mut books = self.budget.books();
        remove_one(&mut books.reserved, self.reserved);
        books.spent += self.owed;
        books.counted += priced_part([self.owed]);
        books.replies += u64::from(self.owed.output_tokens > 0);
        self.budget.settled.notify_waiters();
    }
}

impl Drop for Promise<'_> {
    fn drop(&mut self) {
        remove_one(&mut self.budget.books().promised, self.amount);
    }
}

fn remove_one(amounts: &mut Vec<Usage>, amount: Usage) {
    if let Some(index) = amounts.iter().position(|each| *each == amount) {
        amounts.swap_remove(index);
    }
}
