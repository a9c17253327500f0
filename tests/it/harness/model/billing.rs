//! Token counts, and the prefix cache that lowers them.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

use super::prompt::Prompt;
use super::reply::Reply;

pub const BYTES_PER_TOKEN: u64 = 4;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Bill {
    /// Input that was neither read from the cache nor written to it.
    pub fresh: u64,
    pub cache_write: u64,
    pub cache_read: u64,
    pub output: u64,
}

/// When each prefix becomes readable, which is when the answer to its first request begins.
#[derive(Default)]
pub(super) struct Cache(HashMap<u64, Instant>);

impl Bill {
    pub fn input(self) -> u64 {
        self.fresh + self.cache_write + self.cache_read
    }

    /// What counts against `max-total-tokens`.
    pub fn tokens(self) -> u64 {
        self.fresh + self.cache_write + self.output
    }

    /// At the prices of `CLAUDE` and `GPT`.
    pub fn dollars(self) -> f64 {
        let input = self.fresh as f64 * 2.0 + self.cache_write as f64 * 2.5 + self.cache_read as f64 * 0.1;
        (input + self.output as f64 * 10.0) / 1e6
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self {
            fresh: self.fresh + other.fresh,
            cache_write: self.cache_write + other.cache_write,
            cache_read: self.cache_read + other.cache_read,
            output: self.output + other.output,
        }
    }
}

impl Cache {
    pub fn charge(&mut self, prompt: &Prompt, reply: &Reply, delay: Duration) -> Bill {
        let (now, mut hasher) = (Instant::now(), DefaultHasher::new());
        let (mut total, mut read, mut marked) = (0, 0, 0);
        prompt.model().hash(&mut hasher);
        for piece in &prompt.pieces {
            piece.text.hash(&mut hasher);
            total += tokens(&piece.text);
            if self.0.get(&hasher.finish()).is_some_and(|&ready| ready <= now) {
                read = total;
            }
            if piece.ends_prefix {
                self.0.entry(hasher.finish()).or_insert(now + delay);
                marked = total;
            }
        }
        let calls: u64 = reply.calls.iter().map(|(_, arguments)| tokens(&arguments.to_string())).sum();
        let output = (tokens(&reply.text) + calls + reply.reasoning).min(prompt.output_limit());
        Bill { fresh: total - marked.max(read), cache_write: marked.saturating_sub(read), cache_read: read, output }
    }
}

pub(super) fn tokens(text: &str) -> u64 {
    (text.len() as u64).div_ceil(BYTES_PER_TOKEN)
}
