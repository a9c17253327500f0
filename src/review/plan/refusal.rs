//! Why a plan that is above its cap may not start.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::assignment::Assignment;
use super::estimate::Estimate;
use crate::config::Settings;
use crate::task::{Cap, expected_tokens};

impl Estimate {
    /// Why the plan may not start, if it does not fit.
    pub fn refusal(&self, assignment: &Assignment, settings: &Settings, cap: &Cap) -> Option<String> {
        let needed = self.needed();
        let shortfall = match (needed.cost, cap.cost) {
            _ if needed.tokens() > cap.tokens => {
                format!("about {} tokens, and `max-total-tokens` is {}", needed.tokens(), cap.tokens)
            }
            (Some(cost), Some(left)) if cost > left => {
                let own_cap = settings.max_cost.is_some_and(|cap| cap.0 <= left);
                let limit = if own_cap { "`max-cost` is" } else { "`max-cost-per-pr` leaves" };
                format!("about ${cost:.2}, and {limit} ${:.*}", if left < 0.01 { 4 } else { 2 }, left)
            }
            _ => return None,
        };
        Some(format!(
            "The review needs {shortfall}. Nothing was spent. Raise the cap, `exclude` files, or set `depth` to `quick`. \
             The heaviest files, in tokens: {}.",
            heaviest(assignment),
        ))
    }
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
        .map(|&(path, bytes)| format!("`{path}` {}", expected_tokens(bytes)))
        .collect::<Vec<_>>()
        .join(", ")
}
