//! Why a plan that is above its cap, or too large for the window, may not start.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::assignment::{Assignment, Reading};
use super::estimate::{Estimate, TOOL_BYTES};
use super::shards::View;
use crate::config::{Depth, Settings};
use crate::domain::text::count;
use crate::report::wording::number;
use crate::task::{Cap, Limit, Step, expected_tokens};

/// The smallest piece that code is split into, with its heading.
const LEAST_CODE_BYTES: usize = 3_000;

impl Assignment {
    /// Why no splitting of the code would make the prompts fit `context-window`, if so.
    pub fn window_refusal(&self, settings: &Settings) -> Option<String> {
        let window = settings.context_window?.get();
        let own_bytes = |reading: &Reading| self.shards[reading.shard].intro.len() + reading.rules_text.len();
        let bytes = Step::Review.instructions().len() + TOOL_BYTES + self.readings.iter().map(own_bytes).max()?;
        // A quarter of the window is kept for the answer.
        let needed = (expected_tokens(bytes + LEAST_CODE_BYTES) * 4 / 3).next_multiple_of(512);
        (window < needed).then(|| {
            format!(
                "context-window is {window}, too small for the instructions, some code and an answer; give the model \
                 a window of at least {needed} tokens, and set context-window to it"
            )
        })
    }
}

impl Estimate {
    /// Why the plan may not start, if it does not fit.
    pub fn refusal(&self, assignment: &Assignment, settings: &Settings, cap: &Cap) -> Option<String> {
        let (expected, needed) = (self.total(), self.needed());
        cap.passed_by([needed])?;
        let mut shortfalls = Vec::new();
        if needed.tokens() > cap.tokens {
            let [expected, needed, cap] = [expected.tokens(), needed.tokens(), cap.tokens].map(number);
            shortfalls.push(format!("{expected} tokens and needs room for {needed}, but `max-total-tokens` is {cap}"));
        }
        if let (Some(expected), Some(needed), Some(left)) = (expected.cost, needed.cost, cap.cost)
            && needed > left
        {
            shortfalls.push(short_of_dollars([expected, needed, left], settings, cap));
        }
        let figures =
            format!("The review is estimated at {}. Nothing was spent.", shortfalls.join(". It is estimated at "));
        if cap.cost == Some(0.0) {
            // No smaller review would fit either.
            return Some(format!("{figures} Raise the cap."));
        }
        let is_one_reader =
            settings.depth == Depth::Quick || assignment.readings.iter().all(|reading| reading.rule.is_some());
        let remedies = if is_one_reader { "or `exclude` files" } else { "`exclude` files, or set `depth` to `quick`" };
        let (makeup, heaviest) = (makeup(assignment), heaviest(assignment));
        Some(format!("{figures} Raise the cap, {remedies}. {makeup} The heaviest files, in tokens: {heaviest}."))
    }
}

fn short_of_dollars(amounts @ [_, needed, left]: [f64; 3], settings: &Settings, cap: &Cap) -> String {
    let limit = cap.cost_limit;
    // Cents would show a tiny cap as nothing, and two close figures as the same.
    let places = if needed - left < 0.01 || (left > 0.0 && left < 0.01) { 4 } else { 2 };
    let dollars = |amount: f64| format!("${amount:.places$}");
    let [expected, needed, left] = amounts.map(dollars);
    let cap = match settings.pull_cap() {
        Some(whole) if limit == Limit::PullRequest && whole > amounts[2] => {
            let held = (cap.held > 1e-9)
                .then(|| format!(", with {} held for runs that were cancelled or are under way", dollars(cap.held)));
            format!(
                "`max-cost-per-pr` leaves {left} of its {} after earlier runs{}",
                dollars(whole),
                held.unwrap_or_default()
            )
        }
        _ if limit == Limit::Run && settings.max_cost.is_none() => format!("`max-cost` is {left} by default"),
        _ => format!("`{}` is {left}", limit.setting()),
    };
    format!("{expected} and needs room for {needed}, but {cap}")
}

/// A small change is dear if its rules are long or its tasks many.
fn makeup(assignment: &Assignment) -> String {
    let code: usize = (0..assignment.shards.len()).flat_map(|shard| assignment.views_in(shard)).map(View::bytes).sum();
    let rules: usize = assignment.readings.iter().map(|reading| reading.rules_text.len()).sum();
    let [code, rules] = [code, rules].map(|bytes| number(expected_tokens(bytes)));
    format!("It has {}, with {code} tokens of code and {rules} of rules.", count(assignment.readings.len(), "task"))
}

fn heaviest(assignment: &Assignment) -> String {
    let mut bytes: BTreeMap<&str, usize> = BTreeMap::new();
    for view in (0..assignment.shards.len()).flat_map(|shard| assignment.views_in(shard)) {
        *bytes.entry(&view.path).or_default() += view.bytes();
    }
    let mut files = Vec::from_iter(bytes);
    files.sort_by_key(|&(_, bytes)| Reverse(bytes));
    files
        .iter()
        .take(5)
        .map(|&(path, bytes)| format!("`{path}` ({})", number(expected_tokens(bytes))))
        .collect::<Vec<_>>()
        .join(", ")
}
