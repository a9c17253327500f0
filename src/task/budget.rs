//! Keeps the bill under the cap: each request reserves its worst case, then settles on what the host reports.

use std::sync::{Mutex, MutexGuard, PoisonError};

use tokio::sync::Notify;

use crate::domain::usage::Usage;
use crate::outside::llm::Model;

/// Below this an answer would be cut anyway, so the request is not worth sending.
const MIN_OUTPUT: u64 = 2_000;

/// An amount of tokens and of US dollars.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cap {
    pub tokens: u64,
    pub cost: Option<f64>,
}

pub struct Budget {
    cap: Cap,
    books: Mutex<Books>,
    settled: Notify,
}

#[derive(Default)]
struct Books {
    spent: Usage,
    /// Worst cases of the requests under way.
    reserved: Vec<Usage>,
    /// Expected costs of answers still to come. Only tool turns give way to these.
    promised: Vec<Usage>,
}

/// Room for one request. Dropped unsettled, as at the deadline, it is spent in full, since the host may bill it all.
pub struct Reservation<'a> {
    budget: &'a Budget,
    reserved: Usage,
    settled: Option<Usage>,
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

/// A request that tokenizes badly, misses the cache, and writes as much as it may.
pub fn worst_case(model: &Model, bytes: usize, output_tokens: u64) -> Usage {
    let input_tokens = bytes.div_ceil(2) as u64;
    let usage = Usage { input_tokens, cache_write_tokens: input_tokens, output_tokens, ..Usage::default() };
    Usage { cost: model.cost(&usage), ..usage }
}

impl Cap {
    pub fn holds(&self, usage: &Usage) -> bool {
        usage.tokens() <= self.tokens && self.cost.is_none_or(|cap| usage.cost.is_some_and(|cost| cost <= cap))
    }

    /// One of `parts` equal shares of what is left after `spent`.
    pub fn share(&self, spent: &Usage, parts: usize) -> Self {
        Self {
            tokens: self.tokens.saturating_sub(spent.tokens()) / parts as u64,
            cost: self.cost.map(|cap| (cap - spent.cost.unwrap_or_default()).max(0.0) / parts as f64),
        }
    }
}

impl Budget {
    pub fn new(cap: Cap) -> Self {
        Self { cap, books: Mutex::default(), settled: Notify::new() }
    }

    /// Waits while others hold the room. Alone and short of room, it takes a lower output limit, or none.
    pub async fn reserve(&self, model: &Model, bytes: usize, max_output: u64) -> Option<Reservation<'_>> {
        loop {
            let settled = self.settled.notified();
            {
                let mut books = self.books();
                let taken: Usage = books.reserved.iter().copied().chain([books.spent]).sum();
                let least = if books.reserved.is_empty() { MIN_OUTPUT.min(max_output) } else { max_output };
                let limits = std::iter::successors(Some(max_output), |limit| Some(limit * 7 / 8));
                let mut cases =
                    limits.take_while(|&limit| limit >= least.max(1)).map(|limit| worst_case(model, bytes, limit));
                if let Some(reserved) = cases.find(|&case| self.cap.holds(&[taken, case].into_iter().sum())) {
                    books.reserved.push(reserved);
                    return Some(Reservation { budget: self, reserved, settled: None });
                }
                if books.reserved.is_empty() {
                    return None;
                }
            }
            settled.await;
        }
    }

    pub fn promise(&self, amount: Usage) -> Promise<'_> {
        self.books().promised.push(amount);
        Promise { budget: self, amount }
    }

    /// Whether a conversation of this size can take tool results and still answer, with every promise kept.
    pub fn affords_tool_turn(&self, model: &Model, bytes: usize) -> bool {
        let books = self.books();
        let turn_and_answer = [worst_case(model, bytes, MIN_OUTPUT); 2];
        self.cap.holds(&books.promised.iter().copied().chain(turn_and_answer).chain([books.spent]).sum())
    }

    pub fn spent(&self) -> Usage {
        self.books().spent
    }

    fn books(&self) -> MutexGuard<'_, Books> {
        self.books.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Reservation<'_> {
    pub fn max_output(&self) -> u64 {
        self.reserved.output_tokens
    }

    pub fn settle(mut self, usage: Usage) {
        self.settled = Some(usage);
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        let mut books = self.budget.books();
        remove_one(&mut books.reserved, self.reserved);
        books.spent += self.settled.unwrap_or(self.reserved);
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
