//! What a plan is expected to cost.

use std::collections::HashSet;

use super::assignment::{Assignment, Reading};
use super::shards::View;
use crate::config::Settings;
use crate::domain::usage::Usage;
use crate::outside::llm::Model;
use crate::task::{Step, expected_tokens};

/// What a task is assumed to write, reasoning included. The first reader reports most of what is found.
const FIRST_OUTPUT_TOKENS: u64 = 4_000;
const OUTPUT_TOKENS: u64 = 2_000;
/// What a task is assumed to look up, in one round of tool calls.
const LOOKED_UP_TOKENS: u64 = 3_000;
/// The list of what the first reader found.
const FOUND_TOKENS: u64 = 600;
/// What verifying one wave's findings in one shard is assumed to read, with its share of merging.
const VERIFIED_TOKENS: u64 = 8_000;
/// The tools' descriptions and the answer's schema.
pub(super) const TOOL_BYTES: usize = 3_000;

pub struct Estimate {
    /// One for each of the plan's readings.
    pub readings: Vec<Usage>,
    pub verification: Usage,
    /// Room for the largest request to miss the cache. Without it the last tasks could not be reserved.
    headroom: Usage,
}

impl Estimate {
    /// The costs are unknown without a model that has a price.
    pub fn of(assignment: &Assignment, settings: &Settings, model: Option<&Model>) -> Self {
        let unpriced = Model::lookup("", None, None);
        let model = model.unwrap_or(&unpriced);
        let priced = |usage: Usage| Usage { cost: model.cost(&usage), ..usage };
        let mut cached = HashSet::new();
        let mut estimate = |reading: &Reading| {
            let (shared, own) =
                (expected_tokens(shared_bytes(assignment, reading)), expected_tokens(reading.rules_text.len()));
            let own = if reading.follows { own + FOUND_TOKENS } else { own };
            let (written, read) = if cached.insert(reading.shard) { (shared, 0) } else { (0, shared) };
            let opening = Usage {
                input_tokens: written + own,
                cache_write_tokens: written,
                cached_tokens: read,
                ..Usage::default()
            };
            let answer = Usage {
                input_tokens: LOOKED_UP_TOKENS,
                cache_write_tokens: LOOKED_UP_TOKENS,
                cached_tokens: shared + own,
                output_tokens: if reading.is_first_reader() { FIRST_OUTPUT_TOKENS } else { OUTPUT_TOKENS },
                ..Usage::default()
            };
            [opening, answer].into_iter().map(priced).sum()
        };
        let readings = assignment.readings.iter().map(&mut estimate).collect();
        let verifying =
            priced(Usage { input_tokens: VERIFIED_TOKENS, output_tokens: OUTPUT_TOKENS, ..Usage::default() });
        let waves: HashSet<_> = assignment.readings.iter().map(|reading| (reading.shard, reading.follows)).collect();
        let largest = assignment
            .readings
            .iter()
            .map(|reading| shared_bytes(assignment, reading) + reading.rules_text.len())
            .max();
        Self {
            readings,
            verification: std::iter::repeat_n(verifying, if settings.verify { waves.len() } else { 0 }).sum(),
            headroom: largest.map(|bytes| model.worst_case(bytes, 0)).unwrap_or_default(),
        }
    }

    pub fn assumptions() -> String {
        format!(
            "Assumes three bytes a token and, for each task, {LOOKED_UP_TOKENS} tokens of tool results\n\
             and {OUTPUT_TOKENS} of output, or {FIRST_OUTPUT_TOKENS} for the agent `errors`. Cached tokens count toward cost only."
        )
    }

    pub fn total(&self) -> Usage {
        self.readings.iter().copied().chain([self.verification]).sum()
    }

    /// What the cap must hold for the plan to start.
    pub(super) fn needed(&self) -> Usage {
        [self.total(), self.headroom].into_iter().sum()
    }
}

fn shared_bytes(assignment: &Assignment, reading: &Reading) -> usize {
    let shard = &assignment.shards[reading.shard];
    let code: usize = assignment.views_in(reading.shard).map(View::bytes).sum();
    Step::Review.instructions().len() + TOOL_BYTES + shard.intro.len() + code + shard.context.len()
}
