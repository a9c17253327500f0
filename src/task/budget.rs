//! Keeps the bill under the cap: each request reserves its worst case, then settles on what the host reports.

use std::sync::{Mutex, MutexGuard, PoisonError};

use tokio::sync::Notify;

use super::advance::Advance;
use super::cap::{Cap, Limit};
use super::record::Failure;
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
    /// How many requests reported their output, and how much in all. A worst case says nothing of the model's habits.
    replies: u64,
    reported_output: u64,
    /// The output that is counted for requests which failed, and the latest one's error.
    lost_output: u64,
    loss: Option<String>,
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
        let dollars = self.books().taken().known_cost();
        self.advance.cover(dollars).await
    }

    pub fn promise(&self, amount: Usage) -> Promise<'_> {
        self.books().promised.push(amount);
        Promise { budget: self, amount }
    }

    /// The limit, if any, that keeps a conversation of this size from answering with every promise kept.
    pub fn bars_results(&self, model: &Model, bytes: usize) -> Option<Limit> {
        let books = self.books();
        self.cap.passed_by(books.promised.iter().copied().chain([books.spent, model.worst_case(bytes, MIN_OUTPUT)]))
    }

    /// The limit, if any, that keeps it from calling tools once more before it answers.
    pub fn bars_another_turn(&self, model: &Model, bytes: usize) -> Option<Limit> {
        let books = self.books();
        // A model that thinks at length makes every answer dearer than was estimated. Each takes two replies, since the
        // first may only ask for tools.
        let reply = books.reported_output / books.replies.max(1);
        let dearer = books
            .promised
            .iter()
            .map(|answer| model.worst_case(0, reply.saturating_mul(2).saturating_sub(answer.output_tokens)));
        let turn_and_answer = [model.worst_case(bytes, reply.max(MIN_OUTPUT)); 2];
        self.cap.passed_by(books.promised.iter().copied().chain(dearer).chain(turn_and_answer).chain([books.spent]))
    }

    /// Notes that a request was counted although the host failed it.
    pub fn note_loss(&self, usage: Usage, error: String) {
        let mut books = self.books();
        books.lost_output = books.lost_output.saturating_add(usage.output_tokens);
        books.loss = Some(error);
    }

    /// Why there is no room under this limit. A higher cap is no remedy if failed requests took much of it.
    pub fn shortage(&self, limit: Limit) -> Failure {
        let books = self.books();
        match &books.loss {
            Some(error) if books.lost_output >= books.spent.output_tokens / 3 => {
                Failure::BudgetLost(limit, error.clone())
            }
            _ => Failure::OutOfBudget(limit),
        }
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
        self.reserved.iter().copied().chain([self.spent]).sum()
    }
}

impl Reservation<'_> {
    pub fn max_output(&self) -> u64 {
        self.reserved.output_tokens
    }

    /// The request goes out. Dropped unsettled from now on, as at the deadline, it is spent in full, since the host
    /// may bill it all.
    pub fn begin(&mut self) {
        self.owed = Usage { assumed: true, ..self.reserved };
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
        if self.owed.output_tokens > 0 && !self.owed.assumed {
            books.replies += 1;
            books.reported_output = books.reported_output.saturating_add(self.owed.output_tokens);
        }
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
